// SPIR-V extensions that are newer than the oldest SPIRV-Tools that this builds with.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace barrier {

bool is_newer_extension(std::string_view name);

/// The code with an older instruction in place of each that such an extension brings. It parses,
/// and touches the same memory through the same operands, but is not valid and can't be run.
/// One that has the device call a function becomes a call. Nothing if the code declares no such
/// extension.
std::optional<std::vector<std::uint32_t>> in_older_words(std::span<const std::uint32_t> code);

} // namespace barrier
