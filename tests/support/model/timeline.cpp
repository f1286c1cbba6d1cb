#include "tests/support/model/timeline.h"

#include <map>

#include "format/formats.h"
#include "format/io/trace_reader.h"

namespace barrier::model {
namespace {

class TimelineReader {
public:
    explicit TimelineReader(const std::vector<Record>& records)
        : trace_(records), finder_(trace_.objects()) {
        while (const Record* record = trace_.next()) {
            std::visit([&](const auto& value) { add(value); }, *record);
        }
    }

    Timeline timeline;

private:
    template <class Other> void add(const Other& /*no part of the model*/) {}

    void add(const Buffer& buffer) { timeline.resources[object_id(buffer.id)] = {buffer.name}; }

    void add(const Image& image) {
        timeline.resources[object_id(image.id)] = {image.name, image.initial_layout};
    }

    void add(const HostWrite& write) {
        for (const ByteRange& bytes : write.ranges) {
            add_host_write({.buffer = write.buffer, .bytes = bytes}, write.site);
        }
    }

    void add(const HostImageWrite& write) {
        add_host_write({.image = write.image, .range = to_range(write.layers)}, write.site);
    }

    void add_host_write(sync::Use use, CallSiteId site) {
        use.writes = use.overwrites = true;
        timeline.touches.push_back({Touch::By::Host, now(QueueId::None), {}, site, use});
    }

    void add(const Acquire& acquire) {
        signals_[{acquire.semaphore, 0}] = add_signal(QueueId::None, Stage::None);
    }

    void add(const HostWait& wait) {
        std::vector<std::size_t> seen;
        for (const QueuePoint& point : wait.work) {
            seen.push_back(fences_.at({point.queue, point.serial}));
        }
        for (const SemaphoreOp& op : wait.semaphores) {
            seen.push_back(signal_for(op));
        }
        host_waits_.push_back(add_wait(QueueId::None, Stage::AllCommands, seen));
    }

    void add(const Submission& submission) {
        const QueueId queue = submission.queue;
        const bool isolated = trace_.info().contract == Contract::Isolated;
        // What the host has seen finish comes before all that it submits afterwards.
        add_wait(queue, Stage::AllCommands, host_waits_);
        if (isolated) {
            add_wait(queue, Stage::AllCommands, {add_signal(queue, Stage::AllCommands)});
        }
        for (const SemaphoreOp& wait : submission.waits) {
            add_wait(queue, isolated ? Stage::AllCommands : wait.stages, {signal_for(wait)});
        }
        sync::Place place{submission.serial, 0};
        for_each_command(trace_.objects(), submission, [&](const Command& command) {
            add_command(command, now(queue), place);
            ++place.command;
        });
        // A signal also follows those of its queue's earlier submissions.
        const std::vector<std::size_t> earlier_signals = queue_signals_[queue];
        for (const SemaphoreOp& signal : submission.signals) {
            const std::size_t link =
                add_signal(queue, isolated ? Stage::AllCommands : signal.stages);
            timeline.links[link].after = earlier_signals;
            signals_[{signal.semaphore, signal.value}] = link;
            queue_signals_[queue].push_back(link);
        }
        fences_[{queue, submission.serial}] = add_signal(queue, Stage::AllCommands);
    }

    void add_command(const Command& command, Moment moment, sync::Place place) {
        const Touch here{.moment = moment, .place = place, .site = command.site};
        if (const auto* barrier = std::get_if<Barrier>(&command.op)) {
            add_barrier(*barrier, moment, here);
        } else if (const auto* set = std::get_if<SetEvent>(&command.op)) {
            events_[set->event] = moment;
        } else if (const auto* wait = std::get_if<WaitEvent>(&command.op)) {
            add_barrier(wait->barrier, events_.at(wait->events.front()), here);
        } else if (std::holds_alternative<BeginPass>(command.op)) {
            pass_ = moment.time;
        }
        for (const sync::Use& use : finder_.uses(command)) {
            Touch& touch = timeline.touches.emplace_back(here);
            touch.use = use;
            touch.pass = use.role == sync::Role::Command ? 0 : pass_;
        }
    }

    void add_barrier(const Barrier& barrier, Moment first, const Touch& here) {
        for (const Dependency& masks : barrier.dependencies) {
            if (masks.image != ImageId::None && masks.old_layout != masks.new_layout) {
                Touch& touch = timeline.touches.emplace_back(here);
                touch.by = Touch::By::Transition;
                touch.use = {.image = masks.image,
                             .range = masks.range,
                             .layout = masks.new_layout,
                             .writes = true,
                             .discards = masks.old_layout == Layout::Undefined || masks.discard};
                touch.link = timeline.links.size();
                touch.old_layout = masks.old_layout;
            }
            timeline.links.push_back({first, here.moment, masks});
        }
    }

    std::size_t add_signal(QueueId queue, Stage stages) {
        const Moment moment = now(queue);
        timeline.links.push_back({moment, moment, {.src_stages = stages}, true, false});
        return timeline.links.size() - 1;
    }

    std::size_t add_wait(QueueId queue, Stage stages, const std::vector<std::size_t>& after) {
        const Moment moment = now(queue);
        timeline.links.push_back({moment, moment, {.dst_stages = stages}, false, true, after});
        return timeline.links.size() - 1;
    }

    /// The first signal that reaches the value. A binary semaphore keeps only its latest.
    [[nodiscard]] std::size_t signal_for(const SemaphoreOp& wait) const {
        return signals_.lower_bound({wait.semaphore, wait.value})->second;
    }

    Moment now(QueueId queue) { return {queue, ++time_}; }

    TraceReader trace_;
    sync::UseFinder finder_;
    std::uint64_t time_ = 0;
    std::uint64_t pass_ = 0;
    std::map<std::pair<QueueId, std::uint64_t>, std::size_t> fences_;
    std::map<std::pair<SemaphoreId, std::uint64_t>, std::size_t> signals_;
    std::map<QueueId, std::vector<std::size_t>> queue_signals_;
    std::map<EventId, Moment> events_;
    std::vector<std::size_t> host_waits_;
};

} // namespace

Timeline read_timeline(const std::vector<Record>& records) {
    return TimelineReader(records).timeline;
}

} // namespace barrier::model
