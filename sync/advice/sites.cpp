#include "sync/advice/sites.h"

namespace barrier::sync {

Dependency edited_entry(Dependency entry, const EntryEdit& edit) {
    const Dependency& masks = edit.masks;
    entry.src_stages = masks.src_stages;
    entry.src_access = masks.src_access;
    entry.dst_stages = masks.dst_stages;
    entry.dst_access = masks.dst_access;
    entry.native_src_sync = masks.native_src_sync;
    entry.native_dst_sync = masks.native_dst_sync;
    entry.native_src_access = masks.native_src_access;
    entry.native_dst_access = masks.native_dst_access;
    if (edit.starts_elsewhere) {
        entry.old_layout = masks.old_layout;
        entry.native_old_layout = masks.native_old_layout;
        entry.discard = masks.discard;
    }
    return entry;
}

std::string innermost_key(const Party& party) {
    Party inner = party;
    inner.wrappers = 0;
    return site_key(inner);
}

NamedCall Site::edited() const {
    NamedCall result{.dialect = call.dialect};
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (entries[index].stays) {
            NamedDependency& named = result.entries.emplace_back(call.slots[index].written);
            named.dependency = edited_entry(named.dependency, entries[index]);
        }
    }
    return result;
}

Sites::Sites(const CallLog& log, const Wrappers& wrappers) {
    for (const Call& call : log.calls) {
        Party party = call.party;
        wrappers.mark(party);
        const auto [entry, is_new] = by_key.try_emplace(site_key(party), all.size());
        of_call.push_back(entry->second);
        if (is_new) {
            all.push_back({.key = entry->first, .call = call, .leader = entry->second});
            all.back().call.party = std::move(party);
        } else {
            all[entry->second].call.add(call);
        }
    }
    // Most of what goes through a tracker varies, even for one caller.
    std::map<std::string, std::int64_t> varying;
    for (const Site& site : all) {
        varying[innermost_key(site.call.party)] +=
            static_cast<std::int64_t>(site.call.runs) * (site.call.varies ? 1 : -1);
    }
    for (Site& site : all) {
        site.is_tracker = varying[innermost_key(site.call.party)] > 0;
    }
}

std::size_t Sites::leader_of(std::size_t site) const {
    while (all[site].leader != site) {
        site = all[site].leader;
    }
    return site;
}

void Sites::couple(std::size_t a, std::size_t b) {
    const std::size_t first = leader_of(a);
    const std::size_t second = leader_of(b);
    all[first].leader = all[second].leader = all[a].leader = all[b].leader =
        std::min(first, second);
}

const Site* Sites::find(const std::string& key) const {
    const auto found = by_key.find(key);
    return found != by_key.end() ? &all[found->second] : nullptr;
}

} // namespace barrier::sync
