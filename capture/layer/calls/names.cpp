// Debug names and labels, from both extensions that give them.
#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

template <class Handle, class T> T* find_named(Handles<Handle, T>& handles, std::uint64_t handle) {
    return handles.find(reinterpret_cast<Handle>(handle));
}

template <class Label> void add_label(CommandBuffer& recording, const char* text) {
    Label label{text_or_empty(text)};
    recording.ends_frame |= recording.capture->settings.frame_end.is_label(label.name);
    recording.add(std::move(label));
}

void name_object(Capture& capture, VkObjectType type, std::uint64_t handle,
                 const std::string& name) {
    const auto rename = [&](auto id) {
        if (capture.is_alive(id)) {
            capture.builder.write(Rename{object_id(id), name});
        }
    };
    // An object that isn't defined yet takes the name into its definition.
    const auto rename_object = [&](auto* object) {
        if (object != nullptr && std::exchange(object->name, name) != name) {
            rename(object->id);
        }
    };
    switch (type) {
    case VK_OBJECT_TYPE_BUFFER: rename_object(find_named(capture.resources.buffers, handle)); break;
    case VK_OBJECT_TYPE_IMAGE: rename_object(find_named(capture.resources.images, handle)); break;
    case VK_OBJECT_TYPE_DEVICE_MEMORY:
        rename_object(find_named(capture.resources.heaps, handle));
        break;
    case VK_OBJECT_TYPE_PIPELINE:
        if (const auto* state = find_named(capture.pipelines.states, handle)) {
            rename_object(&(*state)->pipeline);
        }
        break;
    case VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR:
        if (auto* state = find_named(capture.resources.structures, handle)) {
            rename_object(&state->structure);
        }
        break;
    case VK_OBJECT_TYPE_QUERY_POOL:
        if (auto* state = find_named(capture.commands.query_pools, handle)) {
            rename_object(&state->pool);
        }
        break;
    case VK_OBJECT_TYPE_SHADER_MODULE:
        if (const auto* shader = find_named(capture.pipelines.shaders, handle)) {
            (*shader)->value.name = name;
        }
        break;
    case VK_OBJECT_TYPE_COMMAND_BUFFER:
        if (CommandBuffer* recording = find_named(capture.commands.buffers, handle)) {
            recording->name = name;
        }
        break;
    case VK_OBJECT_TYPE_SEMAPHORE:
        if (const SemaphoreState* state = find_named(capture.queues.semaphores, handle)) {
            rename(state->id);
        }
        break;
    case VK_OBJECT_TYPE_EVENT:
        if (const EventId* id = find_named(capture.commands.events, handle)) {
            rename(*id);
        }
        break;
    case VK_OBJECT_TYPE_QUEUE:
        if (const QueueId* id = find_named(capture.queues.ids, handle)) {
            rename(*id);
        }
        break;
    default: break;
    }
}

} // namespace

void set_debug_utils_object_name(Capture& capture, const VkDebugUtilsObjectNameInfoEXT* info) {
    name_object(capture, info->objectType, info->objectHandle, text_or_empty(info->pObjectName));
}

void debug_marker_set_object_name(Capture& capture, const VkDebugMarkerObjectNameInfoEXT* info) {
    // The two enums agree on all the types of Vulkan 1.0.
    name_object(capture, static_cast<VkObjectType>(info->objectType), info->object,
                text_or_empty(info->pObjectName));
}

void cmd_begin_debug_utils_label(CommandBuffer& recording, const VkDebugUtilsLabelEXT* label) {
    add_label<BeginLabel>(recording, label->pLabelName);
}

void cmd_insert_debug_utils_label(CommandBuffer& recording, const VkDebugUtilsLabelEXT* label) {
    add_label<InsertLabel>(recording, label->pLabelName);
}

void cmd_end_debug_utils_label(CommandBuffer& recording) { recording.add(EndLabel{}); }

void cmd_debug_marker_begin(CommandBuffer& recording, const VkDebugMarkerMarkerInfoEXT* marker) {
    add_label<BeginLabel>(recording, marker->pMarkerName);
}

void cmd_debug_marker_insert(CommandBuffer& recording, const VkDebugMarkerMarkerInfoEXT* marker) {
    add_label<InsertLabel>(recording, marker->pMarkerName);
}

void cmd_debug_marker_end(CommandBuffer& recording) { recording.add(EndLabel{}); }

void queue_insert_debug_utils_label(Capture& capture, VkQueue queue,
                                    const VkDebugUtilsLabelEXT* label) {
    if (capture.settings.frame_end.is_label(text_or_empty(label->pLabelName))) {
        mark_end_of_frame(capture, queue);
    }
}

void queue_begin_debug_utils_label(Capture& capture, VkQueue queue,
                                   const VkDebugUtilsLabelEXT* label) {
    queue_insert_debug_utils_label(capture, queue, label);
}

} // namespace barrier::layer
