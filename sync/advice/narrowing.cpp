#include "sync/advice/narrowing.h"

#include "sync/advice/covering.h"
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/vulkan_code.h"

namespace barrier::sync {
namespace {

Dependency source_of(const Dependency& entry) { return {entry.src_stages, entry.src_access}; }

Dependency destination_of(const Dependency& entry) {
    return {.dst_stages = entry.dst_stages, .dst_access = entry.dst_access};
}

bool is_at_an_end(const Slot& slot) {
    return slot.transitions == 0 && (!slot.saw_before || !slot.saw_after);
}

class Narrowing {
public:
    Narrowing(Sites& sites, const CallLog& log) : sites_(sites), log_(log) {}

    void run() {
        link();
        for (Site& site : sites_.all) {
            choose_entries(site);
        }
        for (const auto& [first, second] : folds_) {
            fold(first, second);
        }
        for (Site& site : sites_.all) {
            settle(site);
        }
        for (const auto& [first, second] : log_.sequences) {
            follow(at_site(first), at_site(second));
        }
        for (Site& site : sites_.all) {
            if (site.is_edited) {
                round_together(std::array{&site});
            }
        }
    }

private:
    [[nodiscard]] SlotId at_site(SlotId id) const {
        return {static_cast<std::uint32_t>(sites_.of_call[id.call]), id.entry};
    }

    Slot& slot(SlotId id) {
        std::vector<Slot>& slots = sites_.all[id.call].call.slots;
        return id.entry < slots.size() ? slots[id.entry] : unused_;
    }

    bool can_fold(SlotId first, SlotId second, std::uint64_t times) {
        const Site& a = sites_.all[first.call];
        const Site& b = sites_.all[second.call];
        return first.call != second.call && a.can_be_edited() && b.can_be_edited() &&
               a.call.dialect == b.call.dialect && traits(a.call.dialect).names_stages &&
               times == a.call.runs && times == b.call.runs && !slot(first).is_used &&
               !slot(first).orders_others && !slot(first).keeps_source &&
               !slot(second).keeps_source && !slot(first).written.layouts_vary &&
               !slot(second).written.layouts_vary &&
               slot(first).written.dependency.range.aspects == slot(first).written.whole.aspects;
    }

    void link() {
        std::map<std::pair<SlotId, SlotId>, std::uint64_t> followers;
        std::map<SlotId, int> partners;
        for (const auto& [pair, times] : log_.followers) {
            const auto [entry, is_new] =
                followers.try_emplace({at_site(pair.first), at_site(pair.second)});
            entry->second += times;
            partners[entry->first.first] += is_new ? 1 : 0;
            partners[entry->first.second] += is_new ? 1 : 0;
        }
        for (const auto& [pair, times] : followers) {
            const auto [first, second] = pair;
            sites_.all[first.call].is_linked = sites_.all[second.call].is_linked = true;
            if (partners[first] == 1 && partners[second] == 1 && can_fold(first, second, times)) {
                folds_.push_back(pair);
            } else {
                slot(first).keeps_destination = slot(second).keeps_source = true;
            }
        }
        for (const auto& [first, second] : log_.sequences) {
            sites_.all[at_site(first).call].is_linked = sites_.all[at_site(second).call].is_linked =
                true;
            // SYNC_NONE would promise that no barrier follows.
            Slot& earlier = slot(at_site(first));
            earlier.keeps_destination |=
                earlier.transitions != 0 && !any(earlier.needed.dst_stages) &&
                std::ranges::count(folds_, std::pair(at_site(first), at_site(second))) == 0;
        }
    }

    /// Without a frame before or after, the trace can't show what a barrier does for one.
    [[nodiscard]] EntryEdit entry_for(Slot slot, const Call& call) const {
        const Dependency& written = slot.written.dependency;
        if (!log_.has_seen_a_seam) {
            const bool is_unseen = is_at_an_end(slot);
            slot.keeps_source |= !slot.saw_before || is_unseen;
            slot.keeps_destination |= !slot.saw_after || is_unseen;
        }
        // What it prepares may be used in frames that no trace has.
        slot.keeps_destination |= !slot.saw_after && resource_of(written) != ObjectId::None;
        EntryEdit edit{slot.transitions != 0 || slot.orders_others || slot.keeps_source ||
                           slot.keeps_destination,
                       written};
        if (traits(call.dialect).names_stages) {
            Dependency& masks = edit.masks;
            masks.src_stages = masks.dst_stages = Stage::None;
            masks.src_access = masks.dst_access = Access::None;
            // A side that is exact costs nothing where a wait of the host happens to cover it.
            const auto is_kept = [&](Stage needed, Stage named) {
                return edit.stays && !any(needed) &&
                       !any(named & (Stage::AllCommands | Stage::AllGraphics));
            };
            slot.keeps_source |= is_kept(slot.needed.src_stages, written.src_stages);
            slot.keeps_destination |= is_kept(slot.needed.dst_stages, written.dst_stages);
            widen(masks, source_of(slot.keeps_source ? written : slot.needed));
            widen(masks, destination_of(slot.keeps_destination ? written : slot.needed));
        }
        if (slot.overwritten == call.runs && written.old_layout != Layout::Undefined &&
            !slot.written.layouts_vary && traits(call.dialect).names_stages &&
            !traits(call.dialect).is_d3d12) {
            edit.starts_elsewhere = true;
            edit.masks.old_layout = Layout::Undefined;
            edit.masks.native_old_layout = 0;
        }
        return edit;
    }

