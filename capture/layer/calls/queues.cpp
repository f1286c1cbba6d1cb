// Queues, semaphores and submissions.
#include "capture/layer/state/capture.h"
#include "capture/layer/state/device.h"
#include "capture/layer/state/settling.h"
#include "platform/stack.h"

namespace barrier::layer {
namespace {

struct BatchSemaphore {
    VkSemaphore handle;
    std::uint64_t value;
    VkPipelineStageFlags2 stages;
};

struct Batch {
    std::vector<BatchSemaphore> waits;
    std::vector<VkCommandBuffer> command_buffers;
    std::vector<BatchSemaphore> signals;
    bool ends_frame = false;
};

Batch read_batch(Capture& capture, const VkSubmitInfo& info) {
    const auto* values = find_in_chain<VkTimelineSemaphoreSubmitInfo>(
        info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    // Without a timeline semaphore among them, the arrays of values may be short or missing.
    const auto has_value = [&](VkSemaphore handle) {
        return values != nullptr && capture.queues.semaphores.get(handle).timeline;
    };
    const auto buffers = items(info.pCommandBuffers, info.commandBufferCount);
    Batch batch{.command_buffers = {buffers.begin(), buffers.end()}};
    for (std::uint32_t i = 0; i < info.waitSemaphoreCount; ++i) {
        VkSemaphore handle = info.pWaitSemaphores[i];
        batch.waits.push_back({handle, has_value(handle) ? values->pWaitSemaphoreValues[i] : 0,
                               info.pWaitDstStageMask[i]});
    }
    for (std::uint32_t i = 0; i < info.signalSemaphoreCount; ++i) {
        VkSemaphore handle = info.pSignalSemaphores[i];
        batch.signals.push_back({handle, has_value(handle) ? values->pSignalSemaphoreValues[i] : 0,
                                 VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT});
    }
    return batch;
}

Batch read_batch(Capture& capture, const VkSubmitInfo2& info) {
    const auto read = [&](const VkSemaphoreSubmitInfo& given) {
        const bool timeline = capture.queues.semaphores.get(given.semaphore).timeline;
        return BatchSemaphore{given.semaphore, timeline ? given.value : 0, given.stageMask};
    };
    Batch batch;
    for (const auto& given : items(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount)) {
        batch.waits.push_back(read(given));
    }
    for (const auto& given : items(info.pCommandBufferInfos, info.commandBufferInfoCount)) {
        batch.command_buffers.push_back(given.commandBuffer);
    }
    for (const auto& given : items(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount)) {
        batch.signals.push_back(read(given));
    }
    return batch;
}

/// Work that was submitted before its signal still sees what the host writes until then.
void record_writes_for_held_work(Capture& capture, CallSiteId site) {
    for (const auto& [id, queue] : capture.queues.states) {
        if (queue.in_flight.empty() || queue.in_flight.front().serial > queue.last_early_wait) {
            continue;
        }
        bool held = false;
        for (const InFlight& work : queue.in_flight) {
            held |= !work.early_waits.empty();
            for (std::size_t i = 0; held && i < work.touches.size(); ++i) {
                capture.host_memory.record_writes(*work.touches[i], site);
            }
        }
    }
}

/// A program may never wait for its work. Before the trace starts, this much of it is remembered.
constexpr std::size_t most_unseen = 4096;

void skim(Capture& capture, const CommandBuffer& recording, const QueueState& queue) {
    Prelude& prelude = *capture.file.prelude();
    for (const auto& piece : recording.pieces) {
        follow_descriptor_upload(capture, *piece);
        for (const Command& command : piece->commands) {
            if (!std::holds_alternative<Draw>(command.op)) {
                prelude.skim(command, queue.family + 1, capture.file.objects());
            }
        }
    }
}

void submit_batch(Capture& capture, QueueState& queue, const Batch& batch, Unsettled& unsettled) {
    Submission submission{.queue = queue.id,
                          .serial = ++queue.submitted,
                          .site = capture.site(),
                          .ends_frame = batch.ends_frame};
    const QueuePoint point{queue.id, submission.serial};
    InFlight work{.serial = submission.serial, .ticket = ++capture.last_ticket};
    for (const BatchSemaphore& wait : batch.waits) {
        const SemaphoreState& semaphore = capture.queues.semaphores.get(wait.handle);
        const bool is_open = !semaphore.timeline || wait.value > semaphore.seen;
        const auto signal = semaphore.signals.find(wait.value);
        const bool is_early = is_open && semaphore.timeline && signal == semaphore.signals.end();
        if (is_open && signal != semaphore.signals.end()) {
            work.after.push_back(signal->second);
        }
        const SemaphoreId id = take_wait(capture, wait.handle, wait.value);
        if (id != SemaphoreId::None) {
            submission.waits.push_back({id, wait.value, known_flags<Stage>(wait.stages)});
        }
        if (is_early) {
            work.early_waits.push_back({wait.handle, wait.value});
            queue.last_early_wait = work.serial;
        }
    }
    for (VkCommandBuffer handle : batch.command_buffers) {
        CommandBuffer& recording = capture.commands.buffers.get(handle);
        submission.ends_frame |= recording.ends_frame;
        if (capture.skims()) {
            skim(capture, recording, queue);
        } else {
            const Submitted& submitted = recording.submit();
            submission.lists.insert(submission.lists.end(), submitted.lists.begin(),
                                    submitted.lists.end());
            capture.host_memory.record_writes(*submitted.touches, submission.site);
            if (capture.host_memory.start(*submitted.touches, work.ticket)) {
                unsettled.emplace_back(submitted.touches, work.ticket);
            }
            work.touches.push_back(submitted.touches);
        }
        if (recording.waits_for_host) {
            queue.last_wait_for_host = work.serial;
        }
        for (const QueryUse& use : recording.queries) {
            capture.commands.query_pools.get(use.pool).writers.at(use.query) = point;
        }
    }
    for (const BatchSemaphore& signal : batch.signals) {
        SemaphoreState& semaphore = take_signal(capture, signal.handle);
        submission.signals.push_back(
            {semaphore.id, signal.value, known_flags<Stage>(signal.stages)});
        semaphore.signals[signal.value] = point;
        if (capture.skims() && semaphore.signals.size() > most_unseen) {
            semaphore.seen = semaphore.signals.extract(semaphore.signals.begin()).key();
        }
    }
    queue.in_flight.push_back(std::move(work));
    if (capture.skims() && queue.in_flight.size() > most_unseen) {
        queue.in_flight.pop_front();
    }
    capture.has_unmarked_work = !submission.ends_frame;
    capture.builder.write(std::move(submission));
    retire_spent_semaphores(capture);
}

bool is_signalled(Capture& capture, const InFlight::TimelineWait& wait) {
    const SemaphoreState* semaphore = capture.queues.semaphores.find(wait.semaphore);
    return semaphore == nullptr || semaphore->seen >= wait.value ||
           semaphore->signals.contains(wait.value) ||
           std::any_of(semaphore->signals.upper_bound(wait.value), semaphore->signals.end(),
                       [](const auto& signal) { return signal.second.queue == QueueId::None; });
}

template <class Info>
Unsettled submit_batches(Capture& capture, VkQueue handle, std::span<const Info> infos,
                         VkFence fence) {
    QueueState& queue = capture.queues.states.at(capture.queues.ids.get(handle));
    record_writes_for_held_work(capture, capture.site());
    Unsettled unsettled;
    for (const Info& info : infos) {
        Batch batch = read_batch(capture, capture.noting_hidden(info));
        batch.ends_frame = ends_frame_by_boundary(capture, info.pNext);
        submit_batch(capture, queue, batch, unsettled);
    }
    if (!unsettled.empty() && work_needs_the_program(capture)) {
        end_watch(capture, unsettled, false);
    }
    if (fence != VK_NULL_HANDLE) {
        capture.queues.fences.add(fence, {.work = {{queue.id, queue.submitted}}});
    }
    capture.unsupported_since_submit.clear();
    capture.recent_lists.retire_oldest();
    capture.builder.evict();
    capture.builder.flush();
    return unsettled;
}

template <class Info, class Forward>
VkResult submit(Device& device, const platform::Caller& caller, Forward forward, VkQueue queue,
                std::uint32_t count, const Info* infos, VkFence fence) {
    std::unique_lock turn(device.submit_mutex);
    start_if_due(device);
    const auto queues = device.use_queues();
    Unsettled unsettled;
    record_call(device, caller, [&](Capture& capture) {
        unsettled = submit_batches(capture, queue, items(infos, count), fence);
    });
    if (unsettled.empty()) {
        turn.unlock();
    }
    const VkResult result = forward(queue, count, infos, fence);
    if (!unsettled.empty()) {
        const bool has_run = result == VK_SUCCESS && run_to_the_end(device, queue);
        record_call(device, caller,
                    [&](Capture& capture) { end_watch(capture, unsettled, has_run); });
    }
    return device.returned(result);
}

} // namespace

bool work_needs_the_program(Capture& capture) {
    for (const auto& [id, queue] : capture.queues.states) {
        for (const InFlight& work : queue.in_flight) {
            if (work.serial <= queue.last_wait_for_host ||
                !std::all_of(work.early_waits.begin(), work.early_waits.end(),
                             [&](const auto& wait) { return is_signalled(capture, wait); })) {
                return true;
            }
            if (work.serial >= queue.last_early_wait) {
                break;
            }
        }
    }
    return false;
}

bool ends_frame_by_boundary([[maybe_unused]] Capture& capture, [[maybe_unused]] const void* chain) {
#ifdef VK_VERSION_1_4
    const auto* boundary =
        find_in_chain<VkFrameBoundaryEXT>(chain, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT);
    if (boundary != nullptr && (boundary->flags & VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT) != 0 &&
        capture.settings.frame_end.kind == FrameEnd::Automatic) {
        return capture.has_frame_boundaries = true;
    }
#endif
    return false;
}

void mark_end_of_frame(Capture& capture, VkQueue queue) {
    if (capture.has_unmarked_work) {
        Unsettled none;
        submit_batch(capture, capture.queues.states.at(capture.queues.ids.get(queue)),
                     {.ends_frame = true}, none);
    }
}

void get_device_queue(Capture& capture, std::uint32_t family, std::uint32_t /*index*/,
                      VkQueue* handle) {
    if (*handle == VK_NULL_HANDLE || capture.queues.ids.find(*handle) != nullptr) {
        return;
    }
    const VkQueueFlags flags = capture.families.at(family).queueFlags;
    Queue queue{.kind = QueueKind::Transfer, .family = family + 1};
    if ((flags & VK_QUEUE_GRAPHICS_BIT) != 0) {
        queue.kind = QueueKind::Graphics;
    } else if ((flags & VK_QUEUE_COMPUTE_BIT) != 0) {
        queue.kind = QueueKind::Compute;
    }
    const QueueId id = capture.queues.ids.add(*handle, capture.builder.define(queue));
    capture.queues.states[id] = {.id = id, .family = family};
}

void get_device_queue2(Capture& capture, const VkDeviceQueueInfo2* info, VkQueue* handle) {
    get_device_queue(capture, info->queueFamilyIndex, info->queueIndex, handle);
}

VKAPI_ATTR VkResult VKAPI_CALL queue_submit(VkQueue queue, std::uint32_t count,
                                            const VkSubmitInfo* infos, VkFence fence) {
    Device& device = device_of(queue);
    return submit(device, BARRIER_CALLER(), device.next.QueueSubmit, queue, count, infos, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL queue_submit2(VkQueue queue, std::uint32_t count,
                                             const VkSubmitInfo2* infos, VkFence fence) {
    Device& device = device_of(queue);
    return submit(device, BARRIER_CALLER(),
                  either(device.next.QueueSubmit2KHR, device.next.QueueSubmit2), queue, count,
                  infos, fence);
}

void record_writes_in_flight(Capture& capture) {
    for (const auto& [id, queue] : capture.queues.states) {
        for (const InFlight& work : queue.in_flight) {
            for (const auto& touches : work.touches) {
                capture.host_memory.record_writes(*touches, capture.site());
            }
        }
    }
}

void signal_semaphore(Capture& capture, const VkSemaphoreSignalInfo* info) {
    record_writes_in_flight(capture);
    SemaphoreState& semaphore = capture.queues.semaphores.get(info->semaphore);
    semaphore.signals[info->value] = {};
    capture.builder.write(HostSignal{semaphore.id, info->value, capture.site()});
    capture.builder.flush();
}

} // namespace barrier::layer
