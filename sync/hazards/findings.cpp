#include "sync/hazards/findings.h"

namespace barrier::sync {

std::string_view kind_name(HazardKind kind) {
    constexpr std::string_view names[] = {
        "read-after-write",   "write-after-read", "write-after-write", "layout-mismatch",
        "undefined-contents", "invalid-barrier",  "queue-ownership",   "semaphore-reuse",
        "interrupted-pass",   "deadlock"};
    return names[raw(kind)];
}

std::string_view kind_name(WasteKind kind) {
    constexpr std::string_view names[] = {"needless",       "mergeable",  "wide-masks",
                                          "read-to-read",   "round-trip", "subresource-loop",
                                          "missed-discard", "idle-layout"};
    return names[raw(kind)];
}

} // namespace barrier::sync
