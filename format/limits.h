// What a trace may hold; docs/limits.md lists the same. Each is at or above what devices allow.
#pragma once

#include <cstdint>

namespace barrier::limits {

inline constexpr std::uint64_t resource_bytes = std::uint64_t{1} << 40;
inline constexpr std::uint32_t image_side = 65536;
inline constexpr std::uint32_t image_layers = 16384;
inline constexpr std::uint32_t samples = 64;
inline constexpr std::uint32_t queries = 1 << 24;

inline constexpr std::uint64_t shader_bytes = 16 << 20;
inline constexpr std::uint32_t bind_groups = 64;
inline constexpr std::uint32_t binding_number = 1 << 20;
inline constexpr std::uint32_t descriptors = 1 << 24;
inline constexpr std::uint32_t constant_bytes = 4096;
inline constexpr std::uint32_t shader_groups = 1 << 16;
inline constexpr std::uint32_t shader_record_bytes = 1 << 16;
inline constexpr std::uint32_t structure_primitives = 1 << 29;

inline constexpr std::uint32_t vertex_inputs = 64;
inline constexpr std::uint32_t viewports = 16;
inline constexpr std::uint32_t color_attachments = 8;
inline constexpr std::uint32_t input_attachments = 1024;
inline constexpr std::uint32_t patch_points = 64;

/// The rows or slices of a copy that leaves gaps between them.
inline constexpr std::uint64_t copy_rows = 1 << 21;
inline constexpr std::uint64_t submission_commands = 1 << 26;
/// Those of lists that a submission has named before. They cost memory, and the file nothing.
inline constexpr std::uint64_t repeated_commands = 1 << 20;
/// Each has a clock with a time for every other.
inline constexpr std::uint64_t working_queues = 512;
/// What the optimizer holds of one submission.
inline constexpr std::uint64_t submission_accesses = 1 << 23;

inline constexpr std::uint64_t record_text_bytes = 1 << 30;
/// The same without a blob's bytes.
inline constexpr std::uint64_t parsed_text_bytes = 256 << 20;
inline constexpr std::uint32_t text_nesting = 32;

inline constexpr std::uint64_t feedback_targets = 32;

} // namespace barrier::limits
