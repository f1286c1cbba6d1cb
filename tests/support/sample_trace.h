// A small valid trace with fixed ids, for tests to read, damage and extend.
#pragma once

#include <filesystem>

#include "format/trace.h"

namespace barrier::sample {

inline constexpr QueueId queue{1};
/// "lights" and "staging" hold 4096 bytes each.
inline constexpr BufferId lights{2};
inline constexpr BufferId staging{3};
/// "canvas": 16x8 RGBA, with 2 mips. The view shows mip 0.
inline constexpr ImageId canvas{4};
inline constexpr ImageViewId canvas_view{5};
inline constexpr ShaderId compute_shader{6};
inline constexpr ShaderId vertex_shader{7};
/// One dynamic storage buffer. The group binds bytes 0-255 of "lights".
inline constexpr BindGroupLayoutId group_layout{8};
inline constexpr BindGroupId group{9};
inline constexpr PipelineLayoutId layout{10};
inline constexpr PipelineId compute{11};
inline constexpr PipelineId graphics{12};
inline constexpr RenderStateId state{13};
inline constexpr DynamicStateId dynamic{14};
inline constexpr CallSiteId site{15};
inline constexpr SemaphoreId timeline{16};
/// Ids from here on are free.
inline constexpr std::uint32_t first_free_id = 100;

/// TraceInfo and the objects above.
std::vector<Record> objects();

Dispatch dispatch();
BeginPass begin_pass();
Draw draw();

/// The objects, then two submissions of 8 commands with 3 barrier calls, each with a host wait and
/// outputs: "canvas" cleared to (red, 0, 0, 1), and 16 bytes of "lights".
std::vector<Record> trace(float red = 1);

/// Writes a binary trace with a chunk for each submission, and returns its path.
std::filesystem::path write(const std::filesystem::path& path, const std::vector<Record>& records);

} // namespace barrier::sample
