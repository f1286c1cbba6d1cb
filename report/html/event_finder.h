// Finds the events of a timeline that findings and edits name.
#pragma once

#include <map>

#include "report/html/timeline_track.h"

namespace barrier::report {

class EventFinder {
public:
    /// -1 where the track doesn't have it.
    struct Ends {
        std::int64_t earlier = -1;
        std::int64_t later = -1;
    };

    EventFinder(const TimelineTrack& track, TimelineTables& tables);

    /// Of a command; -1 if there is none.
    std::int64_t find(const sync::Party& party);
    /// Of its first occurrence.
    Ends find(const sync::Hazard& hazard);
    /// Every command that is made at the party's site.
    [[nodiscard]] std::span<const std::int64_t> runs_of(const sync::Party& party) const;

private:
    std::int64_t find_host_event(const sync::Party& party, const sync::Hazard& hazard,
                                 std::int64_t from, std::int64_t step);

    const TimelineTrack& track_;
    TimelineTables& tables_;
    std::multimap<std::pair<std::uint64_t, std::uint32_t>, std::int64_t> by_place_;
    std::map<std::string, std::vector<std::int64_t>> by_site_;
};

} // namespace barrier::report
