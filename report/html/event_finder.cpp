#include "report/html/event_finder.h"

#include "sync/hazards/wrappers.h"

namespace barrier::report {

EventFinder::EventFinder(const TimelineTrack& track, TimelineTables& tables)
    : track_(track), tables_(tables) {
    for (std::int64_t index = 0; index < std::ssize(track.events); ++index) {
        const TimelineEvent& event = track.events[index];
        if (event.place.serial == 0) {
            continue;
        }
        by_place_.emplace(std::pair(event.place.serial, event.place.command), index);
        sync::Party party = tables.party(event.actor);
        party.place = event.place;
        const std::string site = sync::site_key(party);
        by_site_[site].push_back(index);
        // A tracker's pattern stands at the innermost call, whoever asked for it.
        party.wrappers = 0;
        if (const std::string innermost = sync::site_key(party); innermost != site) {
            by_site_[innermost].push_back(index);
        }
    }
}

std::int64_t EventFinder::find(const sync::Party& party) {
    // Queues share their serials, and a submission shares its place with its first command.
    const auto [first, end] = by_place_.equal_range({party.place.serial, party.place.command});
    for (auto entry = first; entry != end; ++entry) {
        const TimelineEvent& event = track_.events[entry->second];
        const sync::Party& actor = tables_.party(event.actor);
        // A finding may add to a command's name, as in "barrier's layout transition".
        if (party.what.starts_with(actor.what) && party.label == actor.label &&
            (party.queue.empty() || party.queue == track_.lanes[event.lane])) {
            return entry->second;
        }
    }
    return -1;
}

std::int64_t EventFinder::find_host_event(const sync::Party& party, const sync::Hazard& hazard,
                                          std::int64_t from, std::int64_t step) {
    const std::uint32_t actor = tables_.actor(party);
    const std::uint32_t resource =
        hazard.objects.empty() ? 0 : tables_.resource_number(hazard.objects.front());
    for (std::int64_t index = from; index >= 0 && index < std::ssize(track_.events);
         index += step) {
        const TimelineEvent& event = track_.events[index];
        if (event.actor == actor && (step < 0 || event.frame == hazard.first_frame) &&
            (resource == 0 || tables_.has_resource(event.touches, resource))) {
            return index;
        }
    }
    return -1;
}

EventFinder::Ends EventFinder::find(const sync::Hazard& hazard) {
    if (hazard.kind == sync::HazardKind::Deadlock && track_.stuck >= 0) {
        return {.later = track_.stuck};
    }
    Ends ends{find(hazard.earlier), find(hazard.later)};
    if (hazard.later.place.serial == 0) {
        ends.later = find_host_event(hazard.later, hazard, ends.earlier + 1, 1);
    }
    if (hazard.earlier.place.serial == 0 && !hazard.earlier.what.empty()) {
        ends.earlier = find_host_event(hazard.earlier, hazard, ends.later - 1, -1);
    }
    return ends;
}

std::span<const std::int64_t> EventFinder::runs_of(const sync::Party& party) const {
    const auto found = by_site_.find(sync::site_key(party));
    return found == by_site_.end() ? std::span<const std::int64_t>() : found->second;
}

} // namespace barrier::report
