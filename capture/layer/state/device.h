// A VkDevice as the entry points see it.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <unordered_map>

#include "capture/layer/hooks.h"
#include "platform/stack.h"

namespace barrier::layer {

struct Device {
    Device();
    ~Device();

    /// Calls the hook under the lock. One that throws ends the recording.
    void record(const platform::Caller& caller, const void* data,
                void (*hook)(const void*, Capture&)) noexcept;

    /// For a catch block: ends the recording with a message, and lets the program go on.
    void give_up() noexcept;

    /// Passes a result on to the program. A lost device ends the trace: all that it returns from
    /// then on is undefined.
    VkResult returned(VkResult result) noexcept;

    /// Hold it across a driver call that uses a queue, so that the layer can borrow them all.
    [[nodiscard]] std::shared_lock<std::shared_mutex> use_queues() {
        return std::shared_lock(queues_mutex);
    }

    VkDevice handle{};
    VkPhysicalDevice physical{};
    PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR surface_capabilities{};
    DeviceTable next{};
    VkPhysicalDeviceMemoryProperties memory_properties{};
    VkDeviceSize atom_size = 1;

    /// The trace is to start late, and has not yet.
    std::atomic<bool> is_waiting = false;
    /// Its start copies from buffers and images. All get the usage for that, so that equal
    /// descriptions go on to need equal memory.
    bool fetches_contents = false;
    /// Taken after `submit_mutex` and before `mutex`.
    std::shared_mutex queues_mutex;

    /// Held from the recording of a submission until its writes are settled; taken before `mutex`.
    std::mutex submit_mutex;
    VkFence own_fence{}; ///< under `submit_mutex`

    /// Guards all below. It is never held across a driver call that waits for the program.
    std::mutex mutex;
    std::unique_ptr<Capture> capture; ///< null once the recording has ended
    /// Memory stays mapped, whole, from the program's first vkMapMemory until it is freed.
    std::unordered_map<VkDeviceMemory, void*> mappings;
};

/// Takes a device, or a queue or command buffer of it.
Device& device_of(const void* handle);

/// Calls `record(capture)` for one call of the program, unless the recording has ended.
template <class F>
void record_call(Device& device, const platform::Caller& caller, const F& record) noexcept {
    device.record(caller, &record, [](const void* erased, Capture& capture) {
        (*static_cast<const F*>(erased))(capture);
    });
}

/// A command by its extension's name, or else by its core name.
template <class F> F either(F of_extension, F of_core) {
    return of_extension != nullptr ? of_extension : of_core;
}

inline bool took_effect(VkResult result) {
    return result >= 0 && result != VK_NOT_READY && result != VK_TIMEOUT &&
           result != VK_EVENT_RESET;
}

struct EntryPoint {
    const char* name;
    std::size_t table_offset;
    PFN_vkVoidFunction ours; ///< null for a harmless command
};

/// Sorted by name.
std::span<const EntryPoint> device_entry_points();

} // namespace barrier::layer
