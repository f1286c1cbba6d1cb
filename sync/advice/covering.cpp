#include "sync/advice/covering.h"

#include "format/commands.h"
#include "sync/dialects/traits.h"

namespace barrier::sync {

bool covers_source(const Dependency& entry, const Demanded& need, Dialect dialect) {
    const PastAccess& earlier = need.conflict.earlier;
    const StageSet scope =
        (traits(dialect).is_d3d12 ? named_stages : source_stages)(entry.src_stages);
    if (earlier.queue != need.queue || earlier.is_transition()) {
        const StageSet chain = named_stages(need.masks.src_stages);
        return chain != 0 && (chain & scope) == chain;
    }
    return (earlier.stage & scope) != 0 &&
           (!need.needs_visibility ||
            (access_pairs(named_stages(entry.src_stages), entry.src_access).writers() &
             earlier.stage) != 0);
}

Stage covering_destination(const Dependency& entry, const Demanded& need, Dialect dialect) {
    const StageSet scope =
        (traits(dialect).is_d3d12 ? named_stages : destination_stages)(entry.dst_stages);
    if (const Dependency* transition = need.conflict.transition) {
        const StageSet chain =
            named_stages(transition->src_stages) & scope & device_stages & ~no_stage;
        return chain != 0 && (scope & no_stage) == 0 ? to_mask(chain)
               : (scope & no_stage) != 0             ? need.masks.dst_stages
                                                     : Stage::None;
    }
    const Use& later = need.conflict.later;
    const StageSet stage = named_stages(later.stage);
    const bool is_read = need.conflict.kind == HazardKind::ReadAfterWrite;
    const AccessPairs wanted =
        access_pairs(stage, later.access & (is_read ? ~write_accesses : write_accesses));
    const bool sees =
        access_pairs(named_stages(entry.dst_stages), entry.dst_access).overlaps(wanted);
    return (stage & scope) != 0 && (sees || !need.needs_visibility) ? need.masks.dst_stages
                                                                    : Stage::None;
}

bool covers_memory(const Dependency& entry, const Conflict& conflict) {
    if (is_global(entry)) {
        return true;
    }
    std::uint64_t covered = 0;
    if (resource_of(entry) == conflict.resource.id && !conflict.earlier.aliased) {
        conflict.resource.for_each_span(entry, [&](Span span) {
            covered += span.overlaps(conflict.span) ? span.within(conflict.span).size() : 0;
        });
    }
    return covered == conflict.span.size();
}

bool is_wider(const Dependency& written, const Dependency& needed) {
    // Stages that the first generation of barriers, or another dialect, can't tell apart count as
    // one.
    const auto coarse = [](StageSet stages) {
        for (const Stage group : {Stage::AllTransfer, Stage::VertexInput,
                                  Stage::EarlyFragmentTests | Stage::LateFragmentTests}) {
            stages |= (stages & named_stages(group)) != 0 ? named_stages(group) : 0;
        }
        return stages & device_stages;
    };
    return (coarse(source_stages(written.src_stages)) &
            ~coarse(source_stages(needed.src_stages))) != 0 ||
           (coarse(destination_stages(written.dst_stages)) &
            ~coarse(destination_stages(needed.dst_stages))) != 0;
}

} // namespace barrier::sync
