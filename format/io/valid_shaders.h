// SPIR-V takes longer to validate than a trace takes to check, so each shader is validated once.
#pragma once

#include <span>

#include "format/trace.h"

namespace barrier {

/// Whether this process has found the same words valid. Any thread may ask.
bool is_known_valid(const Shader& shader);
void note_valid(const Shader& shader);

/// Makes the valid ones known, on all cores. Large ones are also kept in the user's cache, whole,
/// so that no other shader can pass for one of them.
void validate_shaders(std::span<const Shader* const> shaders);

} // namespace barrier
