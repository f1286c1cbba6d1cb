#include <fmt/core.h>

#include "backends/d3d12/device/dxgi_formats.h"
#include "backends/d3d12/device/memory.h"

namespace barrier::backends::d3d12 {
namespace {

D3D12_RESOURCE_DESC describe_buffer(std::uint64_t size, D3D12_RESOURCE_FLAGS flags) {
    return {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
            .Width = size,
            .Height = 1,
            .DepthOrArraySize = 1,
            .MipLevels = 1,
            .SampleDesc = {1},
            .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
            .Flags = flags};
}

/// vkd3d passes on to the driver what the device can't have.
void require_support(const Device& device, const Resource& texture) {
    const Image& image = *texture.image;
    const bool volume = image.type == ImageType::Type3D;
    const auto [width, height, depth] = image.extent;
    D3D12_FEATURE_DATA_FORMAT_SUPPORT format{typed_format(image.format)};
    D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS samples{format.Format, image.samples};
    if (std::uint64_t{std::max({width, height, depth})} << texture.hidden_mips() >
            (volume ? D3D12_REQ_TEXTURE3D_U_V_OR_W_DIMENSION
                    : D3D12_REQ_TEXTURE2D_U_OR_V_DIMENSION) ||
        image.layers > D3D12_REQ_TEXTURE2D_ARRAY_AXIS_DIMENSION ||
        !device.ask(D3D12_FEATURE_FORMAT_SUPPORT, format) ||
        (format.Support1 & D3D12_FORMAT_SUPPORT1_TEXTURE2D) == 0 ||
        (image.samples > 1 && (!device.ask(D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, samples) ||
                               samples.NumQualityLevels == 0))) {
        refuse(fmt::format("the image \"{}\" ({}, {}x{}x{}, {} layers, {} samples) on {}",
                           texture.name, to_string(image.format), width, height, depth,
                           image.layers, image.samples, device.info().name));
    }
}

D3D12_RESOURCE_DESC describe_texture(const Resource& texture) {
    const Image& image = *texture.image;
    D3D12_RESOURCE_FLAGS flags = texture.is_depth()        ? D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL
                                 : texture.is_renderable() ? D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET
                                                           : D3D12_RESOURCE_FLAG_NONE;
    if (any(image.usage & ImageUsage::Storage) && image.samples == 1 && !texture.is_depth()) {
        flags |= D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    }
    const std::uint32_t hidden = texture.hidden_mips();
    return {.Dimension = static_cast<D3D12_RESOURCE_DIMENSION>(D3D12_RESOURCE_DIMENSION_TEXTURE1D +
                                                               raw(image.type)),
            .Width = image.extent.width << hidden,
            .Height = image.extent.height << hidden,
            .DepthOrArraySize = static_cast<UINT16>(
                image.type == ImageType::Type3D ? image.extent.depth << hidden : image.layers),
            .MipLevels = static_cast<UINT16>(image.mips + hidden),
            .Format = storage_format(image),
            .SampleDesc = {image.samples},
            .Flags = flags};
}

D3D12_RESOURCE_ALLOCATION_INFO room_for(const Device& device, const Resource& texture) {
    require_support(device, texture);
    const D3D12_RESOURCE_DESC description = describe_texture(texture);
    D3D12_RESOURCE_ALLOCATION_INFO room{};
    BARRIER_STRUCT_CALL(room, device->GetResourceAllocationInfo, 0, 1, &description);
    check(room.SizeInBytes == UINT64_MAX ? E_INVALIDARG : S_OK, "measure \"" + texture.name + '"');
    return room;
}

Com<ID3D12Resource> commit(const Device& device, const std::string& what, D3D12_HEAP_TYPE type,
                           const D3D12_RESOURCE_DESC& description) {
    const D3D12_HEAP_PROPERTIES heap{type};
    const D3D12_RESOURCE_STATES state =
        type == D3D12_HEAP_TYPE_UPLOAD     ? D3D12_RESOURCE_STATE_GENERIC_READ
        : type == D3D12_HEAP_TYPE_READBACK ? D3D12_RESOURCE_STATE_COPY_DEST
                                           : D3D12_RESOURCE_STATE_COMMON;
    return create<ID3D12Resource>(what, [&](REFIID iid, void** out) {
        return device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &description, state,
                                               nullptr, iid, out);
    });
}

Com<ID3D12Heap> create_heap(const Device& device, D3D12_RESOURCE_ALLOCATION_INFO room,
                            D3D12_HEAP_FLAGS flags) {
    const D3D12_HEAP_DESC description{round_up(room.SizeInBytes, room.Alignment),
                                      {D3D12_HEAP_TYPE_DEFAULT},
                                      room.Alignment,
                                      flags};
    return create<ID3D12Heap>("a heap", [&](REFIID iid, void** out) {
        return device->CreateHeap(&description, iid, out);
    });
}

} // namespace

