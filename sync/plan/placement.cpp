#include "sync/plan/placement.h"

#include <algorithm>

#include "format/commands.h"
#include "sync/rules/subresources.h"

namespace barrier::sync {
namespace {

/// Interval stabbing. Each gap that it returns is the end of a need that begins after the gap
/// before, so those needs are disjoint.
std::vector<std::uint32_t> latest_gaps(const std::vector<Need>& needs,
                                       const std::vector<std::uint32_t>& by_end) {
    std::vector<std::uint32_t> gaps;
    for (const std::uint32_t index : by_end) {
        if (gaps.empty() || needs[index].first > gaps.back()) {
            gaps.push_back(needs[index].last);
        }
    }
    return gaps;
}

/// Moves each gap back to a barrier of the input where that still meets every need, so that work
/// which overlapped there still does.
void prefer_input_positions(const Plan& plan, const std::vector<std::uint32_t>& by_end,
                            std::vector<std::uint32_t>& gaps) {
    // Each need is met by the last gap that is not past its end.
    auto unmet = by_end.rbegin();
    for (std::size_t index = gaps.size(); index-- > 0;) {
        std::uint32_t& gap = gaps[index];
        std::uint32_t earliest = 0;
        bool waits = false;
        for (auto need = unmet; need != by_end.rend() && plan.needs[*need].last >= gap; ++need) {
            earliest = std::max(earliest, plan.needs[*need].first);
            waits = waits || any(plan.needs[*need].src_stages);
        }
        for (std::uint32_t candidate = std::min<std::size_t>(gap + 1, plan.steps.size());
             candidate-- > earliest;) {
            if (plan.steps[candidate].replaced) {
                gap = candidate;
                // One that waits for nothing goes first, as any barrier can drain the work before
                // it.
                if (waits || earliest != 0) {
                    break;
                }
            }
        }
        while (unmet != by_end.rend() && plan.needs[*unmet].last >= gap) {
            ++unmet;
        }
    }
}

/// As late as it can be; but a transition stays near its own barrier, with the rest of its range.
std::size_t position_for(const Need& need, const std::vector<std::uint32_t>& gaps) {
    auto gap = std::upper_bound(gaps.begin(), gaps.end(), need.last) - 1;
    if (need.is_transition && need.source != no_command) {
        gap = std::min(
            gap, std::lower_bound(gaps.begin(), gaps.end(), std::max(need.source, need.first)));
    }
    return gap - gaps.begin();
}

Dependency masks_of(const Need& need) {
    return {need.src_stages, need.src_access, need.dst_stages, need.dst_access};
}

/// By need. One that can stand where its masks already do goes there, and adds nothing to the call.
std::vector<std::size_t> choose_positions(const std::vector<Need>& needs,
                                          const std::vector<std::uint32_t>& by_end,
                                          const std::vector<std::uint32_t>& gaps) {
    std::vector<std::size_t> chosen(needs.size());
    std::map<std::tuple<Stage, Access, Stage, Access>, std::size_t> last_with_masks;
    for (const std::uint32_t index : by_end) {
        const Need& need = needs[index];
        chosen[index] = position_for(need, gaps);
        if (!need.is_transition) {
            const std::tuple masks{need.src_stages, need.src_access, need.dst_stages,
                                   need.dst_access};
            std::size_t& last = last_with_masks.try_emplace(masks, chosen[index]).first->second;
            last = chosen[index] = gaps[last] >= need.first ? last : chosen[index];
        }
    }
    return chosen;
}

/// Joins global dependencies that share one side. Pooling any others would make waits that nothing
/// asked for.
std::vector<Dependency> without_twins(std::vector<Dependency> globals) {
    const auto key = [](const Dependency& d) {
        return std::tie(d.dst_stages, d.dst_access, d.src_stages, d.src_access);
    };
    std::sort(globals.begin(), globals.end(),
              [&](const auto& a, const auto& b) { return key(a) < key(b); });
    const auto fold = [&](auto belongs) {
        std::vector<Dependency> folded;
        for (const Dependency& next : globals) {
            const auto twin =
                std::find_if(folded.begin(), folded.end(),
                             [&](const Dependency& kept) { return belongs(kept, next); });
            if (twin == folded.end()) {
                folded.push_back(next);
            } else {
                widen(*twin, next);
            }
        }
        globals = std::move(folded);
    };
    fold([](const Dependency& a, const Dependency& b) {
        return a.dst_stages == b.dst_stages && a.dst_access == b.dst_access;
    });
    fold([](const Dependency& a, const Dependency& b) {
        return a.src_stages == b.src_stages && a.src_access == b.src_access &&
               any(a.dst_access) == any(b.dst_access);
    });
    // Order alone comes free with a memory dependency between the same stages.
    const std::vector<Dependency> all = globals;
    std::erase_if(globals, [&](const Dependency& order) {
        return !any(order.src_access | order.dst_access) &&
               std::any_of(all.begin(), all.end(), [&](const Dependency& other) {
                   return other != order && has_all(other.src_stages, order.src_stages) &&
                          has_all(other.dst_stages, order.dst_stages);
               });
    });
    return globals;
}

Barrier barrier_for(const Position& position, const Plan& plan, const Objects& objects) {
    struct Change {
        Dependency masks;
        std::vector<Span> spans;
    };
    std::vector<Dependency> globals;
    std::map<std::tuple<ObjectId, Layout, Layout>, Change> changes;
    for (const std::uint32_t index : position.needs) {
        const Need& need = plan.needs[index];
        if (need.is_transition) {
            Change& change = changes[{need.resource, need.old_layout, need.new_layout}];
            widen(change.masks, masks_of(need));
            change.spans.push_back(need.subresources);
        }
        if ((!need.is_transition || need.after_alias) &&
            (globals.empty() || globals.back() != masks_of(need))) {
            globals.push_back(masks_of(need));
        }
    }
    Barrier barrier{.dependencies =
                        globals.size() > 1 ? without_twins(std::move(globals)) : std::move(globals),
                    .dialect = Dialect::Derived};
    for (auto& [key, change] : changes) {
        Dependency& transition = change.masks;
        transition.image = static_cast<ImageId>(std::get<0>(key));
        transition.old_layout = std::get<1>(key);
        transition.new_layout = std::get<2>(key);
        transition.discard = transition.old_layout == Layout::Undefined;
        for (const ImageRange& range :
             Subresources(objects.get(transition.image)).ranges(std::move(change.spans))) {
            transition.range = range;
            barrier.dependencies.push_back(transition);
        }
    }
    return barrier;
}

std::vector<Position> positions_for(const Plan& plan, const Objects& objects, bool implied) {
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t index = 0; index < plan.needs.size(); ++index) {
        if (plan.needs[index].implied == implied) {
            chosen.push_back(index);
        }
    }
    std::vector<std::uint32_t> by_end = chosen;
    const auto ends_first = [&](std::uint32_t a, std::uint32_t b) {
        return plan.needs[a].last < plan.needs[b].last;
    };
    if (!std::is_sorted(by_end.begin(), by_end.end(), ends_first)) {
        std::sort(by_end.begin(), by_end.end(), ends_first);
    }
    std::vector<std::uint32_t> gaps = latest_gaps(plan.needs, by_end);
    if (!implied) {
        prefer_input_positions(plan, by_end, gaps);
    }
    std::vector<Position> positions(gaps.size());
    const std::vector<std::size_t> position_of = choose_positions(plan.needs, by_end, gaps);
    for (const std::uint32_t index : chosen) {
        positions[position_of[index]].needs.push_back(index);
    }
    for (std::size_t index = 0; index < gaps.size(); ++index) {
        positions[index].gap = gaps[index];
        positions[index].barrier = barrier_for(positions[index], plan, objects);
        positions[index].barrier.origin = implied ? BarrierOrigin::Engine : BarrierOrigin::Call;
    }
    return positions;
}

} // namespace

std::size_t place(Plan& plan, const Objects& objects) {
    plan.positions = positions_for(plan, objects, false);
    plan.implied = positions_for(plan, objects, true);
    return plan.positions.size();
}

} // namespace barrier::sync
