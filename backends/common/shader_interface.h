#pragma once

#include "format/objects.h"

namespace barrier::backends {

/// Throws BadInput unless the pipeline's layout has each binding that a shader of it uses, for that
/// stage and of a fitting type; drivers crash otherwise. Returns a bit for each set that is used.
std::uint64_t check_shader_interface(const Pipeline& pipeline, const Objects& objects);

} // namespace barrier::backends
