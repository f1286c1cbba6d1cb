#include "backends/d3d12/barriers/lowering.h"

#include <algorithm>

#include "sync/dialects/d3d12.h"

namespace barrier::backends::d3d12 {
namespace {

struct UsageRow {
    Usage usage;
    D3D12_RESOURCE_STATES state;
    D3D12_BARRIER_ACCESS access;
    /// Buffers have none.
    D3D12_BARRIER_LAYOUT layout = D3D12_BARRIER_LAYOUT_UNDEFINED;
};

constexpr UsageRow usage_rows[] = {
    {Usage::Vertices, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER,
     D3D12_BARRIER_ACCESS_VERTEX_BUFFER},
    {Usage::Indices, D3D12_RESOURCE_STATE_INDEX_BUFFER, D3D12_BARRIER_ACCESS_INDEX_BUFFER},
    {Usage::Constants, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER,
     D3D12_BARRIER_ACCESS_CONSTANT_BUFFER},
    {Usage::Arguments, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT,
     D3D12_BARRIER_ACCESS_INDIRECT_ARGUMENT},
    {Usage::PixelRead, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE,
     D3D12_BARRIER_ACCESS_SHADER_RESOURCE, D3D12_BARRIER_LAYOUT_SHADER_RESOURCE},
    {Usage::NonPixelRead, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE,
     D3D12_BARRIER_ACCESS_SHADER_RESOURCE, D3D12_BARRIER_LAYOUT_SHADER_RESOURCE},
    {Usage::CopySource, D3D12_RESOURCE_STATE_COPY_SOURCE, D3D12_BARRIER_ACCESS_COPY_SOURCE,
     D3D12_BARRIER_LAYOUT_COPY_SOURCE},
    {Usage::ResolveSource, D3D12_RESOURCE_STATE_RESOLVE_SOURCE, D3D12_BARRIER_ACCESS_RESOLVE_SOURCE,
     D3D12_BARRIER_LAYOUT_RESOLVE_SOURCE},
    {Usage::DepthRead, D3D12_RESOURCE_STATE_DEPTH_READ, D3D12_BARRIER_ACCESS_DEPTH_STENCIL_READ,
     D3D12_BARRIER_LAYOUT_DEPTH_STENCIL_READ},
    {Usage::Unordered, D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_BARRIER_ACCESS_UNORDERED_ACCESS,
     D3D12_BARRIER_LAYOUT_UNORDERED_ACCESS},
    {Usage::RenderTarget, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_BARRIER_ACCESS_RENDER_TARGET,
     D3D12_BARRIER_LAYOUT_RENDER_TARGET},
    {Usage::DepthWrite, D3D12_RESOURCE_STATE_DEPTH_WRITE, D3D12_BARRIER_ACCESS_DEPTH_STENCIL_WRITE,
     D3D12_BARRIER_LAYOUT_DEPTH_STENCIL_WRITE},
    {Usage::CopyDest, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_BARRIER_ACCESS_COPY_DEST,
     D3D12_BARRIER_LAYOUT_COPY_DEST},
    {Usage::ResolveDest, D3D12_RESOURCE_STATE_RESOLVE_DEST, D3D12_BARRIER_ACCESS_RESOLVE_DEST,
     D3D12_BARRIER_LAYOUT_RESOLVE_DEST},
    {Usage::StructureRead, D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE,
     D3D12_BARRIER_ACCESS_RAYTRACING_ACCELERATION_STRUCTURE_READ},
    {Usage::StructureWrite, D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE,
     D3D12_BARRIER_ACCESS_RAYTRACING_ACCELERATION_STRUCTURE_WRITE},
};

/// The stages that steps have.
constexpr std::pair<Stage, D3D12_BARRIER_SYNC> sync_rows[] = {
    {Stage::DrawIndirect, D3D12_BARRIER_SYNC_EXECUTE_INDIRECT},
    {Stage::IndexInput, D3D12_BARRIER_SYNC(0x4)}, // INDEX_INPUT, in older headers INPUT_ASSEMBLER
    {Stage::VertexAttributeInput, D3D12_BARRIER_SYNC_VERTEX_SHADING},
    {Stage::VertexShader, D3D12_BARRIER_SYNC_VERTEX_SHADING},
    {Stage::FragmentShader, D3D12_BARRIER_SYNC_PIXEL_SHADING},
    {Stage::LateFragmentTests, D3D12_BARRIER_SYNC_DEPTH_STENCIL},
    {Stage::ColorAttachmentOutput, D3D12_BARRIER_SYNC_RENDER_TARGET},
    {Stage::ComputeShader, D3D12_BARRIER_SYNC_COMPUTE_SHADING},
    {Stage::Copy, D3D12_BARRIER_SYNC_COPY},
    {Stage::Resolve, D3D12_BARRIER_SYNC_RESOLVE},
    {Stage::RayTracingShader, D3D12_BARRIER_SYNC_RAYTRACING},
    {Stage::AccelerationStructureBuild, D3D12_BARRIER_SYNC_BUILD_RAYTRACING_ACCELERATION_STRUCTURE},
    {Stage::AccelerationStructureCopy, D3D12_BARRIER_SYNC_COPY_RAYTRACING_ACCELERATION_STRUCTURE},
};

template <class T> T join_column(Usage usage, T UsageRow::*column) {
    T joined{};
    for (const UsageRow& row : usage_rows) {
        joined |= any(usage & row.usage) ? row.*column : T{};
    }
    return joined;
}

D3D12_BARRIER_LAYOUT layout_for(Usage usage, QueueKind queue) {
    if (queue == QueueKind::Transfer || usage == Usage::Common) {
        return D3D12_BARRIER_LAYOUT_COMMON;
    }
    if (any(usage & Usage::DepthRead) && any(usage & shader_reads)) {
        return D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_GENERIC_READ;
    }
    return std::ranges::find_if(usage_rows,
                                [&](const UsageRow& row) { return any(usage & row.usage); })
        ->layout;
}

/// One side of an enhanced barrier.
struct Side {
    explicit Side(Phase phase) {
        for (const auto& [stage, bit] : sync_rows) {
            sync |= any(phase.stages & stage) ? bit : D3D12_BARRIER_SYNC_NONE;
        }
        // The specification allows these accesses only with the wider scope.
        if ((any(phase.usage & Usage::StructureRead) &&
             any(phase.stages & (Stage::VertexShader | Stage::FragmentShader))) ||
            (any(phase.usage & Usage::Constants) && any(phase.stages & Stage::RayTracingShader))) {
            sync |= D3D12_BARRIER_SYNC_ALL_SHADING;
        }
        if (any(phase.stages)) {
            access = join_column(phase.usage, &UsageRow::access);
        }
    }

