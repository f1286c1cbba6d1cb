#pragma once

#include "format/error.h"

namespace barrier::backends {

/// The device took the work, and then hung or was lost. Unlike a missing feature, that is a fault.
class DeviceLost : public Unavailable {
public:
    using Unavailable::Unavailable;
};

} // namespace barrier::backends
