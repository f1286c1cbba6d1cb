// A command list, with the upload memory and the descriptors that live as long as its work.
#pragma once

#include "backends/d3d12/device/memory.h"

namespace barrier::backends::d3d12 {

struct DescriptorRun {
    D3D12_CPU_DESCRIPTOR_HANDLE cpu{};
    D3D12_GPU_DESCRIPTOR_HANDLE gpu{};
    UINT step = 0;

    D3D12_CPU_DESCRIPTOR_HANDLE operator[](std::size_t index) const {
        return {cpu.ptr + index * step};
    }
};

struct DescriptorHeap {
    DescriptorHeap(const Device& device, D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count);

    Com<ID3D12DescriptorHeap> handle;
    DescriptorRun start;
};

/// Bytes in an upload buffer.
struct Staged {
    ID3D12Resource* buffer;
    std::uint64_t offset;
    std::uint8_t* bytes;
};

class Batch {
public:
    Batch(const Device& device, QueueKind queue);

    /// The device must have finished the last work.
    void restart();
    [[nodiscard]] const Com<ID3D12GraphicsCommandList>& list() const { return list_; }

    /// Aligned for constants.
    Staged stage(std::uint64_t size);

    /// Makes room for all tables of one command in the heaps that are bound.
    void reserve_descriptors(UINT views, UINT samplers);
    DescriptorRun take_views(UINT count) { return views_.take(count); }
    DescriptorRun take_samplers(UINT count) { return samplers_.take(count); }
    /// Those in the bound heap, since a device may have few samplers.
    std::map<std::vector<const Sampler*>, D3D12_GPU_DESCRIPTOR_HANDLE> sampler_tables;

    FenceValues done_at;
    std::vector<std::shared_ptr<Delivery>> deliveries;

private:
    struct HeapChain {
        D3D12_DESCRIPTOR_HEAP_TYPE type;
        UINT capacity;
        std::vector<DescriptorHeap> heaps;
        UINT used = 0;

        /// Whether it has moved on to another heap.
        bool reserve(const Device& device, UINT count);
        DescriptorRun take(UINT count);
    };

    const Device& device_;
    Com<ID3D12CommandAllocator> allocator_;
    Com<ID3D12GraphicsCommandList> list_;
    std::vector<MappedBuffer> uploads_;
    std::uint64_t uploaded_ = 0;
    HeapChain views_{D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 4096};
    HeapChain samplers_{D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, 256};
    bool heaps_bound_ = false;
};

} // namespace barrier::backends::d3d12