    D3D12_BARRIER_SYNC sync = D3D12_BARRIER_SYNC_NONE;
    D3D12_BARRIER_ACCESS access = D3D12_BARRIER_ACCESS_NO_ACCESS;
};

void add_enhanced(const Change& change, QueueKind queue, BarrierCall& call) {
    const Resource& resource = *change.resource;
    Side before(change.was_shut ? Phase{} : change.from);
    Side after(change.to);
    // Where memory changes hands, ALL chains the one's last barrier to the other's first.
    if (change.heir != nullptr) {
        after.sync = D3D12_BARRIER_SYNC_ALL;
    }
    if (change.reclaims) {
        before.sync = D3D12_BARRIER_SYNC_ALL;
    }
    const bool first = before.sync == D3D12_BARRIER_SYNC_NONE;
    if (!resource.image) {
        if (!first) {
            call.buffers.push_back(
                {{before.sync, after.sync, before.access, after.access, nullptr, 0, UINT64_MAX},
                 &resource,
                 nullptr,
                 change.added});
        }
        return;
    }
    // The DISCARD flag, which a target needs after UNDEFINED, is for whole textures only.
    const bool discards = change.discards && queue == QueueKind::Graphics &&
                          change.range == resource.whole() &&
                          before.access == D3D12_BARRIER_ACCESS_NO_ACCESS;
    const D3D12_BARRIER_LAYOUT from =
        discards ? D3D12_BARRIER_LAYOUT_UNDEFINED : layout_for(change.from.usage, queue);
    const D3D12_BARRIER_LAYOUT to = layout_for(change.to.usage, queue);
    if (first && from == to) {
        return;
    }
    const ImageRange& range = change.range;
    call.textures.push_back(
        {{before.sync,
          after.sync,
          before.access,
          after.access,
          from,
          to,
          nullptr,
          {range.first_mip, range.mips, range.first_layer, range.layers, 0, resource.planes()},
          discards && (resource.is_renderable() || resource.is_depth())
              ? D3D12_TEXTURE_BARRIER_FLAG_DISCARD
              : D3D12_TEXTURE_BARRIER_FLAG_NONE},
         &resource,
         nullptr,
         change.added});
}

void add_legacy(const Change& change, BarrierCall& call) {
    const Resource& resource = *change.resource;
    const auto add = [&](const D3D12_RESOURCE_BARRIER& barrier) {
        call.legacy.push_back({barrier, &resource, change.heir, change.added});
    };
    D3D12_RESOURCE_BARRIER barrier{D3D12_RESOURCE_BARRIER_TYPE_TRANSITION};
    barrier.Transition = {nullptr, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
                          join_column(change.from.usage, &UsageRow::state),
                          join_column(change.to.usage, &UsageRow::state)};
    const ImageRange& range = change.range;
    if (change.heir != nullptr) {
        add({D3D12_RESOURCE_BARRIER_TYPE_ALIASING});
    } else if (barrier.Transition.StateBefore == barrier.Transition.StateAfter) {
        const bool repeats = !call.legacy.empty() && call.legacy.back().resource == &resource &&
                             call.legacy.back().barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_UAV;
        if (any(change.to.usage & (Usage::Unordered | structure_usages)) && !repeats) {
            add({D3D12_RESOURCE_BARRIER_TYPE_UAV});
        }
    } else if (range == resource.whole()) {
        add(barrier);
    } else {
        for (std::uint32_t index = 0; index < range.mips * range.layers; ++index) {
            const std::uint32_t mip = range.first_mip + index % range.mips;
            const std::uint32_t layer = range.first_layer + index / range.mips;
            for (std::uint32_t plane = 0; plane < resource.planes(); ++plane) {
                barrier.Transition.Subresource =
                    mip + (layer + plane * resource.layers()) * resource.mips();
                add(barrier);
            }
        }
    }
}

/// One call for each step. With `heirs_apart`, a call before it gives up aliased memory.
template <class F>
std::vector<BarrierCall> gather(std::vector<Change> changes, bool heirs_apart, F add) {
    std::vector<BarrierCall> calls;
    bool gave_up = false;
    for (const Change& change : join_ranges(std::move(changes))) {
        const bool gives_up = heirs_apart && change.heir != nullptr;
        if (std::exchange(gave_up, gives_up) != gives_up || calls.empty() ||
            calls.back().before_step != change.before_step) {
            calls.push_back({change.before_step});
        }
        add(change, calls.back());
    }
    std::erase_if(calls, [](const BarrierCall& call) {
        return call.legacy.empty() && call.buffers.empty() && call.textures.empty();
    });
    return calls;
}

} // namespace

std::vector<Change> keep_copies_apart(const std::vector<Change>& changes) {
    std::vector<Change> result;
    for (const Change& change : changes) {
        result.push_back(change);
        if (change.from == Phase{Usage::CopyDest, Stage::Copy} && change.to == change.from) {
            result.back().to.usage = Usage::CopySource;
            result.emplace_back(change).from.usage = Usage::CopySource;
        }
    }
    return result;
}

std::vector<BarrierCall> lower_to_legacy(std::vector<Change> changes, QueueKind queue) {
    // What decays anyway is promoted to its first state: buffers, and all on the copy queue. Other
    // textures get a transition: it costs no more, and vkd3d doesn't promote them.
    std::erase_if(changes, [&](const Change& change) {
        return change.heir == nullptr && !any(change.from.stages) &&
               (sync::LegacyState{change.resource->image.has_value()}.decays(queue ==
                                                                             QueueKind::Transfer) ||
                change.from.usage == change.to.usage);
    });
    for (Change& change : changes) {
        change.from.stages = change.to.stages = {};
        change.discards = change.reclaims = false;
    }
    return gather(std::move(changes), false, add_legacy);
}

std::vector<BarrierCall> lower_to_enhanced(std::vector<Change> changes, QueueKind queue) {
    return gather(std::move(changes), true, [&](const Change& change, BarrierCall& call) {
        add_enhanced(change, queue, call);
    });
}

} // namespace barrier::backends::d3d12
