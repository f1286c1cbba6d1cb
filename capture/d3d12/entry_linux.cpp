// Preloaded over vkd3d, whose every way to make a device goes through the first function here.
#include "capture/d3d12/hooks/presents.h"

#include "capture/d3d12/hooks/start.h"
#include "platform/module.h"

namespace barrier::interposer {
namespace {

// The first members of vkd3d's structures.
struct InstanceInfo {
    int type;
    const void* next;
    void* thread_and_event_functions[3];
    std::size_t wchar_size;
};
struct DeviceInfo {
    int type;
    const void* next;
    D3D_FEATURE_LEVEL level;
    void* instance;
    const InstanceInfo* instance_info;
};

/// The program may have loaded vkd3d for itself alone, so it is asked by name.
template <class F> F real(const char* name) {
    static const auto function =
        reinterpret_cast<F>(platform::find_symbol(platform::load_library("libvkd3d.so.1"), name));
    return function;
}

} // namespace

extern "C" BARRIER_EXPORTED HRESULT vkd3d_create_device(const DeviceInfo* info, const GUID* iid,
                                                        void** device) {
    const HRESULT result = real<decltype(&vkd3d_create_device)>(__func__)(info, iid, device);
    if (result == S_OK && device != nullptr) {
        start_capture_of_program(
            *device,
            info->instance_info != nullptr && info->instance_info->wchar_size == 4 ? 4 : 2);
    }
    return result;
}

/// Without DXGI, a program makes resources of the images of a Vulkan swapchain.
extern "C" BARRIER_EXPORTED HRESULT vkd3d_create_image_resource(ID3D12Device* device,
                                                                const void* info, void** resource) {
    const Nesting nesting;
    const HRESULT result =
        real<decltype(&vkd3d_create_image_resource)>(__func__)(device, info, resource);
    if (result == S_OK) {
        observe<DeviceState>(device, BARRIER_CALLER(), [&](DeviceState& state) {
            add_resource(state.capture, *resource, true);
        });
    }
    return result;
}

/// And it borrows the Vulkan queue to present those that it has drawn.
extern "C" BARRIER_EXPORTED void* vkd3d_acquire_vk_queue(ID3D12CommandQueue* queue) {
    const Nesting nesting;
    observe<QueueState>(queue, BARRIER_CALLER(), [](QueueState& state) {
        for (ResourceState* image : state.capture->back_buffers) {
            if (image->awaits_present && !state.capture->has_ended()) {
                record_present(state, *image);
            }
        }
    });
    return real<decltype(&vkd3d_acquire_vk_queue)>(__func__)(queue);
}

} // namespace barrier::interposer
