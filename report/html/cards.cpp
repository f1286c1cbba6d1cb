#include "report/html/cards.h"

#include <set>

#include "report/common/text.h"
#include "report/findings/findings_report.h"
#include "sync/hazards/party_table.h"
#include "sync/hazards/wrappers.h"

namespace barrier::report {

Json Cards::causes(const std::vector<sync::Hazard>& hazards) {
    std::map<std::string, std::vector<const sync::Hazard*>> by_site;
    for (const sync::Hazard& hazard : hazards) {
        if (!hazard.later.stack.empty()) {
            by_site[sync::site_key(hazard.later)].push_back(&hazard);
        }
    }
    return Json::array(sync::one_for_each_cause(hazards), [&](const sync::Hazard& joined) {
        std::vector<const sync::Hazard*> members{&joined};
        for (const sync::Hazard* hazard : by_site[sync::site_key(joined.later)]) {
            if (sync::one_for_each_cause({joined, *hazard}).size() == 1) {
                members.push_back(hazard);
            }
        }
        return cause(joined, members);
    });
}

Json Cards::cause(const sync::Hazard& hazard, std::span<const sync::Hazard* const> members) {
    std::set<std::uint32_t> resources;
    std::set<std::uint32_t> earlier;
    std::set<std::uint32_t> later;
    for (const sync::Hazard* member : members) {
        for (const ObjectId id : member->objects) {
            resources.insert(tables_.resource_number(id));
        }
        earlier.insert(tables_.actor(member->earlier));
        later.insert(tables_.actor(member->later));
    }
    // Names stand in for what the timeline doesn't have.
    const bool has_all_resources = resources.erase(0) == 0;
    const auto side = [&](const sync::Party& who, std::int64_t event, const auto& actors) {
        return who.what.empty() ? Json() : party(who, event).set("actors", Json::array(actors));
    };
    const EventFinder::Ends ends = finder_.find(hazard);
    return Json::object(
        {{"kind", sync::kind_name(hazard.kind)},
         {"name", printable(hazard.resource)},
         {"part", printable(hazard.part)},
         {"resource", hazard.objects.empty() ? 0 : tables_.resource_number(hazard.objects.front())},
         {"resources", Json::array(resources)},
         {"also_on", has_all_resources ? Json::array() : Json::array(hazard.also_on, printable)},
         {"count", hazard.count},
         {"first_frame", hazard.first_frame},
         {"earlier", side(hazard.earlier, ends.earlier, earlier)},
         {"later", side(hazard.later, ends.later, later)},
         {"cause", printable(hazard.cause)},
         {"rests_on_binding", hazard.rests_on_binding},
         {"fix", printable(hazard.fix)},
         {"is_proved", hazard.is_proved},
         {"code", Json::array(hazard.code, printable)},
         {"difference", Json::array(hazard.difference, printable)}});
}

Json Cards::operator()(const sync::Change& change) {
    const auto edit_json = [&](const sync::Edit& edit) {
        return Json::object({{"action", sync::action_name(edit.action)},
                             {"where", site(edit.where)},
                             {"runs", edit.runs},
                             {"text", printable(edit.text)},
                             {"code", Json::array(edit.code, printable)},
                             {"difference", Json::array(edit.difference, printable)}});
    };
    return Json::object(
        {{"id", change.id},
         {"title", printable(change.title)},
         {"mends", change.mends},
         {"calls_saved", change.barrier_calls_saved},
         {"gpu_ms_saved", change.gpu_ms_saved ? Json(*change.gpu_ms_saved) : Json()},
         {"edits", Json::array(change.edits, edit_json)}});
}

Json Cards::operator()(const sync::Pattern& pattern) {
    return Json::object({{"kind", sync::kind_name(pattern.kind)},
                         {"where", site(pattern.where)},
                         {"title", printable(pattern.title)},
                         {"details", Json::array(pattern.details, printable)},
                         {"calls_saved", pattern.barrier_calls_saved}});
}

Json Cards::operator()(const sync::LeftAlone& left) {
    return Json::object({{"where", site(left.where)},
                         {"count", left.runs},
                         {"reason", sync::reason_text(left.why)}});
}

Json Cards::operator()(const sync::Unanalyzed& entry) {
    return Json::object({{"where", party(entry.where, finder_.find(entry.where))},
                         {"subject", printable(entry.resource)},
                         {"count", entry.count},
                         {"reason", printable(entry.reason)}});
}

Json Cards::party(const sync::Party& party, std::int64_t event) {
    if (party.what.empty()) {
        return {};
    }
    const bool has_masks = any(party.stage);
    return Json::object(
        {{"name", party_name(party)},
         {"site", printable(sync::place_text(party))},
         {"queue", printable(party.queue)},
         {"masks", has_masks ? to_string(party.stage) + ", " + to_string(party.access) : ""},
         {"source", party.stack.empty() ? Json() : sources_.around(*party.site())},
         {"actors", Json::array().push(tables_.actor(party))},
         {"event", event}});
}

Json Cards::site(const sync::Party& where) {
    if (where.what.empty()) {
        return {};
    }
    const std::span<const std::int64_t> runs = finder_.runs_of(where);
    const std::int64_t named = finder_.find(where);
    return party(where, named >= 0 || runs.empty() ? named : runs.front())
        .set("runs", Json::array(runs));
}

} // namespace barrier::report
