#include "report/html/timeline_track.h"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "format/commands.h"
#include "report/common/text.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

/// A bindless draw may touch thousands of resources.
constexpr std::size_t most_touches = 64;

std::optional<EventKind> event_kind(const Command& command) {
    switch (traits(command.op).kind) {
    case CommandKind::Synchronization:
        return barrier_call(command) != nullptr ? EventKind::BarrierCall : EventKind::OtherBarrier;
    case CommandKind::Pass: return EventKind::Pass;
    case CommandKind::Draw: return EventKind::Draw;
    case CommandKind::Dispatch: return EventKind::Dispatch;
    case CommandKind::Transfer:
    case CommandKind::Structure:
    case CommandKind::Query:
    case CommandKind::Unknown: return EventKind::Transfer;
    case CommandKind::Label: break;
    }
    return std::nullopt;
}

/// Nothing for a record that is no event of the host.
std::optional<Touch> host_touch(const Record& record) {
    using Result = std::optional<Touch>;
    const auto on = [](auto id, TouchMode mode) { return Touch{object_id(id), mode, "", "Host"}; };
    return std::visit(
        Overloaded{
            [&](const HostWrite& write) -> Result { return on(write.buffer, TouchMode::Write); },
            [&](const HostImageWrite& write) -> Result {
                return on(write.image, TouchMode::Write);
            },
            [&](const Acquire& acquire) -> Result { return on(acquire.image, TouchMode::Note); },
            [&](const Present& present) -> Result { return on(present.image, TouchMode::Read); },
            [&](const Output& output) -> Result {
                return output.image != ImageId::None ? on(output.image, TouchMode::Read)
                                                     : on(output.buffer, TouchMode::Read);
            },
            [](const HostWait&) -> Result { return Touch{}; },
            [](const HostSignal&) -> Result { return Touch{}; },
            [](const auto&) -> Result { return {}; }},
        record);
}

class TrackBuilder {
public:
    TrackBuilder(const Objects& objects, const sync::Wrappers& wrappers, std::size_t most_events,
                 TimelineTables& tables)
        : objects_(objects), wrappers_(wrappers), most_events_(most_events), tables_(tables),
          parties_(objects), finder_(objects), waits_(objects) {}

    /// Frame 0 is one before those that are shown.
    void take(const Record& record, std::uint64_t frame) {
        frame_ = frame;
        finder_.take(record);
        if (const auto* submission = std::get_if<Submission>(&record)) {
            track.starts_late |= frame == 0;
            take_submission(*submission, record);
        } else if (const auto* rename = std::get_if<Rename>(&record)) {
            tables_.rename(*rename);
        } else {
            const std::int64_t event = add_record(record);
            waits_.signal(record, {event, track.length});
        }
    }

    /// Of a submission that never runs, only its waits are shown.
    void take_stuck(const Record& record, std::uint64_t frame) {
        frame_ = frame;
        track.stuck = add_record(record);
    }

    TimelineTrack finish() {
        for (auto& [queue, lane] : lanes_) {
            while (!lane.labels.empty()) {
                close_label(lane);
            }
        }
        track.waits = waits_.take_links();
        return std::move(track);
    }

    TimelineTrack track;

private:
    struct Lane {
        std::uint32_t number = 0;
        std::vector<TimelineSpan> labels;
        std::uint32_t pass_from = 0;
        std::uint32_t end = 0; ///< of its last work
    };

    bool is_showing() {
        track.is_cut = track.events.size() >= most_events_;
        return frame_ != 0 && !track.is_cut;
    }

    Lane& lane_of(QueueId queue) {
        const auto [entry, is_new] = lanes_.try_emplace(queue);
        if (is_new) {
            entry->second.number = track.lanes.size();
            track.lanes.push_back(objects_.name(queue));
        }
        return entry->second;
    }

    /// Returns its event, or -1 if it has none.
    std::int64_t add_record(const Record& record) {
        std::int64_t event = -1;
        if (const auto* submission = std::get_if<Submission>(&record)) {
            const std::uint32_t lane = lane_of(submission->queue).number;
            if (is_showing()) {
                note_signals(submission->signals);
                event = add(EventKind::Submit, lane, parties_.of(record), {submission->serial});
            }
        } else if (const std::optional<Touch> touch = host_touch(record); touch && is_showing()) {
            if (touch->resource != ObjectId::None) {
                note(*touch);
            }
            event = add(EventKind::Host, 0, parties_.of(record), {});
        }
        waits_.wait(record, event);
        return event;
    }

    void take_submission(const Submission& submission, const Record& record) {
        const std::int64_t start = add_record(record);
        Lane& lane = lane_of(submission.queue);
        sync::Place place{submission.serial};
        for_each_command(objects_, submission, [&](const Command& command) {
            const sync::PartyId actor = parties_.of(command, submission.queue);
            std::int64_t event = -1;
            if (const auto kind = event_kind(command); kind && is_showing()) {
                note_touches(command);
                event = add(*kind, lane.number, actor, place);
                lane.end = track.length;
            }
            waits_.take(command, {event, track.length});
            follow_spans(lane, command.op);
            ++place.command;
        });
        waits_.signal(record, {start, track.length});
    }

