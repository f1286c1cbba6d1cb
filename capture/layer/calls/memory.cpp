// Device memory, and its mappings.
#include "capture/layer/state/capture.h"
#include "capture/layer/state/device.h"
#include "capture/layer/state/settling.h"
#include "platform/stack.h"

namespace barrier::layer {
namespace {

Span memory_span(VkDeviceSize offset, VkDeviceSize size) {
    return {offset, size == VK_WHOLE_SIZE ? all_bytes.end : offset + size};
}

std::function<void(Span)> invalidator(const Device& device, VkDeviceMemory memory,
                                      std::uint64_t size) {
    return [&device, memory, size](Span span) {
        const std::uint64_t atom = device.atom_size;
        const std::uint64_t begin = span.begin / atom * atom;
        const std::uint64_t end = std::min(size, (span.end + atom - 1) / atom * atom);
        const VkMappedMemoryRange range{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory,
                                        begin, end - begin};
        device.next.InvalidateMappedMemoryRanges(device.handle, 1, &range);
    };
}

void* kept_mapping(Device& device, VkDeviceMemory memory) {
    const std::lock_guard lock(device.mutex);
    const auto found = device.mappings.find(memory);
    return found != device.mappings.end() ? found->second : nullptr;
}

// A program may write, unmap and submit much later. Keeping its memory mapped lets us compare only
// what that submission reads, instead of all that was mapped at each unmap.
VkResult map_whole(Device& device, const platform::Caller& caller, VkDeviceMemory memory,
                   VkDeviceSize offset, VkDeviceSize size, VkMemoryMapFlags flags, void** data) {
    void* base = kept_mapping(device, memory);
    if (base == nullptr) {
        const VkResult result =
            device.next.MapMemory(device.handle, memory, 0, VK_WHOLE_SIZE, flags, &base);
        if (result != VK_SUCCESS) {
            return result;
        }
        const std::lock_guard lock(device.mutex);
        device.mappings[memory] = base;
    }
    *data = static_cast<char*>(base) + offset;
    HeapId in_use{};
    record_call(device, caller, [&](Capture& capture) {
        const HeapId heap = capture.resources.heaps.get(memory).id;
        capture.host_memory.map(heap, base, memory_span(offset, size), capture.site());
        in_use = capture.host_memory.has_unsettled_mapping(heap) ? heap : HeapId::None;
    });
    if (in_use != HeapId::None) {
        settle_mapping(device, in_use);
    }
    return VK_SUCCESS;
}

/// Records an unmap. False if the memory was mapped in a way that the layer doesn't follow.
bool keeps_mapped(Device& device, const platform::Caller& caller, VkDeviceMemory memory) {
    record_call(device, caller, [&](Capture& capture) {
        capture.host_memory.unmap(capture.resources.heaps.get(memory).id, capture.site());
    });
    return kept_mapping(device, memory) != nullptr;
}

} // namespace

void allocate_memory(Capture& capture, const VkMemoryAllocateInfo* info, VkDeviceMemory* handle) {
    Heap& heap = capture.resources.heaps.add(*handle, {.size = info->allocationSize});
    heap.id = capture.builder.define(heap);
    const auto* file = find_in_chain<VkImportMemoryFdInfoKHR>(
        info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    if (file != nullptr && file->handleType != 0) {
        capture.unsupported("vkAllocateMemory with VkImportMemoryFdInfoKHR");
    }
    const auto* host = find_in_chain<VkImportMemoryHostPointerInfoEXT>(
        info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    const VkMemoryPropertyFlags flags =
        capture.device.memory_properties.memoryTypes[info->memoryTypeIndex].propertyFlags;
    if (host != nullptr && host->handleType != 0) {
        capture.host_memory.import_heap(heap.id, heap.size, host->pHostPointer);
    } else if ((flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0) {
        capture.host_memory.add_heap(heap.id, heap.size, {});
    } else if ((flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0) {
        capture.host_memory.add_heap(heap.id, heap.size,
                                     invalidator(capture.device, *handle, heap.size));
    }
}

VKAPI_ATTR void VKAPI_CALL free_memory(VkDevice handle, VkDeviceMemory memory,
                                       const VkAllocationCallbacks* allocator) {
    Device& device = device_of(handle);
    record_call(device, BARRIER_CALLER(), [&](Capture& capture) {
        if (const Heap* heap = capture.resources.heaps.find(memory)) {
            capture.host_memory.remove_heap(heap->id);
            capture.retire(heap->id);
            capture.resources.heaps.erase(memory);
        }
    });
    {
        const std::lock_guard lock(device.mutex);
        device.mappings.erase(memory);
    }
    device.next.FreeMemory(handle, memory, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL map_memory(VkDevice handle, VkDeviceMemory memory,
                                          VkDeviceSize offset, VkDeviceSize size,
                                          VkMemoryMapFlags flags, void** data) {
    return map_whole(device_of(handle), BARRIER_CALLER(), memory, offset, size, flags, data);
}

VKAPI_ATTR void VKAPI_CALL unmap_memory(VkDevice handle, VkDeviceMemory memory) {
    Device& device = device_of(handle);
    if (!keeps_mapped(device, BARRIER_CALLER(), memory)) {
        device.next.UnmapMemory(handle, memory);
    }
}

#ifdef VK_VERSION_1_4
VKAPI_ATTR VkResult VKAPI_CALL map_memory2(VkDevice handle, const VkMemoryMapInfo* info,
                                           void** data) {
    Device& device = device_of(handle);
    if (info->flags == 0) {
        return map_whole(device, BARRIER_CALLER(), info->memory, info->offset, info->size, 0, data);
    }
    record_call(device, {},
                [](Capture& capture) { capture.unsupported("vkMapMemory2 with flags"); });
    return either(device.next.MapMemory2KHR, device.next.MapMemory2)(handle, info, data);
}

VKAPI_ATTR VkResult VKAPI_CALL unmap_memory2(VkDevice handle, const VkMemoryUnmapInfo* info) {
    Device& device = device_of(handle);
    return keeps_mapped(device, BARRIER_CALLER(), info->memory)
               ? VK_SUCCESS
               : either(device.next.UnmapMemory2KHR, device.next.UnmapMemory2)(handle, info);
}
#endif

void invalidate_mapped_memory_ranges(Capture& capture, std::uint32_t count,
                                     const VkMappedMemoryRange* ranges) {
    for (const VkMappedMemoryRange& range : items(ranges, count)) {
        capture.host_memory.announce_read(capture.resources.heaps.get(range.memory).id,
                                          memory_span(range.offset, range.size), capture.site());
    }
}

void flush_mapped_memory_ranges(Capture& capture, std::uint32_t count,
                                const VkMappedMemoryRange* ranges) {
    for (const VkMappedMemoryRange& range : items(ranges, count)) {
        capture.host_memory.flush(capture.resources.heaps.get(range.memory).id,
                                  memory_span(range.offset, range.size), capture.site());
    }
}

} // namespace barrier::layer
