// Reads Direct3D 12's structures. What depends on earlier work is left to internal/d3d12_rules.cpp.
#include "capture/recorder/d3d12.h"

#include "capture/recorder/internal/d3d12_values.h"
#include "capture/recorder/internal/lowering.h"
#include "sync/dialects/d3d12.h"

namespace barrier::d3d12 {
namespace {

using namespace recording;

template <class T> std::span<const T> entries(const T* first, std::uint32_t count) {
    if (first == nullptr && count != 0) {
        misuse("the call has a count of {} and a null pointer", count);
    }
    return {first, count};
}

ImageRange subresource(const Resource& image, std::uint32_t index) {
    if (!image.is_image() || index == D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES) {
        return image.whole;
    }
    if (index >= image.parts.size()) {
        misuse("{} has {} subresources, and the barrier names {}", image.name(), image.parts.size(),
               index);
    }
    const std::uint32_t mips = image.image.mips;
    const std::uint32_t layers = image.image.layers;
    return {image.plane(index / mips / layers), index % mips, 1, index / mips % layers, 1};
}

ImageRange subresources(const Resource& image, const D3D12_BARRIER_SUBRESOURCE_RANGE& range) {
    if (range.NumMipLevels == 0) {
        return subresource(image, range.IndexOrFirstMipLevel);
    }
    Aspect aspects{};
    for (std::uint32_t plane = 0; plane < range.NumPlanes; ++plane) {
        aspects |= image.plane(range.FirstPlane + plane);
    }
    // No plane covers nothing, as no slice does.
    return image.range(ImageSlice(image.image.id)
                           .aspect(aspects)
                           .mip(range.IndexOrFirstMipLevel, range.NumMipLevels)
                           .layer(range.FirstArraySlice, any(aspects) ? range.NumArraySlices : 0));
}

/// What global, buffer and texture barriers have in common.
template <class T> Dependency scopes(const T& barrier, QueueKind queue) {
    Dependency dependency = between(enhanced_scope(barrier.SyncBefore, barrier.AccessBefore, queue),
                                    enhanced_scope(barrier.SyncAfter, barrier.AccessAfter, queue));
    if (barrier.SyncAfter == D3D12_BARRIER_SYNC_SPLIT) {
        dependency.split = Split::Begin;
    } else if (barrier.SyncBefore == D3D12_BARRIER_SYNC_SPLIT) {
        dependency.split = Split::End;
    }
    dependency.native_src_sync = barrier.SyncBefore;
    dependency.native_dst_sync = barrier.SyncAfter;
    dependency.native_src_access = barrier.AccessBefore;
    dependency.native_dst_access = barrier.AccessAfter;
    return dependency;
}

Dependency read(const Device& device, const D3D12_BUFFER_BARRIER& barrier, QueueKind queue) {
    const Resource& buffer = device.tied(barrier.pResource);
    if (buffer.is_image()) {
        misuse("a buffer barrier names {}", buffer.name());
    }
    Dependency dependency = buffer.covered_by(scopes(barrier, queue), {});
    dependency.bytes = buffer.bytes({buffer.buffer.id, barrier.Offset, barrier.Size});
    return dependency;
}

Dependency read(const Device& device, const D3D12_TEXTURE_BARRIER& barrier, QueueKind queue) {
    const Resource& image = device.tied(barrier.pResource);
    if (!image.is_image()) {
        misuse("a texture barrier names {}", image.name());
    }
    Dependency dependency = scopes(barrier, queue);
    dependency.old_layout = enhanced_layout(barrier.LayoutBefore).layout;
    dependency.new_layout = enhanced_layout(barrier.LayoutAfter).layout;
    dependency.native_old_layout = barrier.LayoutBefore;
    dependency.native_new_layout = barrier.LayoutAfter;
    dependency.discard = (barrier.Flags & D3D12_TEXTURE_BARRIER_FLAG_DISCARD) != 0;
    return image.covered_by(dependency, subresources(image, barrier.Subresources));
}

Dependency states(std::uint32_t before, std::uint32_t after, Split split, QueueKind queue) {
    Dependency dependency = between(split == Split::End ? Scope{} : legacy_scope(before, queue),
                                    split == Split::Begin ? Scope{} : legacy_scope(after, queue));
    dependency.split = split;
    dependency.native_old_layout = before;
    dependency.native_new_layout = after;
    return dependency;
}

Dependency read(const Device& device, const D3D12_RESOURCE_BARRIER& barrier, QueueKind queue) {
    const auto on_whole = [&](const Dependency& dependency, const ID3D12Resource* native) {
        return native == nullptr
                   ? dependency
                   : device.tied(native).covered_by(dependency, device.tied(native).whole);
    };
    if (barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_UAV) {
        constexpr std::uint32_t state = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
        return on_whole(states(state, state, Split::Whole, queue), barrier.UAV.pResource);
    }
    if (barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_ALIASING) {
        // The first call only checks the tie.
        on_whole({}, barrier.Aliasing.pResourceBefore);
        return on_whole({.native_src_sync = sync::legacy_entry::aliasing},
                        barrier.Aliasing.pResourceAfter);
    }
    if (barrier.Type != D3D12_RESOURCE_BARRIER_TYPE_TRANSITION) {
        misuse("{} is no type of resource barrier", raw(barrier.Type));
    }
    const D3D12_RESOURCE_TRANSITION_BARRIER& transition = barrier.Transition;
    const Resource& resource = device.tied(transition.pResource);
    Split split = Split::Whole;
    if ((barrier.Flags & D3D12_RESOURCE_BARRIER_FLAG_BEGIN_ONLY) != 0) {
        split = Split::Begin;
    } else if ((barrier.Flags & D3D12_RESOURCE_BARRIER_FLAG_END_ONLY) != 0) {
        split = Split::End;
    }
    Dependency dependency = states(transition.StateBefore, transition.StateAfter, split, queue);
    if (transition.StateBefore == transition.StateAfter) {
        dependency.native_src_sync = sync::legacy_entry::transition_to_itself;
    }
    dependency.old_layout = legacy_layout(transition.StateBefore).layout;
    dependency.new_layout = legacy_layout(transition.StateAfter).layout;
    return resource.covered_by(dependency, subresource(resource, transition.Subresource));
}

/// `state` is a legacy state or an enhanced layout, as the model says.
ImageId create(Device& device, Image image, Model model, std::uint32_t state,
               D3D12_RESOURCE_FLAGS flags) {
    const bool legacy = model == Model::Legacy;
    NativeLayout start = legacy ? legacy_layout(state) : enhanced_layout(state);
    const bool simultaneous = (flags & D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS) != 0;
    if (simultaneous) {
        start = {Layout::General, permitted_by(Layout::General)};
    }
    image.initial_layout = start.layout;
    Resource& created = *device.create(std::move(image));
    created.legacy = legacy;
    created.simultaneous = simultaneous;
    created.parts.assign(
        created.parts.size(),
        {.layout = start.layout, .permits = start.permits, .state = state, .model = model});
    device.rules().hear(legacy ? Dialect::D3d12Legacy : Dialect::D3d12Enhanced);
    return created.image.id;
}

template <class I>
ID3D12Resource* tie_to(Device& device, I id, ID3D12Resource* native, const Site& site) {
    return device.run(site, [&] {
        Resource& resource = *device.get(id);
        native = native != nullptr ? native : reinterpret_cast<ID3D12Resource*>(&resource);
        device.tie(resource, native);
        return native;
    });
}

} // namespace

CommandList& CommandList::Barrier(UINT32 NumBarrierGroups,
                                  const D3D12_BARRIER_GROUP* pBarrierGroups, Site site) {
    Encoder& commands = encoder(site);
    Device& device = commands.device();
    device.run(site, [&] {
        const QueueKind queue = commands.recording().queue_kind;
        std::vector<Dependency> dependencies;
        for (const D3D12_BARRIER_GROUP& group : entries(pBarrierGroups, NumBarrierGroups)) {
            if (group.Type == D3D12_BARRIER_TYPE_GLOBAL) {
                for (const auto& entry : entries(group.pGlobalBarriers, group.NumBarriers)) {
                    dependencies.push_back(scopes(entry, queue));
                }
            } else if (group.Type == D3D12_BARRIER_TYPE_BUFFER) {
                for (const auto& entry : entries(group.pBufferBarriers, group.NumBarriers)) {
                    dependencies.push_back(read(device, entry, queue));
                }
            } else if (group.Type == D3D12_BARRIER_TYPE_TEXTURE) {
                for (const auto& entry : entries(group.pTextureBarriers, group.NumBarriers)) {
                    dependencies.push_back(read(device, entry, queue));
                }
            } else {
                misuse("{} is no type of barrier group", raw(group.Type));
            }
        }
        commands.add_barrier({std::move(dependencies), Dialect::D3d12Enhanced}, site);
        device.rules().hear(Dialect::D3d12Enhanced);
    });
    return *this;
}

CommandList& CommandList::ResourceBarrier(UINT NumBarriers, const D3D12_RESOURCE_BARRIER* pBarriers,
                                          Site site) {
    Encoder& commands = encoder(site);
    commands.device().run(site, [&] {
        std::vector<Dependency> dependencies;
        for (const D3D12_RESOURCE_BARRIER& entry : entries(pBarriers, NumBarriers)) {
            dependencies.push_back(read(commands.device(), entry, commands.recording().queue_kind));
        }
        commands.add_barrier({std::move(dependencies), Dialect::D3d12Legacy}, site);
        commands.device().rules().hear(Dialect::D3d12Legacy);
    });
    return *this;
}

Recorder::Recorder(const Destination& destination)
    : barrier::Recorder(destination, make_d3d12_rules()) {}

ImageId Recorder::create_image(Image image, D3D12_BARRIER_LAYOUT initial_layout,
                               D3D12_RESOURCE_FLAGS flags, Site site) {
    return device().run(site, [&] {
        return create(device(), std::move(image), Model::Enhanced, initial_layout, flags);
    });
}

ImageId Recorder::create_image(Image image, D3D12_RESOURCE_STATES initial_state,
                               D3D12_RESOURCE_FLAGS flags, Site site) {
    return device().run(site, [&] {
        return create(device(), std::move(image), Model::Legacy, initial_state, flags);
    });
}

ID3D12Resource* Recorder::tie(BufferId buffer, ID3D12Resource* resource, Site site) {
    return tie_to(device(), buffer, resource, site);
}

ID3D12Resource* Recorder::tie(ImageId image, ID3D12Resource* resource, Site site) {
    return tie_to(device(), image, resource, site);
}

} // namespace barrier::d3d12
