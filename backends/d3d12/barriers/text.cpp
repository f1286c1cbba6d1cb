#include "backends/d3d12/barriers/text.h"

#include <algorithm>

#include <fmt/core.h>

namespace barrier::backends::d3d12 {
namespace {

#define STATE(name)                                                                                \
    EnumName { D3D12_RESOURCE_STATE_##name, #name }
#define SYNC(name)                                                                                 \
    EnumName { D3D12_BARRIER_SYNC_##name, #name }
#define ACCESS(name)                                                                               \
    EnumName { static_cast<UINT>(D3D12_BARRIER_ACCESS_##name), #name }
#define LAYOUT(name)                                                                               \
    EnumName { static_cast<UINT>(D3D12_BARRIER_LAYOUT_##name), #name }

// clang-format off
constexpr EnumName state_names[] = {
    STATE(COMMON), STATE(VERTEX_AND_CONSTANT_BUFFER), STATE(INDEX_BUFFER), STATE(RENDER_TARGET),
    STATE(UNORDERED_ACCESS), STATE(DEPTH_WRITE), STATE(DEPTH_READ), STATE(NON_PIXEL_SHADER_RESOURCE),
    STATE(PIXEL_SHADER_RESOURCE), STATE(INDIRECT_ARGUMENT), STATE(COPY_DEST), STATE(COPY_SOURCE),
    STATE(RESOLVE_DEST), STATE(RESOLVE_SOURCE)};
constexpr EnumName sync_names[] = {
    SYNC(NONE), SYNC(ALL), SYNC(DRAW), {0x4, "INDEX_INPUT"}, SYNC(VERTEX_SHADING), SYNC(PIXEL_SHADING),
    SYNC(DEPTH_STENCIL), SYNC(RENDER_TARGET), SYNC(COMPUTE_SHADING), SYNC(COPY), SYNC(RESOLVE),
    SYNC(EXECUTE_INDIRECT), SYNC(RAYTRACING), SYNC(ALL_SHADING),
    SYNC(BUILD_RAYTRACING_ACCELERATION_STRUCTURE), SYNC(COPY_RAYTRACING_ACCELERATION_STRUCTURE)};
constexpr EnumName access_names[] = {
    ACCESS(COMMON), ACCESS(VERTEX_BUFFER), ACCESS(CONSTANT_BUFFER), ACCESS(INDEX_BUFFER),
    ACCESS(RENDER_TARGET), ACCESS(UNORDERED_ACCESS), ACCESS(DEPTH_STENCIL_WRITE),
    ACCESS(DEPTH_STENCIL_READ), ACCESS(SHADER_RESOURCE), ACCESS(INDIRECT_ARGUMENT), ACCESS(COPY_DEST),
    ACCESS(COPY_SOURCE), ACCESS(RESOLVE_DEST), ACCESS(RESOLVE_SOURCE), ACCESS(NO_ACCESS),
    ACCESS(RAYTRACING_ACCELERATION_STRUCTURE_READ), ACCESS(RAYTRACING_ACCELERATION_STRUCTURE_WRITE)};
constexpr EnumName layout_names[] = {
    LAYOUT(UNDEFINED), LAYOUT(COMMON), LAYOUT(GENERIC_READ), LAYOUT(RENDER_TARGET),
    LAYOUT(UNORDERED_ACCESS), LAYOUT(DEPTH_STENCIL_WRITE), LAYOUT(DEPTH_STENCIL_READ),
    LAYOUT(SHADER_RESOURCE), LAYOUT(COPY_SOURCE), LAYOUT(COPY_DEST), LAYOUT(RESOLVE_SOURCE),
    LAYOUT(RESOLVE_DEST), LAYOUT(DIRECT_QUEUE_GENERIC_READ)};
// clang-format on

#undef STATE
#undef SYNC
#undef ACCESS
#undef LAYOUT

/// The first name is that of no flag.
std::string flags_text(std::span<const EnumName> names, UINT flags) {
    return flags == 0 ? std::string(names[0].name) : enum_text(names, flags, true);
}

std::string name_of(const Resource* resource) { return '"' + resource->name + '"'; }

std::string run_text(const char* what, UINT first, UINT count, UINT all) {
    if (count == all) {
        return "";
    }
    return count == 1 ? fmt::format(" {} {}", what, first)
                      : fmt::format(" {}s {}-{}", what, first, first + count - 1);
}

struct CallName {
    std::string operator()(const TraceBarrier& /*step*/) const { return "the trace's barrier"; }
    std::string operator()(const HandOver& /*step*/) const { return "hand over"; }
    std::string operator()(const Refused& refused) const {
        return fmt::format("{} ({})", refused.command, refused.reason);
    }
    std::string operator()(const Upload& /*step*/) const { return "CopyBufferRegion (upload)"; }
    std::string operator()(const Download& /*step*/) const { return "CopyBufferRegion (readback)"; }
    std::string operator()(const CopyBytes& /*step*/) const { return "CopyBufferRegion"; }
    std::string operator()(const CopyTexels& /*step*/) const { return "CopyTextureRegion"; }
    std::string operator()(const CopyWhole& /*step*/) const { return "CopyResource"; }
    std::string operator()(const Resolve& /*step*/) const { return "ResolveSubresource"; }
    std::string operator()(const Discard& /*step*/) const { return "DiscardResource"; }
    std::string operator()(const Blit& /*step*/) const { return "DrawInstanced (blit)"; }
    std::string operator()(const ClearTarget& clear) const {
        return clear.view.texture->is_depth() ? "ClearDepthStencilView" : "ClearRenderTargetView";
    }
    std::string operator()(const DispatchCall& call) const {
        return call.run.indirect.commands.buffer != nullptr ? "ExecuteIndirect" : "Dispatch";
    }
    std::string operator()(const DrawCall& call) const {
        return call.run.indirect.commands.buffer != nullptr ? "ExecuteIndirect"
               : call.indices.buffer != nullptr             ? "DrawIndexedInstanced"
                                                            : "DrawInstanced";
    }
    std::string operator()(const Query& query) const {
        return std::array{"BeginQuery", "EndQuery", "ResolveQueryData"}.at(query.kind);
    }
    std::string operator()(const Label& label) const {
        return label.kind == Label::End
                   ? "EndEvent"
                   : (label.kind == Label::Begin ? "BeginEvent \"" : "SetMarker \"") + label.name +
                         '"';
    }
};

} // namespace

std::string text_of(D3D12_RESOURCE_STATES states) { return flags_text(state_names, states); }
std::string text_of(D3D12_BARRIER_SYNC sync) { return flags_text(sync_names, sync); }
std::string text_of(D3D12_BARRIER_ACCESS access) { return flags_text(access_names, access); }
std::string text_of(D3D12_BARRIER_LAYOUT layout) {
    return enum_text(layout_names, static_cast<UINT>(layout), false);
}

std::string text_of(const Planned<D3D12_RESOURCE_BARRIER>& planned) {
    const std::string name = name_of(planned.resource);
    if (planned.barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_ALIASING) {
        return "aliasing " + name + " -> " + name_of(planned.heir);
    }
    if (planned.barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_UAV) {
        return "UAV " + name;
    }
    const D3D12_RESOURCE_TRANSITION_BARRIER& transition = planned.barrier.Transition;
    const bool all = transition.Subresource == D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
    return fmt::format("transition {}{}: {} -> {}", name,
                       all ? "" : fmt::format(" subresource {}", transition.Subresource),
                       text_of(transition.StateBefore), text_of(transition.StateAfter));
}

std::string text_of(const Planned<D3D12_BUFFER_BARRIER>& planned) {
    const D3D12_BUFFER_BARRIER& barrier = planned.barrier;
    return fmt::format("buffer {}: {} / {} -> {} / {}", name_of(planned.resource),
                       text_of(barrier.SyncBefore), text_of(barrier.AccessBefore),
                       text_of(barrier.SyncAfter), text_of(barrier.AccessAfter));
}

std::string text_of(const Planned<D3D12_TEXTURE_BARRIER>& planned) {
    const D3D12_TEXTURE_BARRIER& barrier = planned.barrier;
    const D3D12_BARRIER_SUBRESOURCE_RANGE& range = barrier.Subresources;
    return fmt::format(
        "texture {}{}{}: {} / {} / {} -> {} / {} / {}{}", name_of(planned.resource),
        run_text("mip", range.IndexOrFirstMipLevel, range.NumMipLevels, planned.resource->mips()),
        run_text("layer", range.FirstArraySlice, range.NumArraySlices, planned.resource->layers()),
        text_of(barrier.SyncBefore), text_of(barrier.AccessBefore), text_of(barrier.LayoutBefore),
        text_of(barrier.SyncAfter), text_of(barrier.AccessAfter), text_of(barrier.LayoutAfter),
        barrier.Flags == D3D12_TEXTURE_BARRIER_FLAG_DISCARD ? ", DISCARD" : "");
}

std::string text_of(const Step& step) {
    std::string text = std::visit(CallName{}, step.action);
    for (const bool writing : {false, true}) {
        std::vector<const Resource*> listed;
        for (const Touch& touch : step.touches) {
            if (any(touch.usage & write_usages) == writing && touch.usage != Usage::Common &&
                std::ranges::count(listed, touch.resource) == 0) {
                text += !listed.empty() ? " " : writing ? ", writes " : ", reads ";
                text += name_of(touch.resource);
                listed.push_back(touch.resource);
            }
        }
    }
    return text;
}

} // namespace barrier::backends::d3d12
