#include "sync/advice/patterns.h"

#include <fmt/core.h>

namespace barrier::sync {
namespace {

std::string example_of(const Examples& examples) {
    const Party& first = examples.first;
    return fmt::format("first in submission {}, command {}{}", first.place.serial,
                       first.place.command + 1,
                       first.label.empty() ? "" : ", under \"" + first.label.substr(0, 30) + '"');
}

class Patterns {
public:
    Patterns(Advice& advice, std::vector<Waste>& waste) : advice_(advice), waste_(waste) {}

    /// Returns whether there is anything to say of it.
    bool add_tracker(const Call& call) {
        Pattern pattern{
            PatternKind::Tracker, call.party,
            fmt::format("its {} calls differ from each other, as a tracker's do", call.runs)};
        const auto add = [&](const Examples& examples, WasteKind kind, std::string_view words) {
            if (examples.count != 0) {
                const std::string fact =
                    fmt::format("{} of its {} calls {}", examples.count, call.runs, words);
                pattern.details.insert(pattern.details.end(), {fact, "  " + example_of(examples)});
                add_waste(kind, call, "", fact, examples.count);
            }
        };
        add(call.adjacent, WasteKind::Mergeable,
            "stand back to back with another: collect them, and make one call before the next "
            "work");
        add(call.idle, WasteKind::Needless,
            "order nothing that other barriers or waits don't: leave such calls out");
        add(call.wide, WasteKind::WideMasks,
            "name stages that their accesses don't run in: track the stages of each use");
        pattern.barrier_calls_saved = std::max(call.adjacent.count, call.idle.count);
        if (pattern.details.empty()) {
            return false;
        }
        add_pattern(std::move(pattern), call);
        return true;
    }

    void add_hints(const Site& site) {
        const Call& call = site.call;
        if (call.repeated.count != 0 && !site.host && !site.is_deleted()) {
            const std::string title = fmt::format(
                "{} of its {} runs follow another directly: make one call for the loop{}",
                call.repeated.count, call.runs, call.loops_over_parts ? ", with one range" : "");
            add_pattern({PatternKind::Loop,
                         call.party,
                         title,
                         {example_of(call.repeated)},
                         0,
                         call.repeated.count},
                        call);
            add_waste(call.loops_over_parts ? WasteKind::SubresourceLoop : WasteKind::Mergeable,
                      call, call.slots.empty() ? "" : call.slots[0].written.resource, title,
                      call.repeated.count);
        }
        for (const Slot& slot : site.can_be_edited() ? call.slots : std::span<const Slot>()) {
            const Dependency& entry = slot.written.dependency;
            if (is_transition(entry) && !slot.is_near_a_write && !slot.written.layouts_vary &&
                entry.old_layout != Layout::Undefined && any(slot.needed.src_stages) &&
                any(slot.needed.dst_stages) && !any(slot.needed.src_access & write_accesses) &&
                entry.old_layout != Layout::Present) {
                const std::string title = fmt::format(
                    "\"{}\" is only read in {} and in {}: keep it in a layout that allows both",
                    slot.written.resource, to_string(entry.old_layout),
                    to_string(entry.new_layout));
                add_pattern({PatternKind::Layout, call.party, title}, call);
                add_waste(WasteKind::ReadToRead, call, slot.written.resource, title, call.runs);
            }
        }
        if (call.left_idle) {
            const std::string title = fmt::format(
                "the submission leaves \"{}\" in {}: return it to Common", call.left_idle->resource,
                to_string(call.left_idle->dependency.new_layout));
            add_pattern({PatternKind::IdleLayout, call.party, title}, call);
            add_waste(WasteKind::IdleLayout, call, call.left_idle->resource, title, call.runs);
        }
    }

    void add_scratch(const Call& call) {
        if (call.reuses != 0 && call.pin == Pin::None) {
            add_pattern(
                {PatternKind::Scratch,
                 call.party,
                 fmt::format(
                     "{} of its {} runs exist only because memory is used again, as in \"{}\"",
                     call.reuses, call.runs, call.reused),
                 {fmt::format("each would go with up to {} more bytes of scratch memory",
                              call.reused_bytes)},
                 0,
                 call.reuses,
                 call.reused_bytes},
                call);
        }
    }

private:
    void add_pattern(Pattern pattern, const Call& call) {
        pattern.barrier_calls = call.runs;
        advice_.patterns.push_back(std::move(pattern));
    }

    void add_waste(WasteKind kind, const Call& call, const std::string& resource,
                   const std::string& fix, std::uint64_t count) {
        if (call.budgeted_runs != 0) {
            waste_.push_back(
                {kind, resource, std::min(count, call.budgeted_runs), call.party, fix});
        }
    }

    Advice& advice_;
    std::vector<Waste>& waste_;
};

} // namespace

void add_patterns(const Sites& sites, Advice& advice, std::vector<Waste>& waste) {
    Patterns patterns(advice, waste);
    std::map<std::string, Call> trackers;
    for (const Site& site : sites.all) {
        const Call& call = site.call;
        advice.barrier_calls += call.runs;
        if (site.is_tracker || (call.varies && !site.is_edited)) {
            const auto [entry, is_new] =
                trackers.try_emplace(site.is_tracker ? innermost_key(call.party) : site.key, call);
            if (!is_new) {
                entry->second.add(call);
                entry->second.party.wrappers = 0;
            }
        } else if (call.pin == Pin::None) {
            patterns.add_hints(site);
            patterns.add_scratch(call);
        } else {
            advice.left_alone.push_back({call.party, call.runs, call.pin});
        }
    }
    for (auto& [key, call] : trackers) {
        if (!patterns.add_tracker(call) && call.pin != Pin::None && call.pin != Pin::Chain) {
            advice.left_alone.push_back({call.party, call.runs, call.pin});
        }
        patterns.add_scratch(call);
    }
    std::ranges::stable_sort(advice.patterns, std::greater(), &Pattern::barrier_calls_saved);
    std::ranges::stable_sort(advice.left_alone, std::greater(), &LeftAlone::runs);
}

} // namespace barrier::sync
