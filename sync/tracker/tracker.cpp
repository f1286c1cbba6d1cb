// The tracker's part for submissions and for telling commands apart.
#include "sync/tracker/tracker.h"

#include <fmt/core.h>

#include "format/error.h"
#include "format/limits.h"

namespace barrier::sync {

Tracker::Tracker(const Objects& objects, Contract contract, TrackerListener& listener)
    : objects_(objects), contract_(contract), listener_(listener), memory_(objects),
      queue_order_(objects), events_(queue_order_.host(), listener) {}

void Tracker::tick() {
    if (++now_ >= 0x7ffffff0) {
        throw BadInput("the trace has more than 2 billion commands and host events");
    }
    last_change_ = now_;
}

void Tracker::guarantee_everything(Clock clock, Stage stages, Doubt doubt) {
    const StageSet after = destination_stages(stages) & device_stages;
    const StageSet named = named_stages(stages) & device_stages;
    // TopOfPipe holds back every stage, and names no access.
    const StageSet reached = destination_stages(stages & ~Stage::TopOfPipe) & device_stages;
    if (reached != named) {
        guarantees().add(
            {now_, 0, after, all_pairs(reached), stages, 0, clock, std::max(doubt, Doubt::Layer)});
    }
    guarantees().add({now_, after, after, all_pairs(named), stages, 0, std::move(clock), doubt});
}

Clock Tracker::finished_work(StageSet stages) {
    Clock clock = queue_order_.host();
    guarantees().chain_into(clock, stages);
    for (const Clock::Part part : {Clock::Done, Clock::Chained, Clock::Available}) {
        clock.stamp(queue_, part, stages, now_ + 1);
    }
    return clock;
}

void Tracker::begin_submission(const Submission& submission, const Origin& origin) {
    const auto [entry, is_new] = queue_indices_.try_emplace(submission.queue, queues_.size());
    if (is_new) {
        if (queues_.size() == limits::working_queues) {
            throw BadInput(fmt::format("the trace is past the limit of {} queues with work",
                                       limits::working_queues));
        }
        queues_.push_back({.family = objects_.get(submission.queue).family});
    }
    queue_ = entry->second;
    present_call_ = {};
    const bool isolated = contract_ == Contract::Isolated;
    const std::uint64_t version = queue_order_.host_version();
    const bool host_saw_more = std::exchange(queues_[queue_].host_version, version) != version;
    Clock start = isolated ? finished_work(device_stages) : Clock{};
    tick();
    if (isolated || host_saw_more) {
        start.join(queue_order_.host());
        guarantee_everything(std::move(start), Stage::AllCommands);
    }
    for (const SemaphoreOp& op : submission.waits) {
        const Stage stages = isolated ? Stage::AllCommands : op.stages;
        Signal signal = queue_order_.wait(op, queue_, now_, origin);
        if (signal.acquired != ImageId::None) {
            const StageSet after = destination_stages(stages);
            const AccessGuarantee mark{queue_, now_, after, after};
            end_presentation(signal.acquired, &mark);
        }
        guarantee_everything(std::move(signal.clock), stages, signal.doubt);
    }
    entry_time_ = now_;
    if (keeps_entry_) {
        entry_ = guarantees();
    }
    subpasses_.begin_submission();
}

void Tracker::end_submission(const Submission& submission, const Origin& origin) {
    Clock& signalled = queues_[queue_].signalled;
    const Clock earlier_signals = submission.signals.empty() ? Clock{} : signalled;
    for (const SemaphoreOp& op : submission.signals) {
        const StageSet stages = contract_ == Contract::Isolated
                                    ? device_stages
                                    : source_stages(op.stages) & device_stages;
        Clock clock = finished_work(stages);
        clock.join(earlier_signals);
        signalled.join(clock);
        const bool names_all =
            source_stages(op.stages) == source_stages(op.stages & ~Stage::BottomOfPipe);
        signal(op,
               {std::move(clock), ImageId::None,
                names_all || contract_ == Contract::Isolated ? Doubt::None : Doubt::Signal},
               queue_, origin);
    }
    queue_order_.submitted(submission, finished_work(device_stages));
}

void Tracker::signal(const SemaphoreOp& op, Signal signal, QueueIndex queue, const Origin& origin) {
    if (const std::optional<Reuse> reuse =
            queue_order_.signal(op, std::move(signal), queue, origin)) {
        listener_.on_fault({.kind = HazardKind::SemaphoreReuse,
                            .object = object_id(op.semaphore),
                            .earlier = reuse->earlier,
                            .later = origin,
                            .cause = reuse->cause,
                            .fix = reuse->fix});
    }
}

void Tracker::command(const Command& command, std::span<const Use> uses, const Origin& origin) {
    const Time last_change = last_change_;
    tick();
    in_draw_ = std::holds_alternative<Draw>(command.op);
    if (in_draw_ || std::holds_alternative<Dispatch>(command.op)) {
        last_change_ = last_change;
    } else if (const auto* begin = std::get_if<BeginPass>(&command.op)) {
        subpasses_.begin(*begin, now_);
        guarantees().end_passes_before(subpasses_.first_of_render_pass());
    }
    access(uses, origin);
    if (const auto* call = std::get_if<Barrier>(&command.op)) {
        const Source source{now_, ~StageSet{0}, &guarantees()};
        barrier(*call, {&source, 1}, false, origin);
    } else if (std::holds_alternative<EndPass>(command.op)) {
        subpasses_.end(now_);
    } else if (const auto* set = std::get_if<SetEvent>(&command.op)) {
        events_.set(*set, guarantees(), moment(), origin);
    } else if (const auto* reset = std::get_if<ResetEvent>(&command.op)) {
        events_.reset(*reset, guarantees(), moment(), origin);
    } else if (const auto* wait = std::get_if<WaitEvent>(&command.op)) {
        std::vector<Source> sources = events_.wait(*wait, moment(), origin);
        // Work that came before the wait's own queue reached it is still behind full waits.
        sources.push_back({now_, 0, &guarantees()});
        barrier(wait->barrier, sources, true, origin);
    }
}

} // namespace barrier::sync
