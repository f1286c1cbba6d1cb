#include "backends/d3d12/device/batch.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::uint64_t upload_buffer_size = 1 << 20;

} // namespace

DescriptorHeap::DescriptorHeap(const Device& device, D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count) {
    const bool for_shaders = type <= D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER;
    const D3D12_DESCRIPTOR_HEAP_DESC description{
        type, count,
        for_shaders ? D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE : D3D12_DESCRIPTOR_HEAP_FLAG_NONE};
    handle = create<ID3D12DescriptorHeap>("a descriptor heap", [&](REFIID iid, void** out) {
        return device->CreateDescriptorHeap(&description, iid, out);
    });
    BARRIER_STRUCT_CALL(start.cpu, handle->GetCPUDescriptorHandleForHeapStart);
    if (for_shaders) {
        BARRIER_STRUCT_CALL(start.gpu, handle->GetGPUDescriptorHandleForHeapStart);
    }
    start.step = device->GetDescriptorHandleIncrementSize(type);
}

Batch::Batch(const Device& device, QueueKind queue) : device_(device) {
    allocator_ = create<ID3D12CommandAllocator>("a command allocator", [&](REFIID iid, void** out) {
        return device->CreateCommandAllocator(list_type(queue), iid, out);
    });
    list_ = create<ID3D12GraphicsCommandList>("a command list", [&](REFIID iid, void** out) {
        return device->CreateCommandList(0, list_type(queue), allocator_.get(), nullptr, iid, out);
    });
}

void Batch::restart() {
    check(allocator_->Reset(), "reset a command allocator");
    check(list_->Reset(allocator_.get(), nullptr), "reset a command list");
    uploads_.resize(!uploads_.empty() && uploads_[0].size == upload_buffer_size ? 1 : 0);
    uploaded_ = 0;
    for (HeapChain* chain : {&views_, &samplers_}) {
        chain->heaps.erase(chain->heaps.begin() + (chain->heaps.empty() ? 0 : 1),
                           chain->heaps.end());
        chain->used = 0;
    }
    sampler_tables.clear();
    deliveries.clear();
    heaps_bound_ = false;
}

Staged Batch::stage(std::uint64_t size) {
    size = round_up(size, constants_alignment);
    if (uploads_.empty() || uploaded_ + size > uploads_.back().size) {
        uploads_.push_back(create_mapped_buffer(device_, D3D12_HEAP_TYPE_UPLOAD,
                                                std::max(size, upload_buffer_size)));
        uploaded_ = 0;
    }
    const std::uint64_t offset = std::exchange(uploaded_, uploaded_ + size);
    return {uploads_.back().resource.get(), offset, uploads_.back().bytes + offset};
}

bool Batch::HeapChain::reserve(const Device& device, UINT count) {
    if (count > capacity) {
        refuse("a pipeline that uses " + std::to_string(count) + " views or samplers");
    }
    if (!heaps.empty() && used + count <= capacity) {
        return false;
    }
    heaps.emplace_back(device, type, capacity);
    used = 0;
    return true;
}

DescriptorRun Batch::HeapChain::take(UINT count) {
    const DescriptorRun& start = heaps.back().start;
    const std::size_t first = std::exchange(used, used + count);
    return {start[first], {start.gpu.ptr + first * start.step}, start.step};
}

void Batch::reserve_descriptors(UINT views, UINT samplers) {
    heaps_bound_ &= !views_.reserve(device_, views);
    if (samplers_.reserve(device_, samplers)) {
        sampler_tables.clear();
        heaps_bound_ = false;
    }
    if (!std::exchange(heaps_bound_, true)) {
        ID3D12DescriptorHeap* const heaps[] = {views_.heaps.back().handle.get(),
                                               samplers_.heaps.back().handle.get()};
        list_->SetDescriptorHeaps(2, heaps);
    }
}

} // namespace barrier::backends::d3d12
