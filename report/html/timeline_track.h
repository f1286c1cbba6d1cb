// A trace laid out along one axis, on which work takes a step and a barrier stands between two.
// So a trace and its optimized form line up.
#pragma once

#include "report/html/timeline_tables.h"
#include "sync/check.h"

namespace barrier::report {

/// The page has the same list. The first three take no room.
enum class EventKind : std::uint32_t {
    BarrierCall,
    OtherBarrier,
    Submit,
    Pass,
    Draw,
    Dispatch,
    Transfer,
    Host
};

struct TimelineEvent {
    EventKind kind{};
    /// 0 is the host; queues follow as they first submit.
    std::uint32_t lane = 0;
    std::uint32_t position = 0;
    std::uint32_t actor = 0;
    std::uint32_t touches = 0;
    std::uint64_t frame = 0;
    sync::Place place;
};

/// A label, or at depth 0 a pass.
struct TimelineSpan {
    std::uint32_t lane = 0;
    std::uint32_t depth = 0;
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint32_t name = 0;
};

struct TimelineTrack {
    std::vector<std::string> lanes{"host"};
    std::vector<TimelineEvent> events;
    std::vector<TimelineSpan> spans;
    std::uint32_t length = 0;
    /// The frames had more events than it may hold.
    bool is_cut = false;
};

TimelineTrack lay_out(TraceReader& trace, const sync::CheckedFrames& frames,
                      std::size_t most_events, TimelineTables& tables);

Json track_json(const TimelineTrack& track);

/// Finds the events that findings name.
class EventFinder {
public:
    struct Ends {
        /// -1 where the track doesn't have it.
        std::int64_t earlier = -1;
        std::int64_t later = -1;
        std::uint32_t resource = 0;
    };

    EventFinder(const TimelineTrack& track, TimelineTables& tables);

    /// Of a command; -1 if there is none.
    std::int64_t find(const sync::Party& party);
    /// Of its first occurrence.
    Ends find(const sync::Hazard& hazard);

private:
    std::int64_t find_host_event(const sync::Party& party, const sync::Hazard& hazard,
                                 std::int64_t from, std::int64_t step);

    const TimelineTrack& track_;
    TimelineTables& tables_;
    std::multimap<std::pair<std::uint64_t, std::uint32_t>, std::int64_t> by_place_;
};

} // namespace barrier::report