    void choose_entries(Site& site) const {
        const Call& call = site.call;
        if (!site.can_be_edited()) {
            // No text is needed to delete a call.
            site.is_edited = !site.is_tracker && call.pin == Pin::None && !call.is_needed &&
                             log_.has_seen_a_seam;
            return;
        }
        for (std::size_t index = 0; index < call.slots.size(); ++index) {
            const Slot& each = call.slots[index];
            site.entries.push_back(entry_for(each, call));
            site.is_linked |= !log_.has_seen_a_seam && is_at_an_end(each);
            if (index > 0 && traits(call.dialect).is_vulkan &&
                are_halves(call.slots[index - 1].written.dependency,
                           call.slots[index].written.dependency)) {
                EntryEdit& depth = site.entries[index - 1];
                EntryEdit& stencil = site.entries[index];
                widen(depth.masks, stencil.masks);
                widen(stencil.masks, depth.masks);
                depth.stays = stencil.stays = depth.stays || stencil.stays;
            }
        }
    }

    void fold(SlotId first, SlotId second) {
        EntryEdit& gone = sites_.all[first.call].entries[first.entry];
        EntryEdit& kept = sites_.all[second.call].entries[second.entry];
        const Dependency& start = slot(first).written.dependency;
        const Dependency source = source_of(slot(second).needed);
        kept.masks.src_stages = source.src_stages | gone.masks.src_stages;
        kept.masks.src_access = source.src_access | gone.masks.src_access;
        if (kept.masks.old_layout != Layout::Undefined) {
            kept.starts_elsewhere = true;
            kept.masks.old_layout = start.old_layout;
            kept.masks.native_old_layout = start.native_old_layout;
            kept.masks.discard = start.discard;
        }
        gone.stays = false;
        sites_.all[first.call].waste = kept.masks.old_layout == kept.masks.new_layout
                                           ? WasteKind::RoundTrip
                                           : WasteKind::Mergeable;
        sites_.couple(first.call, second.call);
    }

    /// A site is left as it is unless that is a gain.
    static void settle(Site& site) {
        if (!site.can_be_edited()) {
            site.waste = WasteKind::Needless;
            return;
        }
        const bool starts_elsewhere =
            std::ranges::any_of(site.entries, &EntryEdit::starts_elsewhere);
        const NamedCall written = site.call.written();
        const NamedCall edited = rounded(site.edited());
        bool is_narrower =
            edited.entries.size() != written.entries.size() || edited.entries.empty();
        for (std::size_t index = 0; !is_narrower && index < edited.entries.size(); ++index) {
            is_narrower =
                is_wider(written.entries[index].dependency, edited.entries[index].dependency);
        }
        site.is_edited = is_narrower || starts_elsewhere;
        const bool discards = std::ranges::any_of(
            site.call.slots, [&](const Slot& slot) { return slot.overwritten == site.call.runs; });
        if (site.waste == WasteKind::WideMasks && (edited.entries.empty() || starts_elsewhere)) {
            site.waste = edited.entries.empty() ? WasteKind::Needless
                         : discards             ? WasteKind::MissedDiscard
                                                : WasteKind::Mergeable;
        }
        for (std::size_t index = 0; !site.is_edited && index < site.entries.size(); ++index) {
            site.entries[index] = {.masks = written.entries[index].dependency};
        }
    }

    /// Each SyncBefore must contain the SyncAfter before it, whether or not that one is edited.
    void follow(SlotId first, SlotId second) {
        const Site& before = sites_.all[first.call];
        Site& site = sites_.all[second.call];
        if (!site.is_edited || !site.can_be_edited() || !traits(site.call.dialect).names_stages) {
            return;
        }
        Dependency& masks = site.entries[second.entry].masks;
        if (!before.can_be_edited()) {
            widen(masks, source_of(slot(second).written.dependency));
            return;
        }
        if (const EntryEdit& last = before.entries[first.entry]; last.stays) {
            widen(masks, {last.masks.dst_stages, last.masks.dst_access});
        }
        const Stage written = slot(first).written.dependency.dst_stages;
        if (before.is_edited && (named_stages(written) & ~named_stages(masks.src_stages)) != 0) {
            sites_.couple(first.call, second.call);
        }
    }

    Sites& sites_;
    const CallLog& log_;
    std::vector<std::pair<SlotId, SlotId>> folds_;
    Slot unused_;
};

} // namespace

void narrow(Sites& sites, const CallLog& log) { Narrowing(sites, log).run(); }

void round_together(std::span<Site* const> sites) {
    NamedCall call{.dialect = sites.front()->call.dialect};
    for (const Site* site : sites) {
        const NamedCall part = site->edited();
        call.entries.insert(call.entries.end(), part.entries.begin(), part.entries.end());
    }
    call = rounded(std::move(call));
    auto entry = call.entries.begin();
    for (Site* site : sites) {
        for (EntryEdit& edit : site->entries) {
            edit.masks = edit.stays ? (entry++)->dependency : edit.masks;
        }
    }
}

} // namespace barrier::sync
