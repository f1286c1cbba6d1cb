#include "sync/tracker/scope.h"

#include "format/commands.h"

namespace barrier::sync {

bool Scopes::has_available(const PastAccess& write, Trust trust) const {
    // A barrier on one resource does nothing for a write through another.
    if (write.aliased) {
        return before.has_available(write, trust) ||
               (beside != nullptr && beside->has_available(write, trust) &&
                before.follows(write, trust));
    }
    return (write.queue == mark.queue && (write.stage & writers) != 0 && write.time >= since &&
            write.time < until) ||
           before.has_available(write, trust);
}

Ordering Scopes::before_move(const PastAccess& access) const {
    if (access.is_transition() && access.queue == mark.queue) {
        return {true, true, mark.time};
    }
    const auto is_ordered = [&](Trust trust) {
        return before.follows(access, trust) || (unstaged && unstaged->follows(access, trust));
    };
    return ordering_by(mark.time, is_ordered, [&](Trust trust) {
        return !access.writes ? is_ordered(trust)
                              : has_available(access, trust) ||
                                    (unstaged && unstaged->has_available(access, trust));
    });
}

Scopes make_scope(const Dependency& dependency, std::span<const Source> sources,
                  const Limits& limits, const Moment& at) {
    Scopes scope{.since = limits.source_start, .literal = limits.literal};
    const bool transfers = transfers_ownership(dependency);
    const bool releases = is_release(dependency, at.family);
    const bool from_subpass = limits.source.pass != 0;
    scope.sources =
        (limits.literal ? named_stages : source_stages)(dependency.src_stages) & device_stages;
    if (!transfers || releases) {
        scope.writers =
            access_pairs(named_stages(dependency.src_stages), dependency.src_access).writers();
    }
    StageSet in_any_source = 0;
    for (const Source& source : sources) {
        const StageSet stages = scope.sources & source.stages;
        // Time can't tell subpasses apart, so what happened within them is left to marks.
        const Time end = limits.render_pass_start != 0 ? limits.render_pass_start : source.time;
        source.guarantees->chain_into(scope.before, stages, limits.source);
        if (stages == 0) {
            Clock& held_back = scope.unstaged ? *scope.unstaged : scope.unstaged.emplace();
            source.guarantees->chain_into(held_back, no_stage, limits.source);
            held_back.stamp(at.queue, Clock::Chained, no_stage, end);
        }
        scope.before.stamp(at.queue, Clock::Chained, stages, end);
        if (!from_subpass) {
            scope.before.stamp(at.queue, Clock::Done, stages, end);
            scope.before.stamp(at.queue, Clock::Available,
                               is_global(dependency) ? scope.writers & stages : 0, end);
        }
        if (stages != 0) {
            scope.until = std::max(scope.until, from_subpass ? source.time : end);
        }
        in_any_source |= stages;
    }
    scope.writers &= in_any_source;
    const StageSet after =
        (limits.literal ? named_stages : destination_stages)(dependency.dst_stages);
    scope.mark = {at.queue,
                  at.now,
                  after,
                  after,
                  true,
                  {},
                  limits.destination_pass,
                  limits.by_region ? Doubt::Region : Doubt::None};
    if (!releases) {
        scope.mark.visible =
            access_pairs(named_stages(dependency.dst_stages), dependency.dst_access);
    }
    return scope;
}

} // namespace barrier::sync
