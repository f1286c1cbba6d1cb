#include "capture/recorder/internal/d3d12_values.h"

#include <algorithm>

#include "capture/recorder/d3d12.h"
#include "capture/recorder/internal/misuse.h"
#include "sync/dialects/native_masks.h"

namespace barrier::recording {
namespace {

constexpr bool same(std::initializer_list<std::pair<std::uint32_t, std::uint32_t>> values) {
    return std::all_of(values.begin(), values.end(),
                       [](const auto& pair) { return pair.first == pair.second; });
}

// sync/ has its own names for these, so that it needs none of Direct3D's headers.
static_assert(same(
    {{sync::native_sync::all, D3D12_BARRIER_SYNC_ALL},
     {sync::native_sync::draw, D3D12_BARRIER_SYNC_DRAW},
     {sync::native_sync::vertex, D3D12_BARRIER_SYNC_VERTEX_SHADING},
     {sync::native_sync::pixel, D3D12_BARRIER_SYNC_PIXEL_SHADING},
     {sync::native_sync::depth, D3D12_BARRIER_SYNC_DEPTH_STENCIL},
     {sync::native_sync::render_target, D3D12_BARRIER_SYNC_RENDER_TARGET},
     {sync::native_sync::compute, D3D12_BARRIER_SYNC_COMPUTE_SHADING},
     {sync::native_sync::rays, D3D12_BARRIER_SYNC_RAYTRACING},
     {sync::native_sync::copy, D3D12_BARRIER_SYNC_COPY},
     {sync::native_sync::resolve, D3D12_BARRIER_SYNC_RESOLVE},
     {sync::native_sync::indirect, D3D12_BARRIER_SYNC_EXECUTE_INDIRECT},
     {sync::native_sync::all_shading, D3D12_BARRIER_SYNC_ALL_SHADING},
     {sync::native_sync::non_pixel, D3D12_BARRIER_SYNC_NON_PIXEL_SHADING},
     {sync::native_sync::postbuild,
      D3D12_BARRIER_SYNC_EMIT_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO},
     {sync::native_sync::clear_view, D3D12_BARRIER_SYNC_CLEAR_UNORDERED_ACCESS_VIEW},
     {sync::native_sync::build, D3D12_BARRIER_SYNC_BUILD_RAYTRACING_ACCELERATION_STRUCTURE},
     {sync::native_sync::copy_structure, D3D12_BARRIER_SYNC_COPY_RAYTRACING_ACCELERATION_STRUCTURE},
     {sync::native_sync::split, D3D12_BARRIER_SYNC_SPLIT}}));
static_assert(same({{sync::native_access::vertices, D3D12_BARRIER_ACCESS_VERTEX_BUFFER},
                    {sync::native_access::constants, D3D12_BARRIER_ACCESS_CONSTANT_BUFFER},
                    {sync::native_access::indices, D3D12_BARRIER_ACCESS_INDEX_BUFFER},
                    {sync::native_access::render_target, D3D12_BARRIER_ACCESS_RENDER_TARGET},
                    {sync::native_access::unordered, D3D12_BARRIER_ACCESS_UNORDERED_ACCESS},
                    {sync::native_access::depth_write, D3D12_BARRIER_ACCESS_DEPTH_STENCIL_WRITE},
                    {sync::native_access::depth_read, D3D12_BARRIER_ACCESS_DEPTH_STENCIL_READ},
                    {sync::native_access::shader_resource, D3D12_BARRIER_ACCESS_SHADER_RESOURCE},
                    {sync::native_access::stream_output, D3D12_BARRIER_ACCESS_STREAM_OUTPUT},
                    {sync::native_access::indirect, D3D12_BARRIER_ACCESS_INDIRECT_ARGUMENT},
                    {sync::native_access::copy_dest, D3D12_BARRIER_ACCESS_COPY_DEST},
                    {sync::native_access::copy_source, D3D12_BARRIER_ACCESS_COPY_SOURCE},
                    {sync::native_access::resolve_dest, D3D12_BARRIER_ACCESS_RESOLVE_DEST},
                    {sync::native_access::resolve_source, D3D12_BARRIER_ACCESS_RESOLVE_SOURCE},
                    {sync::native_access::structure_read,
                     D3D12_BARRIER_ACCESS_RAYTRACING_ACCELERATION_STRUCTURE_READ},
                    {sync::native_access::structure_write,
                     D3D12_BARRIER_ACCESS_RAYTRACING_ACCELERATION_STRUCTURE_WRITE},
                    {sync::native_access::shading_rate, D3D12_BARRIER_ACCESS_SHADING_RATE_SOURCE},
                    {sync::native_access::none, D3D12_BARRIER_ACCESS_NO_ACCESS}}));
static_assert(same(
    {{sync::native_state::common, D3D12_RESOURCE_STATE_COMMON},
     {sync::native_state::vertices_and_constants, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER},
     {sync::native_state::indices, D3D12_RESOURCE_STATE_INDEX_BUFFER},
     {sync::native_state::render_target, D3D12_RESOURCE_STATE_RENDER_TARGET},
     {sync::native_state::unordered, D3D12_RESOURCE_STATE_UNORDERED_ACCESS},
     {sync::native_state::depth_write, D3D12_RESOURCE_STATE_DEPTH_WRITE},
     {sync::native_state::depth_read, D3D12_RESOURCE_STATE_DEPTH_READ},
     {sync::native_state::non_pixel, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE},
     {sync::native_state::pixel, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE},
     {sync::native_state::stream_output, D3D12_RESOURCE_STATE_STREAM_OUT},
     {sync::native_state::indirect, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT},
     {sync::native_state::copy_dest, D3D12_RESOURCE_STATE_COPY_DEST},
     {sync::native_state::copy_source, D3D12_RESOURCE_STATE_COPY_SOURCE},
     {sync::native_state::resolve_dest, D3D12_RESOURCE_STATE_RESOLVE_DEST},
     {sync::native_state::resolve_source, D3D12_RESOURCE_STATE_RESOLVE_SOURCE},
     {sync::native_state::structure, D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE}}));
static_assert(same(
    {{sync::native_layout::undefined, D3D12_BARRIER_LAYOUT_UNDEFINED},
     {sync::native_layout::direct_queue_common, D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_COMMON},
     {sync::native_layout::compute_queue_common, D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_COMMON},
     {sync::native_layout::compute_accessible, D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_COPY_DEST + 2},
     {sync::native_layout::plain_forms[1], D3D12_BARRIER_LAYOUT_GENERIC_READ},
     {sync::native_layout::plain_forms[2], D3D12_BARRIER_LAYOUT_UNORDERED_ACCESS},
     {sync::native_layout::plain_forms[3], D3D12_BARRIER_LAYOUT_SHADER_RESOURCE},
     {sync::native_layout::plain_forms[4], D3D12_BARRIER_LAYOUT_COPY_SOURCE},
     {sync::native_layout::plain_forms[5], D3D12_BARRIER_LAYOUT_COPY_DEST}}));

constexpr Usage generic_read = Usage::ShaderRead | Usage::CopySrc;
constexpr NativeLayout common{Layout::Common, generic_read | Usage::CopyDst};
constexpr NativeLayout queue_common{Layout::General, common.permits | Usage::Storage};
constexpr NativeLayout direct_read{Layout::General,
                                   generic_read | Usage::DepthRead | Usage::ResolveSrc};
constexpr NativeLayout unordered{Layout::ReadWrite, Usage::Storage};
constexpr NativeLayout shader_resource{Layout::ShaderReadOnly, Usage::ShaderRead};
constexpr NativeLayout copy_source{Layout::TransferSrc, Usage::CopySrc};
constexpr NativeLayout copy_dest{Layout::TransferDst, Usage::CopyDst};

constexpr std::pair<std::uint32_t, NativeLayout> layout_rows[] = {
    {D3D12_BARRIER_LAYOUT_UNDEFINED, {Layout::Undefined, {}}},
    {D3D12_BARRIER_LAYOUT_COMMON, common},
    {D3D12_BARRIER_LAYOUT_GENERIC_READ, {Layout::ReadOnly, generic_read}},
    {D3D12_BARRIER_LAYOUT_RENDER_TARGET, {Layout::ColorAttachment, Usage::Color}},
    {D3D12_BARRIER_LAYOUT_UNORDERED_ACCESS, unordered},
    {D3D12_BARRIER_LAYOUT_DEPTH_STENCIL_WRITE,
     {Layout::DepthStencilAttachment, Usage::DepthRead | Usage::DepthWrite}},
    {D3D12_BARRIER_LAYOUT_DEPTH_STENCIL_READ, {Layout::DepthStencilReadOnly, Usage::DepthRead}},
    {D3D12_BARRIER_LAYOUT_SHADER_RESOURCE, shader_resource},
    {D3D12_BARRIER_LAYOUT_COPY_SOURCE, copy_source},
    {D3D12_BARRIER_LAYOUT_COPY_DEST, copy_dest},
    {D3D12_BARRIER_LAYOUT_RESOLVE_SOURCE, {Layout::ResolveSrc, Usage::ResolveSrc}},
    {D3D12_BARRIER_LAYOUT_RESOLVE_DEST, {Layout::ResolveDst, Usage::ResolveDst}},
    {D3D12_BARRIER_LAYOUT_SHADING_RATE_SOURCE, {Layout::ShadingRate, {}}},
    {D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_COMMON, queue_common},
    {D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_GENERIC_READ, direct_read},
    // DIRECT_QUEUE_GENERIC_READ_COMPUTE_QUEUE_ACCESSIBLE, which older headers lack.
    {sync::native_layout::compute_accessible, direct_read},
    {D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_UNORDERED_ACCESS, unordered},
    {D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_SHADER_RESOURCE, shader_resource},
    {D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_COPY_SOURCE, copy_source},
    {D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_COPY_DEST, copy_dest},
    {D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_COMMON, queue_common},
    {D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_GENERIC_READ, {Layout::ReadOnly, generic_read}},
    {D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_UNORDERED_ACCESS, unordered},
    {D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_SHADER_RESOURCE, shader_resource},
    {D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_COPY_SOURCE, copy_source},
    {D3D12_BARRIER_LAYOUT_COMPUTE_QUEUE_COPY_DEST, copy_dest},
};

// No image can be in the last three states, and a buffer in one is ordered with everything.
constexpr std::pair<std::uint32_t, Usage> state_rows[] = {
    {D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER, Usage::Vertices | Usage::Uniform},
    {D3D12_RESOURCE_STATE_INDEX_BUFFER, Usage::Indices},
    {D3D12_RESOURCE_STATE_RENDER_TARGET, Usage::Color},
    {D3D12_RESOURCE_STATE_UNORDERED_ACCESS, Usage::Storage},
    {D3D12_RESOURCE_STATE_DEPTH_WRITE, Usage::DepthRead | Usage::DepthWrite},
    {D3D12_RESOURCE_STATE_DEPTH_READ, Usage::DepthRead},
    {D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE, Usage::NonPixelRead},
    {D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE, Usage::PixelRead},
    {D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT, Usage::Indirect},
    {D3D12_RESOURCE_STATE_COPY_DEST, Usage::CopyDst},
    {D3D12_RESOURCE_STATE_COPY_SOURCE, Usage::CopySrc},
    {D3D12_RESOURCE_STATE_RESOLVE_DEST, Usage::ResolveDst},
    {D3D12_RESOURCE_STATE_RESOLVE_SOURCE, Usage::ResolveSrc},
    {D3D12_RESOURCE_STATE_STREAM_OUT, {}},
    {D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE, {}},
    {D3D12_RESOURCE_STATE_SHADING_RATE_SOURCE, {}},
};

template <class T, std::size_t N>
T join(const std::pair<std::uint32_t, T> (&rows)[N], std::uint32_t flags, const char* what) {
    T joined{};
    for (const auto& [flag, ours] : rows) {
        joined |= (flags & flag) != 0 ? ours : T{};
        flags &= ~flag;
    }
    if (flags != 0) {
        misuse("the {} {:#x} can't be recorded", what, flags);
    }
    return joined;
}

} // namespace

Scope enhanced_scope(std::uint32_t sync, std::uint32_t access, QueueKind queue) {
    if (sync == D3D12_BARRIER_SYNC_SPLIT) {
        return {};
    }
    if (sync::has_unknown_flags(sync::enhanced_syncs, sync)) {
        misuse("the sync {:#x} can't be recorded", sync);
    }
    if (sync::has_unknown_flags(sync::enhanced_accesses, access)) {
        misuse("the access {:#x} can't be recorded", access);
    }
    return {on_queue(sync::lower_flags(sync::enhanced_syncs, sync), queue),
            sync::lower_enhanced_access(access)};
}

NativeLayout enhanced_layout(std::uint32_t layout) {
    for (const auto& [theirs, ours] : layout_rows) {
        if (theirs == layout) {
            return ours;
        }
    }
    misuse("the layout {} can't be recorded", layout);
}

Scope legacy_scope(std::uint32_t state, QueueKind queue) {
    const Usage usages = join(state_rows, state, "state");
    return any(usages) ? scope_of(usages, queue) : everything;
}

NativeLayout legacy_layout(std::uint32_t state) {
    if (state == D3D12_RESOURCE_STATE_COMMON) {
        return common;
    }
    constexpr Usage buffers_only =
        Usage::Vertices | Usage::Indices | Usage::Uniform | Usage::Indirect;
    const Usage usages = join(state_rows, state, "state") & ~buffers_only;
    return {any(usages) ? layout_for(usages) : Layout::General, usages};
}

std::uint32_t promoted_state(Usage usage) {
    std::uint32_t state = D3D12_RESOURCE_STATE_COMMON;
    for (const auto& [flag, ours] : state_rows) {
        state |= any(ours & usage & common.permits) ? flag : 0;
    }
    return state;
}

} // namespace barrier::recording
