#include "sync/tracker/scope.h"

#include "format/commands.h"

namespace barrier::sync {

Scopes make_scope(const Dependency& dependency, std::span<const Source> sources, bool literal,
                  const Moment& at) {
    Scopes scope{.literal = literal};
    const bool global = is_global(dependency);
    const bool transfers = transfers_ownership(dependency);
    const bool releases = transfers && dependency.src_family == at.family;
    const bool one_subpass = global && dependency.src_subpass >= 0;
    scope.sources = (literal ? named_stages : source_stages)(dependency.src_stages) & device_stages;
    if (!transfers || releases) {
        scope.writers =
            access_pairs(named_stages(dependency.src_stages), dependency.src_access).writers();
    }
    StageSet in_any_source = 0;
    for (const Source& source : sources) {
        const StageSet stages = scope.sources & source.stages;
        source.guarantees->chain_into(scope.before, stages);
        if (stages == 0) {
            source.guarantees->chain_into(
                scope.unstaged ? *scope.unstaged : scope.unstaged.emplace(), no_stage);
        }
        scope.before.stamp(at.queue, Clock::Chained, stages, source.time);
        if (!one_subpass) {
            scope.before.stamp(at.queue, Clock::Done, stages, source.time);
            scope.before.stamp(at.queue, Clock::Available, global ? scope.writers & stages : 0,
                               source.time);
        }
        scope.until = std::max(scope.until, source.time);
        in_any_source |= stages;
    }
    scope.writers &= in_any_source;
    const StageSet after = (literal ? named_stages : destination_stages)(dependency.dst_stages);
    scope.mark = {at.queue, at.now, after, after, true};
    if (!releases) {
        scope.mark.visible =
            access_pairs(named_stages(dependency.dst_stages), dependency.dst_access);
    }
    return scope;
}

} // namespace barrier::sync
