// Transform feedback.
#include "capture/layer/calls/graphics_state.h"
#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

std::vector<BufferRange> read_counters(Capture& capture, std::uint32_t first, std::uint32_t count,
                                       const VkBuffer* buffers, const VkDeviceSize* offsets) {
    std::vector<BufferRange> counters;
    for (std::uint32_t i = 0; buffers != nullptr && i < count; ++i) {
        if (buffers[i] != VK_NULL_HANDLE) {
            grown_to(counters, first + i) = bound_range(
                capture, buffers[i], offsets != nullptr ? offsets[i] : 0, sizeof(std::uint32_t));
        }
    }
    return counters;
}

} // namespace

void cmd_bind_transform_feedback_buffers(CommandBuffer& recording, std::uint32_t first,
                                         std::uint32_t count, const VkBuffer* buffers,
                                         const VkDeviceSize* offsets, const VkDeviceSize* sizes) {
    for (std::uint32_t i = 0; i < count; ++i) {
        grown_to(recording.feedback_targets, first + i) =
            bound_range(*recording.capture, buffers[i], offsets[i],
                        sizes != nullptr ? sizes[i] : VK_WHOLE_SIZE);
    }
}

void cmd_begin_transform_feedback(CommandBuffer& recording, std::uint32_t first,
                                  std::uint32_t count, const VkBuffer* buffers,
                                  const VkDeviceSize* offsets) {
    BeginFeedback begin{recording.feedback_targets,
                        read_counters(*recording.capture, first, count, buffers, offsets)};
    // The pipeline can't change from here on, so a target that it doesn't write is only left over.
    const auto& pipeline = recording.graphics.pipeline;
    for (std::size_t binding = 0; pipeline && binding < begin.targets.size(); ++binding) {
        if (binding < 32 && (pipeline->feedback_targets >> binding & 1U) == 0) {
            begin.targets[binding] = {};
        }
    }
    recording.add(std::move(begin));
}

void cmd_end_transform_feedback(CommandBuffer& recording, std::uint32_t first, std::uint32_t count,
                                const VkBuffer* buffers, const VkDeviceSize* offsets) {
    recording.add(EndFeedback{read_counters(*recording.capture, first, count, buffers, offsets)});
}

void cmd_draw_indirect_byte_count(CommandBuffer& recording, std::uint32_t instances,
                                  std::uint32_t first_instance, VkBuffer counter,
                                  VkDeviceSize offset, std::uint32_t skipped_bytes,
                                  std::uint32_t vertex_bytes) {
    add_draw(recording,
             {.instances = instances,
              .first_instance = first_instance,
              .indirect = {.buffer = recording.capture->resources.buffers.get(counter).id,
                           .offset = offset,
                           .vertex_bytes = std::max(vertex_bytes, 1U),
                           .skipped_bytes = skipped_bytes}});
}

void cmd_set_rasterization_stream(CommandBuffer& recording, std::uint32_t stream) {
    recording.change_state().render.rasterized_stream = stream;
}

} // namespace barrier::layer
