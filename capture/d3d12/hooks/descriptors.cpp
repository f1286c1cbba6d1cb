// Descriptor heaps, and what is written and copied into them.
#include "capture/d3d12/hooks/hook.h"

#include "capture/d3d12/objects/descriptions.h"
#include "format/formats.h"

namespace barrier::interposer {
namespace {

using CpuHandle = D3D12_CPU_DESCRIPTOR_HANDLE;

/// The heap is null for a handle of none.
std::pair<DescriptorHeapState*, std::size_t> place_of(const Capture& capture, CpuHandle handle) {
    auto after = capture.descriptor_heaps.upper_bound(handle.ptr);
    if (after == capture.descriptor_heaps.begin()) {
        return {};
    }
    DescriptorHeapState* const heap = (--after)->second;
    const std::size_t index = (handle.ptr - heap->cpu_start) / heap->step;
    return {index < heap->size ? heap : nullptr, index};
}

void put(const Capture& capture, CpuHandle handle, std::size_t further, SharedView view) {
    auto [heap, index] = place_of(capture, handle);
    index += further;
    if (heap != nullptr && index < heap->size && (view || index < heap->views.size())) {
        heap->views.resize(std::max(heap->views.size(), index + 1));
        heap->views[index] = std::move(view);
    }
}

template <class F>
void put_view(DeviceState& device, ID3D12Resource* native, CpuHandle handle, F describe) {
    if (native == nullptr) {
        put(*device.capture, handle, 0, nullptr);
        return;
    }
    auto view = std::make_shared<View>();
    ResourceState* const resource = Registry::get().find<ResourceState>(native);
    view->resource = shared(resource);
    noting_fault(view->fault,
                 [&] { describe(Registry::get().need<ResourceState>(native), *view); });
    put(*device.capture, handle, 0, std::move(view));
}

template <class Range>
void set_elements(Binding& binding, DXGI_FORMAT format, const Range& range, bool is_raw) {
    const bool is_typed = !is_raw && range.StructureByteStride == 0;
    binding.stride = is_typed ? 0 : is_raw ? sizeof(UINT) : range.StructureByteStride;
    const std::uint64_t element =
        is_typed ? format_info(format_of(format)).block_bytes : binding.stride;
    binding.buffer = {{}, range.FirstElement * element, range.NumElements * element};
    if (is_typed) {
        binding.texel_format = format_of(format);
        binding.type = binding.writable ? DescriptorType::StorageTexelBuffer
                                        : DescriptorType::UniformTexelBuffer;
    }
}

void on_resource_view(DeviceState& device, ID3D12Resource* native,
                      const D3D12_SHADER_RESOURCE_VIEW_DESC* given, CpuHandle handle) {
    put_view(device, native, handle, [&](const ResourceState& resource, View& view) {
        view.binding = resource.is_buffer() ? structured({}) : sampled({});
        if (!resource.is_buffer()) {
            view.binding.image = slice_of(resource.image, given);
        } else if (given != nullptr) {
            set_elements(view.binding, given->Format, given->Buffer,
                         given->Buffer.Flags == D3D12_BUFFER_SRV_FLAG_RAW);
        }
    });
}

void on_unordered_view(DeviceState& device, ID3D12Resource* native, ID3D12Resource* counter,
                       const D3D12_UNORDERED_ACCESS_VIEW_DESC* given, CpuHandle handle) {
    put_view(device, native, handle, [&](const ResourceState& resource, View& view) {
        view.binding = resource.is_buffer() ? storage(BufferSlice()) : storage(ImageSlice());
        if (!resource.is_buffer()) {
            view.binding.image = slice_of(resource.image, given);
        } else if (given != nullptr) {
            set_elements(view.binding, given->Format, given->Buffer,
                         given->Buffer.Flags == D3D12_BUFFER_UAV_FLAG_RAW);
            view.counter = shared(Registry::get().find<ResourceState>(counter));
            view.binding.counter.offset = given->Buffer.CounterOffsetInBytes;
        }
    });
}

void on_depth_view(DeviceState& device, ID3D12Resource* native,
                   const D3D12_DEPTH_STENCIL_VIEW_DESC* given, CpuHandle handle) {
    put_view(device, native, handle, [&](const ResourceState& resource, View& view) {
        const auto read_only = [&](D3D12_DSV_FLAGS flag, Aspect aspect) {
            return given != nullptr && (given->Flags & flag) != 0 ? aspect : Aspect{};
        };
        view.binding.image = slice_of(resource.image, given);
        view.read_only_aspects = read_only(D3D12_DSV_FLAG_READ_ONLY_DEPTH, Aspect::Depth) |
                                 read_only(D3D12_DSV_FLAG_READ_ONLY_STENCIL, Aspect::Stencil);
    });
}

void on_copy(DeviceState& device, UINT target_count, const CpuHandle* targets,
             const UINT* target_sizes, UINT source_count, const CpuHandle* sources,
             const UINT* source_sizes) {
    std::vector<SharedView> views;
    for (UINT range = 0; range < source_count; ++range) {
        for (UINT index = 0; index < (source_sizes != nullptr ? source_sizes[range] : 1); ++index) {
            views.push_back(view_at(*device.capture, sources[range], index));
        }
    }
    auto next = views.begin();
    for (UINT range = 0; range < target_count; ++range) {
        for (UINT index = 0;
             index < (target_sizes != nullptr ? target_sizes[range] : 1) && next != views.end();
             ++index) {
            put(*device.capture, targets[range], index, std::move(*next++));
        }
    }
}

void on_descriptor_heap(DeviceState& device, const D3D12_DESCRIPTOR_HEAP_DESC& description,
                        void* made) {
    auto& heap = add_child<DescriptorHeapState>(device, made);
    auto* const native = static_cast<ID3D12DescriptorHeap*>(made);
    CpuHandle cpu{};
    D3D12_GPU_DESCRIPTOR_HANDLE gpu{};
    BARRIER_COM(native, GetCPUDescriptorHandleForHeapStart, &cpu);
    if ((description.Flags & D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE) != 0) {
        BARRIER_COM(native, GetGPUDescriptorHandleForHeapStart, &gpu);
    }
    heap.cpu_start = cpu.ptr;
    heap.gpu_start = gpu.ptr;
    heap.step = std::max(
        BARRIER_COM(device.capture->device, GetDescriptorHandleIncrementSize, description.Type),
        1U);
    heap.size = description.NumDescriptors;
    device.capture->descriptor_heaps[cpu.ptr] = &heap;
}

/// The second kind of description begins as the first does.
constexpr auto on_sampler = [](DeviceState& device, const void* description, CpuHandle handle) {
    D3D12_SAMPLER_DESC first_part{};
    std::memcpy(&first_part, description, sizeof first_part);
    put(*device.capture, handle, 0,
        std::make_shared<View>(
            View{.binding = sampler_only({}), .sampler = sampler_of(first_part)}));
};

struct Device11Table {
    ID3D12Device10Vtbl older;
    void(STDMETHODCALLTYPE* CreateSampler2)(ID3D12Device*, const void*, CpuHandle);
};
constexpr GUID device11_id = {
    0x5405c344, 0xd457, 0x444e, {0xb4, 0xdd, 0x23, 0x66, 0xe4, 0x5a, 0xee, 0x39}};

} // namespace

SharedView view_at(const Capture& capture, CpuHandle handle, std::size_t further) {
    const auto [heap, index] = place_of(capture, handle);
    return heap != nullptr && index + further < heap->views.size() ? heap->views[index + further]
                                                                   : nullptr;
}

void hook_descriptors(ID3D12Device* device) {
    using Table = ID3D12DeviceVtbl;
    hook_success<&Table::CreateDescriptorHeap, DeviceState>(
        device,
        [](DeviceState& owner, const D3D12_DESCRIPTOR_HEAP_DESC* description, const auto&... rest) {
            on_descriptor_heap(owner, *description, made_by(rest...));
        });
    hook_before<&Table::CreateConstantBufferView, DeviceState>(
        device,
        [](DeviceState& owner, const D3D12_CONSTANT_BUFFER_VIEW_DESC* given, CpuHandle handle) {
            put(*owner.capture, handle, 0,
                given == nullptr ? nullptr
                                 : std::make_shared<View>(
                                       View{.address = given->BufferLocation,
                                            .binding = uniform({{}, 0, given->SizeInBytes})}));
        });
    hook_before<&Table::CreateShaderResourceView, DeviceState>(
        device, [](DeviceState& owner, auto... given) { on_resource_view(owner, given...); });
    hook_before<&Table::CreateUnorderedAccessView, DeviceState>(
        device, [](DeviceState& owner, auto... given) { on_unordered_view(owner, given...); });
    hook_before<&Table::CreateDepthStencilView, DeviceState>(
        device, [](DeviceState& owner, auto... given) { on_depth_view(owner, given...); });
    hook_before<&Table::CreateRenderTargetView, DeviceState>(
        device, [](DeviceState& owner, ID3D12Resource* native,
                   const D3D12_RENDER_TARGET_VIEW_DESC* given, CpuHandle handle) {
            put_view(owner, native, handle, [&](const ResourceState& resource, View& view) {
                view.binding.image = slice_of(resource.image, given);
            });
        });
    hook_before<&Table::CreateSampler, DeviceState>(device, on_sampler);
    hook_before<&Device11Table::CreateSampler2, DeviceState>(
        interface_of<void>(device, device11_id), on_sampler);
    hook_before<&Table::CopyDescriptors, DeviceState>(
        device, [](DeviceState& owner, UINT target_count, auto targets, auto target_sizes,
                   UINT source_count, auto sources, auto source_sizes, auto /*type*/) {
            on_copy(owner, target_count, targets, target_sizes, source_count, sources,
                    source_sizes);
        });
    hook_before<&Table::CopyDescriptorsSimple, DeviceState>(
        device, [](DeviceState& owner, UINT count, CpuHandle to, CpuHandle from, auto /*type*/) {
            on_copy(owner, 1, &to, &count, 1, &from, &count);
        });
}

} // namespace barrier::interposer
