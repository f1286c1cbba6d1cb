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
    case CommandKind::Synchronization: {
        const Barrier* barrier = barrier_in(command);
        return barrier != nullptr && barrier->origin == BarrierOrigin::Call
                   ? EventKind::BarrierCall
                   : EventKind::OtherBarrier;
    }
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
    TrackBuilder(const Objects& objects, std::size_t most_events, TimelineTables& tables)
        : objects_(objects), most_events_(most_events), tables_(tables), parties_(objects),
          finder_(objects) {}

    /// Frame 0 is one before those that are shown.
    void take(const Record& record, std::uint64_t frame) {
        frame_ = frame;
        finder_.take(record);
        if (const auto* submission = std::get_if<Submission>(&record)) {
            take_submission(*submission, parties_.of(record));

        } else if (const auto* rename = std::get_if<Rename>(&record)) {
            tables_.rename(*rename);
        } else if (const std::optional<Touch> touch = host_touch(record); touch && is_showing()) {
            if (touch->resource != ObjectId::None) {
                note(*touch);
            }
            add(EventKind::Host, 0, parties_.of(record), {});
        }
    }

    TimelineTrack finish() {
        for (auto& [queue, lane] : lanes_) {
            while (!lane.labels.empty()) {
                close_label(lane);
            }
        }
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

    void take_submission(const Submission& submission, sync::PartyId party) {
        const auto [entry, is_new] = lanes_.try_emplace(submission.queue);
        Lane& lane = entry->second;
        if (is_new) {
            lane.number = track.lanes.size();
            track.lanes.push_back(objects_.name(submission.queue));
        }
        sync::Place place{submission.serial};
        if (is_showing()) {
            note_semaphores("waits for", submission.waits);
            note_semaphores("signals", submission.signals);
            add(EventKind::Submit, lane.number, party, place);
        }
        for_each_command(objects_, submission, [&](const Command& command) {
            const sync::PartyId actor = parties_.of(command, submission.queue);
            if (const auto kind = event_kind(command); kind && is_showing()) {
                note_touches(command);
                add(*kind, lane.number, actor, place);
                lane.end = track.length;
            }
            follow_spans(lane, command.op);
            ++place.command;
        });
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

    void note_semaphores(const char* verb, const std::vector<SemaphoreOp>& ops) {
        for (const SemaphoreOp& op : ops) {
            const bool counts = objects_.get(op.semaphore).timeline;
            note({.mode = TouchMode::Note,
                  .scope = fmt::format("{} {}{} at {}", verb, objects_.name(op.semaphore),
                                       counts ? fmt::format(" = {}", op.value) : "",
                                       to_string(op.stages))});
        }
    }

    void note_touches(const Command& command) {
        const auto note_all = [&](const auto& all) {
            for (std::size_t index = 0; index < std::min(all.size(), most_touches); ++index) {
                note(touch_of(objects_, all[index]));
            }
            if (all.size() > most_touches) {
                note({.mode = TouchMode::Note,
                      .scope = fmt::format("and {} more", all.size() - most_touches)});
            }
        };
        if (const Barrier* barrier = barrier_in(command)) {
            note_all(barrier->dependencies);
        } else {
            note_all(finder_.uses(command));
        }
    }

    void add(EventKind kind, std::uint32_t lane, sync::PartyId party, sync::Place place) {
        const auto [actor, is_new] = actor_numbers_.try_emplace(party);
        if (is_new) {
            actor->second = tables_.actor(parties_.party({.party = party}));
        }
        track.events.push_back(
            {kind, lane, track.length, actor->second, tables_.touch_list(touches_), frame_, place});
        track.length += kind > EventKind::Submit ? 1 : 0;
        touches_.clear();
    }

    const Objects& objects_;
    std::size_t most_events_;
    TimelineTables& tables_;
    sync::PartyTable parties_;
    sync::UseFinder finder_;
    std::uint64_t frame_ = 0;
    std::map<QueueId, Lane> lanes_;
    std::unordered_map<sync::PartyId, std::uint32_t> actor_numbers_;
    /// Of the event that comes next.
    RowTable::Row touches_;
};

} // namespace

TimelineTrack lay_out(TraceReader& trace, const sync::CheckedFrames& frames,
                      std::size_t most_events, TimelineTables& tables) {
    TrackBuilder builder(trace.objects(), most_events, tables);
    FrameCounter counter(frames.rule);
    while (const Record* record = trace.next()) {
        counter.take(*record);
        if (counter.frame() > frames.last || builder.track.is_cut) {
            break;
        }
        builder.take(*record, counter.frame() < frames.first ? 0 : counter.frame());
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
    Json json = Json::object();
    json.set("lanes", Json::array(track.lanes, printable))
        .set("length", track.length)
        .set("is_cut", track.is_cut)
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

EventFinder::EventFinder(const TimelineTrack& track, TimelineTables& tables)
    : track_(track), tables_(tables) {
    for (std::int64_t index = 0; index < std::ssize(track.events); ++index) {
        if (const sync::Place& place = track.events[index].place; place.serial != 0) {
            by_place_.emplace(std::pair(place.serial, place.command), index);
        }
    }
}

std::int64_t EventFinder::find(const sync::Party& party) {
    // Queues share their serials, and a submission shares its place with its first command.
    const auto [first, end] = by_place_.equal_range({party.place.serial, party.place.command});
    const std::uint32_t actor = tables_.actor(party);
    std::int64_t found = -1;
    for (auto entry = first; entry != end; ++entry) {
        const TimelineEvent& event = track_.events[entry->second];
        if (event.actor == actor) {
            return entry->second;
        }
        // A barrier's layout transition is an actor of its own.
        found = found < 0 && event.kind < EventKind::Submit ? entry->second : found;
    }
    return found;
}

std::int64_t EventFinder::find_host_event(const sync::Party& party, const sync::Hazard& hazard,
                                          std::int64_t from, std::int64_t step) {
    const std::uint32_t actor = tables_.actor(party);
    for (std::int64_t index = from; index >= 0 && index < std::ssize(track_.events);
         index += step) {
        const TimelineEvent& event = track_.events[index];
        if (event.actor == actor && (step < 0 || event.frame == hazard.first_frame) &&
            tables_.resource_in(event.touches, hazard.resource) != 0) {
            return index;
        }
    }
    return -1;
}

EventFinder::Ends EventFinder::find(const sync::Hazard& hazard) {
    Ends ends{find(hazard.earlier), find(hazard.later)};
    if (hazard.later.place.serial == 0) {
        ends.later = find_host_event(hazard.later, hazard, ends.earlier + 1, 1);
    }
    if (hazard.earlier.place.serial == 0) {
        ends.earlier = find_host_event(hazard.earlier, hazard, ends.later - 1, -1);
    }
    for (const std::int64_t end : {ends.earlier, ends.later}) {
        if (end >= 0 && ends.resource == 0) {
            ends.resource = tables_.resource_in(track_.events[end].touches, hazard.resource);
        }
    }
    return ends;
}

} // namespace barrier::report
