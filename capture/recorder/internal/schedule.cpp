#include "capture/recorder/internal/schedule.h"

#include <algorithm>

#include "capture/recorder/internal/lowering.h"

namespace barrier::recording {
namespace {

void require_fences(Device& device, const std::vector<Fence>& fences) {
    for (const Fence& fence : fences) {
        if (fence.value != 0 && fence.value > device.queue(fence.queue).given_serial) {
            misuse("fence value {} has not been submitted on its queue", fence.value);
        }
    }
}

/// What is left of a pass when its loads and stores are taken away.
std::vector<ImageViewId> targets_of(const BeginPass& pass) {
    std::vector<ImageViewId> views{pass.depth.view, pass.stencil.view};
    for (const Attachment& color : pass.colors) {
        views.push_back(color.view);
    }
    return views;
}

void require_submittable(const std::vector<std::shared_ptr<const Encoder>>& buffers) {
    const BeginPass* suspended = nullptr;
    for (const std::shared_ptr<const Encoder>& buffer : buffers) {
        buffer->require_submittable();
        const Recording& recording = buffer->recording();
        if (buffer->inherits_pass()) {
            misuse("a command buffer that inherits a pass can only be executed by another");
        }
        if ((suspended != nullptr) != recording.resumes.has_value() ||
            (suspended != nullptr && targets_of(*suspended) != targets_of(*recording.resumes))) {
            misuse("a command buffer doesn't resume the pass that the one before it suspends");
        }
        suspended = recording.suspends ? &*recording.suspends : nullptr;
    }
    if (suspended != nullptr) {
        misuse("the submission ends with a suspended pass");
    }
}

} // namespace

std::uint64_t Schedule::next_serial(QueueId queue) {
    Device::QueueState& state = device_.queue(queue);
    return state.given_serial = device_.next_serial();
}

Fence Schedule::submit(QueueId queue, std::vector<std::shared_ptr<const Encoder>> buffers,
                       std::vector<Fence> waits, const Site& site) {
    // Every check comes first, since lowering changes the state of the resources.
    require_submittable(buffers);
    require_fences(device_, waits);
    const std::uint64_t serial = next_serial(queue);
    give(queue, {Batch{serial, std::move(buffers), std::move(waits)}, site});
    return {queue, serial};
}

void Schedule::present(QueueId queue, ImageId image, const Site& site) {
    validate(Record(Present{.queue = queue, .image = image}), device_.objects());
    give(queue, {Batch{.serial = next_serial(queue), .shown = image}, site});
}

void Schedule::require_timeline(SemaphoreId timeline) const {
    if (!timelines_.contains(timeline)) {
        misuse("semaphore {} is no timeline of this Recorder", raw(timeline));
    }
}

void Schedule::wait(QueueId queue, SemaphoreId timeline, std::uint64_t value, const Site& site) {
    require_timeline(timeline);
    give(device_.queue(queue).id, {TimelineOp{timeline, value, false}, site});
}

void Schedule::signal(QueueId queue, SemaphoreId timeline, std::uint64_t value, const Site& site) {
    require_timeline(timeline);
    if (queue == QueueId::None) {
        set_value(timeline, value, {});
        advance();
    } else {
        give(device_.queue(queue).id,
             {TimelineOp{timeline, value, true, device_.next_serial()}, site});
    }
}

std::optional<Fence> Schedule::signal_of(SemaphoreId timeline, std::uint64_t value) const {
    require_timeline(timeline);
    const std::map<std::uint64_t, Fence>& signals = timelines_.at(timeline);
    const auto found = signals.lower_bound(value);
    return found != signals.end() ? std::optional(found->second) : std::nullopt;
}

void Schedule::set_value(SemaphoreId timeline, std::uint64_t value, Fence by) {
    std::map<std::uint64_t, Fence>& signals = timelines_.at(timeline);
    if (value < signals.rbegin()->first) {
        signals.clear();
    }
    signals.emplace(value, by);
    // A wait for an older value may as well be for one that the host knows to have come.
    while (signals.size() > 1 && has_finished(std::next(signals.begin())->second)) {
        signals.erase(signals.begin());
    }
}

void Schedule::give(QueueId queue, Given given) {
    lanes_[queue].given.push_back(std::move(given));
    advance();
}

bool Schedule::is_ready(const Given& given) const {
    if (const auto* op = std::get_if<TimelineOp>(&given.what)) {
        return op->is_signal || signal_of(op->timeline, op->value).has_value();
    }
    return std::ranges::all_of(std::get<Batch>(given.what).waits, [&](const Fence& fence) {
        return fence.value == 0 || fence.value <= device_.queue(fence.queue).last_serial;
    });
}

void Schedule::advance() {
    for (bool moves = true; std::exchange(moves, false);) {
        for (auto& entry : lanes_) {
            for (std::deque<Given>& given = entry.second.given;
                 !given.empty() && is_ready(given.front()); moves = true) {
                Given next = std::move(given.front());
                given.pop_front();
                std::visit([&](auto& what) { run(entry.first, std::move(what), next.site); },
                           next.what);
            }
        }
    }
}

void Schedule::run(QueueId queue, const TimelineOp& op, const Site& site) {
    Lane& lane = lanes_[queue];
    if (!op.is_signal) {
        if (const Fence signal = *signal_of(op.timeline, op.value); signal.value != 0) {
            lane.waits.push_back(signal);
        }
        return;
    }
    Device::QueueState& state = device_.queue(queue);
    if (!lane.waits.empty()) {
        state.given_serial = std::max(state.given_serial, op.serial);
        run(queue, Batch{op.serial}, site);
    }
    set_value(op.timeline, op.value, {queue, state.last_serial});
}

void Schedule::run(QueueId queue, Batch batch, const Site& site) {
    Lane& lane = lanes_[queue];
    // It may have been held back while its resources were destroyed.
    if (batch.serial != device_.last_serial()) {
        require_submittable(batch.buffers);
    }
    Resource* shown = batch.shown != ImageId::None ? device_.get(batch.shown).get() : nullptr;
    batch.waits.insert(batch.waits.end(), lane.waits.begin(), lane.waits.end());
    lane.waits.clear();
    for (const Fence& fence : batch.waits) {
        lane.waited.emplace(batch.serial, fence);
    }
    Lowering lowering(device_, device_.queue(queue), batch.serial, site);
    for (const std::shared_ptr<const Encoder>& buffer : batch.buffers) {
        lowering.add(buffer->recording());
    }
    // A signal covers all earlier work of its queue, so it can come in a submission of its own.
    const SemaphoreId drawn =
        shown != nullptr ? lowering.prepare_present(*shown) : SemaphoreId::None;
    lowering.submit(batch.waits);
    if (shown != nullptr) {
        device_.builder().write(Present{queue, batch.shown, {drawn}, device_.id_of(site)});
        device_.retire(object_id(drawn));
        device_.builder().flush();
    }
}

void Schedule::wait_on_host(const std::vector<Fence>& fences, const Site& site) {
    require_fences(device_, fences);
    HostWait wait{.site = device_.id_of(site)};
    for (const Fence& fence : fences) {
        if (fence.value != 0 && fence.value > device_.queue(fence.queue).last_serial) {
            misuse("the wait would never end: the work waits for a signal that nothing has given");
        }
        if (fence.value != 0) {
            wait.work.push_back({fence.queue, fence.value});
        }
    }
    std::ranges::for_each(fences, [&](Fence fence) { mark_finished(fence); });
    if (!wait.work.empty()) {
        device_.builder().write(wait);
    }
}

void Schedule::mark_finished(Fence fence) {
    for (std::vector<Fence> open{fence}; !open.empty();) {
        fence = open.back();
        open.pop_back();
        if (has_finished(fence)) {
            continue;
        }
        Lane& lane = lanes_[fence.queue];
        lane.finished = fence.value;
        for (auto first = lane.waited.begin();
             first != lane.waited.end() && first->first <= fence.value;
             first = lane.waited.erase(first)) {
            open.push_back(first->second);
        }
    }
}

bool Schedule::has_finished(Fence fence) const {
    const auto lane = lanes_.find(fence.queue);
    return fence.value <= (lane != lanes_.end() ? lane->second.finished : 0);
}

bool Schedule::holds_work_back() const {
    return std::ranges::any_of(lanes_, [](const auto& entry) {
        return std::ranges::any_of(entry.second.given, [](const Given& given) {
            return std::holds_alternative<Batch>(given.what);
        });
    });
}

void Schedule::give_up() {
    const bool is_stuck = holds_work_back();
    lanes_.clear();
    if (is_stuck) {
        device_.builder().write(Unsupported{"work that waits for a signal which never came"});
    }
}

} // namespace barrier::recording
