// A trace laid out along one axis, on which work takes a step and a barrier stands between two.
// So a trace and its optimized form line up.
#pragma once

#include "report/html/timeline_tables.h"
#include "report/html/timeline_waits.h"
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
    std::vector<TimelineWait> waits;
    std::uint32_t length = 0;
    /// The number of the trace's first frame, drawn or not.
    std::uint64_t first_frame = 1;
    /// The record that a deadlock is reported at, or -1.
    std::int64_t stuck = -1;
    /// Work ran before its first frame.
    bool starts_late = false;
    /// The trace has frames after its last.
    bool ends_early = false;
    /// The frames had more events than it may hold.
    bool is_cut = false;
};

TimelineTrack lay_out(TraceReader& trace, const sync::CheckedFrames& frames,
                      const sync::Wrappers& wrappers, std::size_t most_events,
                      TimelineTables& tables);

Json track_json(const TimelineTrack& track);

} // namespace barrier::report