    void follow_spans(Lane& lane, const Operation& op) {
        if (const auto* label = std::get_if<BeginLabel>(&op)) {
            const auto depth = static_cast<std::uint32_t>(lane.labels.size() + 1);
            lane.labels.push_back({lane.number, depth, track.length, 0, tables_.text(label->name)});
        } else if (std::holds_alternative<EndLabel>(op) && !lane.labels.empty()) {
            close_label(lane);
        } else if (std::holds_alternative<BeginPass>(op) && is_showing()) {
            lane.pass_from = track.length - 1;
        } else if (std::holds_alternative<EndPass>(op) && is_showing()) {
            track.spans.push_back({lane.number, 0, lane.pass_from, track.length});
        }
    }

    void close_label(Lane& lane) {
        TimelineSpan span = lane.labels.back();
        lane.labels.pop_back();
        span.to = lane.end;
        if (span.to > span.from) {
            track.spans.push_back(span);
        }
    }

    void note(const Touch& touch) { touches_.push_back(tables_.touch(objects_, touch)); }

    void note_signals(const std::vector<SemaphoreOp>& ops) {
        for (const SemaphoreOp& op : ops) {
            note({.mode = TouchMode::Note,
                  .scope = fmt::format("signals {} at {}", semaphore_text(objects_, op),
                                       to_string(op.stages))});
        }
    }

    void note_touches(const Command& command) {
        // A barrier keeps all its entries, since the layouts are followed through them.
        if (const Barrier* barrier = barrier_in(command)) {
            for (const Dependency& dependency : barrier->dependencies) {
                note(touch_of(objects_, dependency));
            }
            return;
        }
        const std::span<const sync::Use> uses = finder_.uses(command);
        for (const sync::Use& use : uses.first(std::min(uses.size(), most_touches))) {
            note(touch_of(objects_, use));
        }
        if (uses.size() > most_touches) {
            note({.mode = TouchMode::Note,
                  .scope = fmt::format("and {} more", uses.size() - most_touches)});
        }
    }

    std::int64_t add(EventKind kind, std::uint32_t lane, sync::PartyId id, sync::Place place) {
        const auto [actor, is_new] = actor_numbers_.try_emplace(id);
        if (is_new) {
            sync::Party party = parties_.party({.party = id});
            wrappers_.mark(party);
            actor->second = tables_.actor(party);
        }
        track.events.push_back(
            {kind, lane, track.length, actor->second, tables_.touch_list(touches_), frame_, place});
        track.length += kind > EventKind::Submit ? 1 : 0;
        touches_.clear();
        return std::ssize(track.events) - 1;
    }

    const Objects& objects_;
    const sync::Wrappers& wrappers_;
    std::size_t most_events_;
    TimelineTables& tables_;
    sync::PartyTable parties_;
    sync::UseFinder finder_;
    WaitLinker waits_;
    std::uint64_t frame_ = 0;
    std::map<QueueId, Lane> lanes_;
    std::unordered_map<sync::PartyId, std::uint32_t> actor_numbers_;
    /// Of the event that comes next.
    RowTable::Row touches_;
};

} // namespace

TimelineTrack lay_out(TraceReader& trace, const sync::CheckedFrames& frames,
                      const sync::Wrappers& wrappers, std::size_t most_events,
                      TimelineTables& tables) {
    TrackBuilder builder(trace.objects(), wrappers, most_events, tables);
    FrameCounter counter(frames.rule, trace.info().first_frame);
    const auto shown = [&](std::uint64_t frame) {
        return frame < frames.first || frame > frames.last ? 0 : frame;
    };
    builder.track.first_frame = counter.frame();
    while (const Record* record = trace.next()) {
        counter.take(*record);
        builder.track.ends_early =
            counter.frame() > frames.last && std::holds_alternative<Submission>(*record);
        if (builder.track.ends_early || builder.track.is_cut) {
            return builder.finish();
        }
        builder.take(*record, shown(counter.frame()));
    }
    if (const std::vector<Record> stuck = trace.stuck(); !stuck.empty()) {
        const std::uint64_t frame = shown(counter.frame_of(stuck.front()));
        builder.take_stuck(stuck.front(), frame);
    }
    return builder.finish();
}

Json track_json(const TimelineTrack& track) {
    const auto column = [&](auto member) {
        return Json::array(track.events,
                           [&](const TimelineEvent& event) { return std::invoke(member, event); });
    };
    const auto span_json = [](const TimelineSpan& span) {
        return Json::array(std::array{span.lane, span.depth, span.from, span.to, span.name});
    };
    const auto wait_json = [](const TimelineWait& wait) {
        return Json::object({{"event", wait.event},
                             {"signal", wait.signal.event},
                             {"from", wait.signal.position},
                             {"what", printable(wait.what)},
                             {"is_met", wait.is_met}});
    };
    Json json = Json::object();
    json.set("lanes", Json::array(track.lanes, printable))
        .set("length", track.length)
        .set("is_cut", track.is_cut)
        .set("first_frame", track.first_frame)
        .set("starts_late", track.starts_late)
        .set("ends_early", track.ends_early)
        .set("waits", Json::array(track.waits, wait_json))
        .set("spans", Json::array(track.spans, span_json))
        .set("kind", column([](const TimelineEvent& event) { return raw(event.kind); }))
        .set("lane", column(&TimelineEvent::lane))
        .set("position", column(&TimelineEvent::position))
        .set("actor", column(&TimelineEvent::actor))
        .set("list", column(&TimelineEvent::touches))
        .set("frame", column(&TimelineEvent::frame))
        .set("serial", column([](const TimelineEvent& event) { return event.place.serial; }))
        .set("command", column([](const TimelineEvent& event) { return event.place.command; }));
    return json;
}

} // namespace barrier::report
