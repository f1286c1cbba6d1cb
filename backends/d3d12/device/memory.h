// The device's resources and heaps, made when a step first names them.
#pragma once

#include "backends/d3d12/device/device.h"

namespace barrier::backends::d3d12 {

/// Objects that must outlive some work.
using KeepAlive = std::vector<std::shared_ptr<void>>;

/// A buffer that the host writes or reads.
struct MappedBuffer {
    Com<ID3D12Resource> resource;
    std::uint8_t* bytes = nullptr;
    std::uint64_t size = 0;
};

MappedBuffer create_mapped_buffer(const Device& device, D3D12_HEAP_TYPE type, std::uint64_t size);

class Memory {
public:
    explicit Memory(const Device& device) : device_(device) {}

    ID3D12Resource* get(const Resource& resource);
    D3D12_GPU_VIRTUAL_ADDRESS address(Bytes bytes) {
        return get(*bytes.buffer)->GetGPUVirtualAddress() + bytes.offset;
    }

    void forget(const Resource& resource, KeepAlive& dead);
    void forget(HeapId heap) { heaps_.erase(heap); }

private:
    struct Allocation {
        /// Null for a committed resource.
        Com<ID3D12Heap> heap;
        Com<ID3D12Resource> resource;
    };

    Allocation allocate(const Resource& resource);
    Com<ID3D12Heap> heap_of_alias(const Resource& texture,
                                  D3D12_RESOURCE_ALLOCATION_INFO room) const;
    Com<ID3D12Heap> heap_for(const Resource& texture) const;

    const Device& device_;
    std::unordered_map<HeapId, Com<ID3D12Heap>> heaps_;
    std::unordered_map<const Resource*, Allocation> allocations_;
};

} // namespace barrier::backends::d3d12