MappedBuffer create_mapped_buffer(const Device& device, D3D12_HEAP_TYPE type, std::uint64_t size) {
    const Com<ID3D12Resource> resource =
        commit(device, "a staging buffer", type,
               describe_buffer(std::max<std::uint64_t>(size, 1), D3D12_RESOURCE_FLAG_NONE));
    void* bytes = nullptr;
    check(resource->Map(0, nullptr, &bytes), "map a staging buffer");
    return {resource, static_cast<std::uint8_t*>(bytes), size};
}

/// A heap whose textures are all aliases of this one, or null.
Com<ID3D12Heap> Memory::heap_of_alias(const Resource& texture,
                                      D3D12_RESOURCE_ALLOCATION_INFO room) const {
    for (const Resource* alias : texture.aliases) {
        const auto placed = allocations_.find(alias);
        if (placed == allocations_.end() || !alias->is_target()) {
            continue;
        }
        const Com<ID3D12Heap>& heap = placed->second.heap;
        D3D12_HEAP_DESC has{};
        BARRIER_STRUCT_CALL(has, heap->GetDesc);
        if (has.SizeInBytes >= room.SizeInBytes && has.Alignment >= room.Alignment &&
            std::ranges::all_of(allocations_, [&](const auto& other) {
                return other.second.heap != heap ||
                       std::ranges::count(texture.aliases, other.first) != 0;
            })) {
            return heap;
        }
    }
    return nullptr;
}

/// Textures have other sizes here than in the trace, so each starts a heap or shares one whole.
Com<ID3D12Heap> Memory::heap_for(const Resource& texture) const {
    D3D12_RESOURCE_ALLOCATION_INFO room = room_for(device_, texture);
    // vkd3d ignores aliasing barriers, which only a software device can do without.
    const bool can_alias = !device_.runtime().is_wine_vkd3d || device_.info().kind == "software";
    if (Com<ID3D12Heap> heap =
            texture.moves_in && can_alias ? heap_of_alias(texture, room) : nullptr) {
        return heap;
    }
    for (const Resource* alias : texture.aliases) {
        if (can_alias && texture.is_target() && alias->moves_in && !allocations_.contains(alias)) {
            const D3D12_RESOURCE_ALLOCATION_INFO more = room_for(device_, *alias);
            room = {std::max(room.SizeInBytes, more.SizeInBytes),
                    std::max(room.Alignment, more.Alignment)};
        }
    }
    return create_heap(device_, room,
                       texture.is_target() ? D3D12_HEAP_FLAG_ALLOW_ONLY_RT_DS_TEXTURES
                                           : D3D12_HEAP_FLAG_ALLOW_ONLY_NON_RT_DS_TEXTURES);
}

Memory::Allocation Memory::allocate(const Resource& resource) {
    if (resource.image) {
        require_support(device_, resource);
    }
    const std::string what = '"' + resource.name + '"';
    const D3D12_RESOURCE_DESC description =
        resource.image ? describe_texture(resource)
                       : describe_buffer(resource.size, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
    if (resource.heap == HeapId::None) {
        return {nullptr, commit(device_, what, D3D12_HEAP_TYPE_DEFAULT, description)};
    }
    Com<ID3D12Heap> heap;
    std::uint64_t offset = 0;
    if (resource.image) {
        heap = heap_for(resource);
    } else {
        Com<ID3D12Heap>& shared = heaps_[resource.heap];
        if (!shared) {
            shared = create_heap(device_,
                                 {resource.heap_size + constants_alignment, placement_alignment},
                                 D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS);
        }
        heap = shared;
        offset = resource.placement.offset - resource.base;
    }
    return {heap, create<ID3D12Resource>(what, [&](REFIID iid, void** out) {
                return device_->CreatePlacedResource(heap.get(), offset, &description,
                                                     D3D12_RESOURCE_STATE_COMMON, nullptr, iid,
                                                     out);
            })};
}

ID3D12Resource* Memory::get(const Resource& resource) {
    auto found = allocations_.find(&resource);
    if (found == allocations_.end()) {
        found = allocations_.emplace(&resource, allocate(resource)).first;
        set_debug_name(*found->second.resource, resource.name);
    }
    return found->second.resource.get();
}

void Memory::forget(const Resource& resource, KeepAlive& dead) {
    if (auto node = allocations_.extract(&resource)) {
        dead.push_back(std::make_shared<Allocation>(std::move(node.mapped())));
    }
}

} // namespace barrier::backends::d3d12
