#include "sync/advice/changes.h"

#include <fmt/core.h>

#include "sync/dialects/barrier_code.h"
#include "sync/hazards/party_table.h"

namespace barrier::sync {
namespace {

void write_call(const Sites& sites, const Site& site, Edit& edit) {
    NamedCall call = site.edited();
    std::vector<int> origins;
    for (int index = 0; index < std::ssize(site.entries); ++index) {
        origins.insert(origins.end(), site.entries[index].stays ? 1 : 0, index);
    }
    for (const std::size_t guest : site.guests) {
        const NamedCall moved = sites.all[guest].edited();
        call.entries.insert(call.entries.end(), moved.entries.begin(), moved.entries.end());
    }
    origins.resize(call.entries.size(), -1);
    edit.code = call_code(call);
    edit.difference = code_difference(site.call.written(), call, origins);
}

Edit edit_of(const Sites& sites, const Site& site) {
    Edit edit{EditAction::Replace, site.key, site.call.party, site.call.runs, site.entries};
    if (site.is_deleted()) {
        edit.action = EditAction::Delete;
        edit.text = "delete this call";
    } else if (site.host) {
        const Site& host = sites.all[*site.host];
        const std::uint64_t each = site.call.runs / host.call.runs;
        edit.action = EditAction::Move;
        edit.host = host.key;
        edit.moves_down = site.moves_down;
        edit.text =
            fmt::format("delete this call; {} to the call at {}",
                        each > 1 ? fmt::format("the entries of all {} runs of its loop go", each)
                                 : "its job goes",
                        place_text(host.call.party));
    } else {
        edit.text = "change this call";
        write_call(sites, site, edit);
    }
    return edit;
}

std::string title_of(const Change& change) {
    const std::size_t gone = std::ranges::count_if(
        change.edits, [](const Edit& edit) { return edit.action != EditAction::Replace; });
    if (change.edits.size() == 1) {
        return gone == 1 ? "delete a barrier that nothing needs" : "narrow a barrier";
    }
    return gone == 0 ? fmt::format("narrow {} barriers that follow each other", change.edits.size())
                     : fmt::format("make {} of {} barriers", change.edits.size() - gone,
                                   change.edits.size());
}

} // namespace

std::string id_for(std::span<const Edit> edits) {
    std::uint32_t hash = 2166136261U;
    for (const Edit& edit : edits) {
        std::string text = edit.site + std::string(action_name(edit.action));
        for (const std::string& line : edit.code) {
            text += line;
        }
        for (const unsigned char letter : text) {
            hash = (hash ^ letter) * 16777619U;
        }
    }
    return fmt::format("{:08x}", hash);
}

std::vector<Change> changes_of(const Sites& sites) {
    std::map<std::size_t, Change> by_leader;
    for (std::size_t index = 0; index < sites.all.size(); ++index) {
        if (const Site& site = sites.all[index]; site.is_edited) {
            Change& change = by_leader[sites.leader_of(index)];
            change.edits.push_back(edit_of(sites, site));
            change.barrier_calls_saved += site.is_deleted() || site.host ? site.call.runs : 0;
        }
    }
    std::vector<Change> changes;
    for (auto& [leader, change] : by_leader) {
        change.id = id_for(change.edits);
        change.title = title_of(change);
        changes.push_back(std::move(change));
    }
    std::ranges::stable_sort(changes, std::greater(), [](const Change& change) {
        return std::pair(change.barrier_calls_saved, change.edits.front().runs);
    });
    return changes;
}

std::vector<Waste> waste_of(const Sites& sites, std::span<const Change> changes) {
    std::vector<Waste> waste;
    for (const Change& change : changes) {
        const std::string others =
            change.edits.size() > 1 ? ", along with the rest of the change " + change.id : "";
        for (const Edit& edit : change.mends ? std::span<const Edit>() : change.edits) {
            const Site& site = *sites.find(edit.site);
            if (!site.guests.empty() || site.call.budgeted_runs == 0) {
                continue;
            }
            const std::vector<Slot>& slots = site.call.slots;
            const bool has_subject =
                slots.size() == 1 && !slots[0].written.resource_varies && !site.call.varies;
            const auto host = std::ranges::find(change.edits, edit.host, &Edit::site);
            waste.push_back({site.waste, has_subject ? slots[0].written.resource : "",
                             site.call.budgeted_runs, edit.where, edit.text + others,
                             host != change.edits.end() ? host->code : edit.code});
        }
    }
    return waste;
}

} // namespace barrier::sync
