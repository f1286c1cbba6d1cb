// The engines' own values, as the native fields of a dependency hold them. The Recorder asserts
// that they are those of its headers.
#pragma once

#include <cstdint>

namespace barrier::sync {

/// Of LiteFX's stages, and of its accesses.
inline constexpr std::uint32_t litefx_none = 1;

namespace evergine_buffer {
inline constexpr std::uint32_t copy_dst = 2, unordered = 64;
inline constexpr std::uint32_t writes = copy_dst | unordered;
} // namespace evergine_buffer

namespace evergine_texture {
inline constexpr std::uint32_t copy_dst = 2, render_target = 16, unordered = 32, depth_write = 128,
                               resolve_dst = 512, present = 1024;
inline constexpr std::uint32_t writes =
    copy_dst | render_target | unordered | depth_write | resolve_dst | present;
} // namespace evergine_texture

} // namespace barrier::sync
