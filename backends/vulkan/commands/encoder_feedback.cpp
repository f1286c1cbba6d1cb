#include <utility>

#include <fmt/core.h>

#include "backends/vulkan/commands/encoder.h"

namespace barrier::backends::vulkan {

void Encoder::with_counters(PFN_vkCmdBeginTransformFeedbackEXT command,
                            const std::vector<BufferRange>& counters) {
    if (counters.size() > state_.device.feedback.maxTransformFeedbackBuffers) {
        state_.device.lacks(fmt::format("{} counters of transform feedback", counters.size()));
    }
    std::vector<VkBuffer> buffers;
    std::vector<VkDeviceSize> offsets;
    for (const BufferRange& counter : counters) {
        buffers.push_back(counter.buffer != BufferId::None ? buffer(counter.buffer) : VkBuffer{});
        offsets.push_back(counter.offset);
    }
    command(commands_, 0, count_of(buffers), buffers.data(), offsets.data());
}

void Encoder::add(const BeginFeedback& begin) {
    add(EndFeedback{});
    state_.device.require("transformFeedback");
    if (begin.targets.size() > state_.device.feedback.maxTransformFeedbackBuffers) {
        state_.device.lacks(fmt::format("{} targets of transform feedback", begin.targets.size()));
    }
    for (std::uint32_t binding = 0; binding < begin.targets.size(); ++binding) {
        if (const BufferRange& target = begin.targets[binding]; target.buffer != BufferId::None) {
            VkBuffer handle = buffer(target.buffer);
            vkCmdBindTransformFeedbackBuffersEXT(commands_, binding, 1, &handle, &target.offset,
                                                 &target.size);
        }
    }
    due_feedback_ = &begin;
}

void Encoder::start_feedback() {
    if (const BeginFeedback* begin = std::exchange(due_feedback_, nullptr)) {
        with_counters(vkCmdBeginTransformFeedbackEXT, begin->counters);
        in_feedback_ = true;
    }
}

void Encoder::add(const EndFeedback& end) {
    start_feedback();
    if (std::exchange(in_feedback_, false)) {
        with_counters(vkCmdEndTransformFeedbackEXT, end.counters);
    }
}

void Encoder::draw_from_feedback(const Draw& draw) {
    if (state_.device.feedback.transformFeedbackDraw == VK_FALSE) {
        state_.device.lacks("draws from transform feedback");
    }
    const Indirect& counter = draw.indirect;
    vkCmdDrawIndirectByteCountEXT(commands_, draw.instances, draw.first_instance,
                                  buffer(counter.buffer), counter.offset, counter.skipped_bytes,
                                  counter.vertex_bytes);
}

std::uint32_t Encoder::stream(std::uint32_t index) const {
    if (index >= state_.device.feedback.maxTransformFeedbackStreams) {
        state_.device.lacks(fmt::format("vertex stream {}", index));
    }
    return index;
}

void Encoder::begin_condition(const Condition& condition) {
    state_.device.require("conditionalRendering");
    const VkConditionalRenderingBeginInfoEXT info{
        VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr, buffer(condition.buffer),
        condition.offset,
        condition.inverted ? VkFlags{VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT} : 0U};
    vkCmdBeginConditionalRenderingEXT(commands_, &info);
}

} // namespace barrier::backends::vulkan
