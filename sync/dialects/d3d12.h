// Direct3D 12's own values, as the native fields of a dependency hold them, and its rules for
// promotion and decay. The Recorder asserts that the values are those of DirectX-Headers.
#pragma once

#include <optional>

#include "format/trace.h"
#include "sync/dialects/breaches.h"

namespace barrier::sync {

/// False for what the Recorder adds to stand for D3D12's implicit order, and for its notes.
inline bool has_native_values(const Dependency& d) {
    return !noted_breach(d) &&
           (d.native_src_sync | d.native_dst_sync | d.native_src_access | d.native_dst_access |
            d.native_old_layout | d.native_new_layout) != 0;
}

namespace native_sync {
inline constexpr std::uint32_t all = 0x1, draw = 0x2, index_input = 0x4, vertex = 0x8, pixel = 0x10,
                               depth = 0x20, render_target = 0x40, compute = 0x80, rays = 0x100,
                               copy = 0x200, resolve = 0x400, indirect = 0x800,
                               all_shading = 0x1000, non_pixel = 0x2000, postbuild = 0x4000,
                               clear_view = 0x8000, build = 0x800000, copy_structure = 0x1000000,
                               split = 0x80000000;

inline constexpr std::uint32_t draw_parts = index_input | vertex | pixel | depth | render_target;

/// With each group replaced by its members.
constexpr std::uint32_t members(std::uint32_t sync) {
    sync |= (sync & all) != 0 ? ~split : 0;
    sync |= (sync & draw) != 0 ? draw_parts : 0;
    sync |= (sync & all_shading) != 0 ? vertex | pixel | compute | rays : 0;
    sync |= (sync & non_pixel) != 0 ? vertex | compute : 0;
    return sync & ~(draw | all_shading | non_pixel);
}
} // namespace native_sync

namespace native_access {
inline constexpr std::uint32_t vertices = 0x1, constants = 0x2, indices = 0x4, render_target = 0x8,
                               unordered = 0x10, depth_write = 0x20, depth_read = 0x40,
                               shader_resource = 0x80, stream_output = 0x100, indirect = 0x200,
                               copy_dest = 0x400, copy_source = 0x800, resolve_dest = 0x1000,
                               resolve_source = 0x2000, structure_read = 0x4000,
                               structure_write = 0x8000, shading_rate = 0x10000, none = 0x80000000;
} // namespace native_access

namespace native_layout {
inline constexpr std::uint32_t common = 0, direct_queue_common = 18, compute_queue_common = 24,
                               compute_accessible = 31, undefined = 0xffffffff;

/// What the layouts of one kind of queue are forms of, in their order.
inline constexpr std::uint32_t plain_forms[] = {common, 1, 3, 6, 7, 8};

/// The only kind of queue that may enter or leave the layout, if it is tied to one.
constexpr std::optional<QueueKind> queue_of(std::uint32_t layout) {
    if (layout - direct_queue_common < std::size(plain_forms) || layout == compute_accessible) {
        return QueueKind::Graphics;
    }
    return layout - compute_queue_common < std::size(plain_forms)
               ? std::optional(QueueKind::Compute)
               : std::nullopt;
}

constexpr bool is_usable_on(QueueKind queue, std::uint32_t layout) {
    return queue_of(layout).value_or(queue) == queue ||
           (layout == compute_accessible && queue == QueueKind::Compute);
}

constexpr std::uint32_t for_any_queue(std::uint32_t layout) {
    return queue_of(layout) ? plain_forms[(layout - direct_queue_common) % std::size(plain_forms)]
                            : layout;
}
} // namespace native_layout

/// A legacy barrier has no syncs. Its `native_src_sync` holds one of these where its states don't
/// tell what it is: equal states are otherwise a UAV barrier.
namespace legacy_entry {
inline constexpr std::uint32_t transition_to_itself = 1, aliasing = 2;
/// In a fix, and in no trace: the state after is whichever its destination needs.
inline constexpr std::uint32_t open_state = 3;
} // namespace legacy_entry

namespace native_state {
inline constexpr std::uint32_t common = 0, vertices_and_constants = 0x1, indices = 0x2,
                               render_target = 0x4, unordered = 0x8, depth_write = 0x10,
                               depth_read = 0x20, non_pixel = 0x40, pixel = 0x80,
                               stream_output = 0x100, indirect = 0x200, copy_dest = 0x400,
                               copy_source = 0x800, resolve_dest = 0x1000, resolve_source = 0x2000,
                               structure = 0x400000;

inline constexpr std::uint32_t writes =
    render_target | unordered | depth_write | stream_output | copy_dest | resolve_dest;
} // namespace native_state

// Without their prefixes.
std::string layout_text(std::uint32_t layout);
std::string legacy_state_text(std::uint32_t state);

/// A subresource under legacy barriers, within one ExecuteCommandLists call.
struct LegacyState {
    /// False for buffers and for simultaneous-access textures, which go by the same rules.
    bool is_texture = false;
    std::uint32_t state = native_state::common;
    bool promoted = false; ///< an access, and no barrier, put it into that state

    /// Whether it gets into `needed` without a barrier. Promotions to reads add up.
    [[nodiscard]] constexpr bool promotes_to(std::uint32_t needed) const {
        using namespace native_state;
        const bool is_within_reach = !is_texture || needed == copy_dest ||
                                     (needed & ~(non_pixel | pixel | copy_source)) == 0;
        return needed != common && is_within_reach &&
               (state == common || (is_promoted_to_read() && (needed & ~writes) != 0));
    }

    /// Whether it returns to COMMON at the end of the call.
    [[nodiscard]] constexpr bool decays(bool used_on_copy_queue) const {
        return !is_texture || used_on_copy_queue || is_promoted_to_read();
    }

private:
    [[nodiscard]] constexpr bool is_promoted_to_read() const {
        return promoted && (state & ~native_state::writes) != 0;
    }
};

} // namespace barrier::sync
