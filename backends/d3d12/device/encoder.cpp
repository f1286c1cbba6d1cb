// Barriers, copies, queries and labels.
#include <bit>
#include <cstring>

#include "format/error.h"
#include "format/formats.h"

#include "backends/d3d12/device/dxgi_formats.h"
#include "backends/d3d12/device/encoder.h"

namespace barrier::backends::d3d12 {
namespace {

/// A longer fill copies the same bytes again.
constexpr std::uint64_t longest_pattern = 256 << 10;
constexpr UINT narrow_text_event = 1;

struct QueryRow {
    QueryType type;
    D3D12_QUERY_HEAP_TYPE heap;
    D3D12_QUERY_TYPE query;
};

constexpr QueryRow query_rows[] = {
    {QueryType::Occlusion, D3D12_QUERY_HEAP_TYPE_OCCLUSION, D3D12_QUERY_TYPE_OCCLUSION},
    {QueryType::Timestamp, D3D12_QUERY_HEAP_TYPE_TIMESTAMP, D3D12_QUERY_TYPE_TIMESTAMP},
    {QueryType::PipelineStatistics, D3D12_QUERY_HEAP_TYPE_PIPELINE_STATISTICS,
     D3D12_QUERY_TYPE_PIPELINE_STATISTICS},
};

UINT subresource_index(const Resource& texture, std::uint32_t mip, std::uint32_t layer) {
    return layer * (texture.mips() + texture.hidden_mips()) + texture.hidden_mips() + mip;
}

/// Hidden mips keep the state of the first that isn't, so that a barrier can name all at once.
void cover_hidden_mips(const Resource& texture, std::vector<D3D12_RESOURCE_BARRIER>& barriers) {
    const UINT planned = barriers.back().Transition.Subresource;
    if (planned == D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES) {
        return;
    }
    const UINT mip = planned % texture.mips();
    barriers.back().Transition.Subresource =
        subresource_index(texture, mip, planned / texture.mips());
    for (UINT hidden = 0; mip == 0 && hidden < texture.hidden_mips(); ++hidden) {
        D3D12_RESOURCE_BARRIER larger = barriers.back();
        --larger.Transition.Subresource;
        barriers.push_back(larger);
    }
}

void cover_hidden_mips(const Resource& texture, D3D12_BARRIER_SUBRESOURCE_RANGE& range) {
    (range.IndexOrFirstMipLevel == 0 ? range.NumMipLevels : range.IndexOrFirstMipLevel) +=
        texture.hidden_mips();
}

template <class T>
std::vector<T> with_resources(const std::vector<Planned<T>>& all, Memory& memory) {
    std::vector<T> barriers;
    for (const Planned<T>& each : all) {
        T& barrier = barriers.emplace_back(each.barrier);
        ID3D12Resource* resource = memory.get(*each.resource);
        if constexpr (!std::is_same_v<T, D3D12_RESOURCE_BARRIER>) {
            barrier.pResource = resource;
            if constexpr (std::is_same_v<T, D3D12_TEXTURE_BARRIER>) {
                cover_hidden_mips(*each.resource, barrier.Subresources);
            }
        } else if (barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_TRANSITION) {
            barrier.Transition.pResource = resource;
            cover_hidden_mips(*each.resource, barriers);
        } else if (barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_UAV) {
            barrier.UAV = {resource};
        } else {
            barrier.Aliasing = {resource, memory.get(*each.heir)};
        }
    }
    return barriers;
}

} // namespace

void Encoder::encode(const BarrierCall& call) {
    if (!call.legacy.empty()) {
        const std::vector barriers = with_resources(call.legacy, memory_);
        list_.ResourceBarrier(static_cast<UINT>(barriers.size()), barriers.data());
        return;
    }
    const std::vector buffers = with_resources(call.buffers, memory_);
    const std::vector textures = with_resources(call.textures, memory_);
    std::vector<D3D12_BARRIER_GROUP> groups;
    if (!buffers.empty()) {
        groups.push_back({D3D12_BARRIER_TYPE_BUFFER, static_cast<UINT32>(buffers.size())});
        groups.back().pBufferBarriers = buffers.data();
    }
    if (!textures.empty()) {
        groups.push_back({D3D12_BARRIER_TYPE_TEXTURE, static_cast<UINT32>(textures.size())});
        groups.back().pTextureBarriers = textures.data();
    }
    const auto list = query<ID3D12GraphicsCommandList7>(list_);
    check(list ? S_OK : E_NOINTERFACE, "record an enhanced barrier");
    list->Barrier(static_cast<UINT32>(groups.size()), groups.data());
}

void Encoder::encode(const Step& step) {
    std::visit([this](const auto& action) { this->add(action); }, step.action);
}

void Encoder::close() {
    while (open_labels_ != 0) {
        add(Label{Label::End});
    }
    check(list_.Close(), "close a command list");
    shared_.device.require_nothing_ignored();
}

void Encoder::add(const Refused& refused) { throw Unavailable(refused.reason); }

void Encoder::add(const Upload& upload) {
    const auto& [to, pattern] = upload;
    const std::uint64_t size = std::min(to.size, round_up(longest_pattern, pattern.size()));
    const Staged staged = batch_.stage(size);
    for (std::uint64_t at = 0; at < size; at += pattern.size()) {
        std::memcpy(staged.bytes + at, pattern.data(),
                    std::min<std::uint64_t>(pattern.size(), size - at));
    }
    for (std::uint64_t at = 0; at < to.size; at += size) {
        list_.CopyBufferRegion(memory_.get(*to.buffer), to.offset + at, staged.buffer,
                               staged.offset, std::min(size, to.size - at));
    }
}

void Encoder::add(const Download& download) {
    const std::vector<BufferCopy>& regions = download.regions;
    Delivery& delivery = *download.to;
    delivery.done_at = batch_.done_at;
    delivery.buffer =
        create_mapped_buffer(shared_.device, D3D12_HEAP_TYPE_READBACK,
                             regions.empty() ? 0 : regions.back().dst_offset + regions.back().size);
    batch_.deliveries.push_back(download.to);
    for (const auto& [from, to, size] : regions) {
        list_.CopyBufferRegion(delivery.buffer.resource.get(), to, memory_.get(*download.from),
                               from, size);
    }
}

void Encoder::add(const CopyBytes& copy) {
    for (const auto& [from, to, size] : copy.regions) {
        list_.CopyBufferRegion(memory_.get(*copy.to), to, memory_.get(*copy.from), from, size);
    }
}

void Encoder::add(const CopyTexels& copy) {
    const Image& image = *(copy.from.resource->image ? copy.from : copy.to).resource->image;
    const Extent3 block = format_info(image.format).block;
    const auto width = static_cast<UINT>(round_up(copy.extent.width, block.width));
    const auto height = static_cast<UINT>(round_up(copy.extent.height, block.height));
    const auto location = [&](const Texels& side) {
        D3D12_TEXTURE_COPY_LOCATION result{memory_.get(*side.resource)};
        if (side.resource->image) {
            result.SubresourceIndex = subresource_index(*side.resource, side.mip, side.layer);
        } else {
            result.Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT;
            result.PlacedFootprint = {
                side.offset,
                {storage_format(image), width, height, copy.extent.depth, side.row_pitch}};
        }
        return result;
    };
    const D3D12_TEXTURE_COPY_LOCATION from = location(copy.from);
    const D3D12_TEXTURE_COPY_LOCATION to = location(copy.to);
    const auto [x, y, z] = std::bit_cast<std::array<UINT, 3>>(copy.from.at);
    const D3D12_BOX box{x, y, z, x + width, y + height, z + copy.extent.depth};
    list_.CopyTextureRegion(&to, copy.to.at.x, copy.to.at.y, copy.to.at.z, &from, &box);
}

void Encoder::add(const CopyWhole& copy) {
    list_.CopyResource(memory_.get(*copy.to), memory_.get(*copy.from));
}

void Encoder::add(const Resolve& resolve) {
    const auto index = [](const TextureView& view) {
        return subresource_index(*view.texture, view.range.first_mip, view.range.first_layer);
    };
    list_.ResolveSubresource(memory_.get(*resolve.to.texture), index(resolve.to),
                             memory_.get(*resolve.from.texture), index(resolve.from),
                             typed_format(resolve.from.format));
}

void Encoder::add(const Discard& discard) {
    list_.DiscardResource(memory_.get(*discard.texture), nullptr);
}

void Encoder::add(const Query& query) {
    const QueryRow& row = *std::ranges::find(query_rows, query.pool->type, &QueryRow::type);
    Com<ID3D12QueryHeap>& heap = shared_.query_heaps[query.pool->id];
    if (!heap) {
        const D3D12_QUERY_HEAP_DESC description{row.heap, query.pool->count};
        heap = create<ID3D12QueryHeap>("a query heap", [&](REFIID iid, void** out) {
            return shared_.device->CreateQueryHeap(&description, iid, out);
        });
    }
    if (query.kind == Query::Begin) {
        list_.BeginQuery(heap.get(), row.query, query.first);
    } else if (query.kind == Query::End) {
        list_.EndQuery(heap.get(), row.query, query.first);
    } else {
        list_.ResolveQueryData(heap.get(), row.query, query.first, query.count,
                               memory_.get(*query.to.buffer), query.to.offset);
    }
}

void Encoder::add(const Label& label) {
    const auto size = static_cast<UINT>(label.name.size() + 1);
    if (label.kind == Label::Begin) {
        ++open_labels_;
        list_.BeginEvent(narrow_text_event, label.name.c_str(), size);
    } else if (label.kind == Label::Insert) {
        list_.SetMarker(narrow_text_event, label.name.c_str(), size);
    } else if (open_labels_ != 0) {
        --open_labels_;
        list_.EndEvent();
    }
}

} // namespace barrier::backends::d3d12
