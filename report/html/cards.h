// Findings and advice in the page's words, tied to the events of the recorded track.
#pragma once

#include "report/html/event_finder.h"
#include "report/symbols/source_lines.h"
#include "sync/advice/advice.h"

namespace barrier::report {

class Cards {
public:
    Cards(const TimelineTrack& track, TimelineTables& tables)
        : tables_(tables), finder_(track, tables) {}

    /// One card for each cause.
    Json causes(const std::vector<sync::Hazard>& hazards);

    Json operator()(const sync::Change& change);
    Json operator()(const sync::Pattern& pattern);
    Json operator()(const sync::LeftAlone& left);
    Json operator()(const sync::Unanalyzed& entry);

private:
    Json cause(const sync::Hazard& hazard, std::span<const sync::Hazard* const> members);
    Json party(const sync::Party& party, std::int64_t event);
    /// With all its runs.
    Json site(const sync::Party& where);

    TimelineTables& tables_;
    EventFinder finder_;
    SourceLines sources_;
};

} // namespace barrier::report
