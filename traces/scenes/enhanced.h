// Short ways to write Direct3D 12's enhanced barriers.
#pragma once

#include "capture/recorder/d3d12.h"

namespace barrier::scenes {

/// One side of a barrier.
struct Side {
    D3D12_BARRIER_SYNC sync;
    D3D12_BARRIER_ACCESS access;
    D3D12_BARRIER_LAYOUT layout;
    bool operator==(const Side&) const = default;
};

namespace side {
inline constexpr Side fresh{D3D12_BARRIER_SYNC_NONE, D3D12_BARRIER_ACCESS_NO_ACCESS,
                            D3D12_BARRIER_LAYOUT_UNDEFINED};
inline constexpr Side present{D3D12_BARRIER_SYNC_NONE, D3D12_BARRIER_ACCESS_NO_ACCESS,
                              D3D12_BARRIER_LAYOUT_PRESENT};
inline constexpr Side target{D3D12_BARRIER_SYNC_RENDER_TARGET, D3D12_BARRIER_ACCESS_RENDER_TARGET,
                             D3D12_BARRIER_LAYOUT_RENDER_TARGET};
inline constexpr Side depth{D3D12_BARRIER_SYNC_DEPTH_STENCIL,
                            D3D12_BARRIER_ACCESS_DEPTH_STENCIL_WRITE,
                            D3D12_BARRIER_LAYOUT_DEPTH_STENCIL_WRITE};
inline constexpr Side pixel_read{D3D12_BARRIER_SYNC_PIXEL_SHADING,
                                 D3D12_BARRIER_ACCESS_SHADER_RESOURCE,
                                 D3D12_BARRIER_LAYOUT_SHADER_RESOURCE};
inline constexpr Side compute_read{D3D12_BARRIER_SYNC_COMPUTE_SHADING,
                                   D3D12_BARRIER_ACCESS_SHADER_RESOURCE,
                                   D3D12_BARRIER_LAYOUT_SHADER_RESOURCE};
inline constexpr Side compute_write{D3D12_BARRIER_SYNC_COMPUTE_SHADING,
                                    D3D12_BARRIER_ACCESS_UNORDERED_ACCESS,
                                    D3D12_BARRIER_LAYOUT_UNORDERED_ACCESS};
inline constexpr Side resolve_source{D3D12_BARRIER_SYNC_RESOLVE,
                                     D3D12_BARRIER_ACCESS_RESOLVE_SOURCE,
                                     D3D12_BARRIER_LAYOUT_RESOLVE_SOURCE};
inline constexpr Side resolve_dest{D3D12_BARRIER_SYNC_RESOLVE, D3D12_BARRIER_ACCESS_RESOLVE_DEST,
                                   D3D12_BARRIER_LAYOUT_RESOLVE_DEST};
} // namespace side

/// On one subresource, or on all.
inline D3D12_TEXTURE_BARRIER
texture_barrier(ID3D12Resource* texture, Side before, Side after,
                UINT subresource = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES) {
    const bool discards = before.layout == D3D12_BARRIER_LAYOUT_UNDEFINED;
    return {before.sync,
            after.sync,
            before.access,
            after.access,
            before.layout,
            after.layout,
            texture,
            {subresource},
            discards ? D3D12_TEXTURE_BARRIER_FLAG_DISCARD : D3D12_TEXTURE_BARRIER_FLAG_NONE};
}

/// A side's layout means nothing here.
inline D3D12_BUFFER_BARRIER buffer_barrier(ID3D12Resource* buffer, Side before, Side after) {
    return {before.sync, after.sync, before.access, after.access, buffer, 0, UINT64_MAX};
}

inline void record_buffers(d3d12::CommandList& list,
                           const std::vector<D3D12_BUFFER_BARRIER>& buffers,
                           Site site = Site::here()) {
    const D3D12_BARRIER_GROUP group{.Type = D3D12_BARRIER_TYPE_BUFFER,
                                    .NumBarriers = static_cast<UINT32>(buffers.size()),
                                    .pBufferBarriers = buffers.data()};
    list.Barrier(1, &group, site);
}

inline void record(d3d12::CommandList& list, const std::vector<D3D12_TEXTURE_BARRIER>& textures,
                   Site site = Site::here()) {
    const D3D12_BARRIER_GROUP group{.Type = D3D12_BARRIER_TYPE_TEXTURE,
                                    .NumBarriers = static_cast<UINT32>(textures.size()),
                                    .pTextureBarriers = textures.data()};
    list.Barrier(1, &group, site);
}

} // namespace barrier::scenes
