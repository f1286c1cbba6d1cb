#include "sync/hazards/findings.h"

#include <algorithm>

namespace barrier::sync {

bool Findings::may_gain_by_observing() const {
    return !is_observed && (std::ranges::any_of(hazards, &Hazard::rests_on_binding) ||
                            std::ranges::any_of(unanalyzed, &Unanalyzed::rests_on_data));
}

std::string_view kind_name(HazardKind kind) {
    constexpr std::string_view names[] = {
        "read-after-write",   "write-after-read",   "write-after-write", "layout-mismatch",
        "undefined-contents", "invalid-barrier",    "queue-ownership",   "semaphore-reuse",
        "interrupted-pass",   "invalid-descriptor", "out-of-bounds",     "deadlock"};
    return names[raw(kind)];
}

std::string_view kind_name(WasteKind kind) {
    constexpr std::string_view names[] = {"needless",       "mergeable",  "wide-masks",
                                          "read-to-read",   "round-trip", "subresource-loop",
                                          "missed-discard", "idle-layout"};
    return names[raw(kind)];
}

} // namespace barrier::sync
