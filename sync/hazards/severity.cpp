#include "sync/hazards/severity.h"

#include "sync/tracker/missing_dependency.h"

namespace barrier::sync {

bool is_harmless(const Conflict& conflict) {
    const PastAccess& earlier = conflict.earlier;
    const Use& later = conflict.later;
    const bool rewrites_first = earlier.caveat == Caveat::Rewrite;
    const bool rewrites_second = later.caveat == Caveat::Rewrite;
    const auto either_is = [&](Caveat caveat) {
        return earlier.caveat == caveat || later.caveat == caveat;
    };
    return conflict.ordering.doubt == Doubt::Layer || either_is(Caveat::OtherData) ||
           either_is(Caveat::Precaution) ||
           (rewrites_first && (rewrites_second || !later.writes || later.stage == Stage::Host)) ||
           (rewrites_second && !earlier.writes);
}

std::string_view warning_for(const Conflict& conflict) {
    const bool rewrites =
        conflict.earlier.caveat == Caveat::Rewrite || conflict.later.caveat == Caveat::Rewrite;
    if (rewrites) {
        // Against a write that is itself only possible, nothing is known.
        const bool is_real =
            conflict.earlier.grade != Grade::Possible || conflict.later.grade != Grade::Possible;
        return conflict.ordering.safe || !is_real ? ""
               : conflict.resource.is_image
                   ? "a pass that writes depth or stencil may write the other back too, and "
                     "nothing orders the two"
                   : "on D3D12, two writes to one buffer need a barrier even where they lie apart";
    }
    if (!conflict.ordering.safe || !is_certain(conflict)) {
        return "";
    }
    switch (conflict.ordering.doubt) {
    case Doubt::Luck: return "only the image that an acquire happened to return orders them";
    case Doubt::Signal:
        return "the semaphore between them is signalled at BottomOfPipe, which names no access";
    default: return "the dependency between them is by region, so it orders only the same pixel";
    }
}

} // namespace barrier::sync
