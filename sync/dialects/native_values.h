// The engines' own values, as the native fields of a dependency hold them. The Recorder asserts
// that they are those of its headers.
#pragma once

#include <cstdint>
#include <string>

namespace barrier::sync {

/// Of LiteFX's stages, and of its accesses.
inline constexpr std::uint32_t litefx_none = 1;

namespace litefx_stage {
inline constexpr std::uint32_t all = 1U << 1U, transfer = 1U << 15U, resolve = 1U << 16U;
} // namespace litefx_stage

namespace litefx_access {
inline constexpr std::uint32_t transfers = 3U << 10U, resolves = 3U << 12U;
} // namespace litefx_access

namespace evergine_buffer {
inline constexpr std::uint32_t copy_dst = 2, unordered = 64;
inline constexpr std::uint32_t writes = copy_dst | unordered;
std::string text(std::uint32_t state);
} // namespace evergine_buffer

namespace evergine_texture {
inline constexpr std::uint32_t copy_dst = 2, render_target = 16, unordered = 32, depth_write = 128,
                               resolve_dst = 512, present = 1024;
inline constexpr std::uint32_t writes =
    copy_dst | render_target | unordered | depth_write | resolve_dst | present;
std::string text(std::uint32_t state);
} // namespace evergine_texture

} // namespace barrier::sync
