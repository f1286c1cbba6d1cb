#pragma once

#include <stdexcept>

namespace barrier {

/// A file or an argument is wrong. The message names it and the cause, in one line.
class BadInput : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The work can't be done on this machine: no device, a missing feature, a lost device.
class Unavailable : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace barrier
