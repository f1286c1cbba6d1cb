#include "sync/tracker/past_access.h"

namespace barrier::sync {

void PastAccess::add_mark(const AccessGuarantee& mark) {
    for (AccessGuarantee& older : marks) {
        if (older.queue == mark.queue && older.available >= mark.available &&
            older.doubt <= mark.doubt && (older.pass == 0 || older.pass == mark.pass) &&
            (mark.after & ~older.after) == 0 && (mark.chain & ~older.chain) == 0) {
            AccessPairs added = mark.visible;
            added.remove(older.visible);
            if (added.empty()) {
                return;
            }
        }
    }
    marks.push_back(mark);
}

} // namespace barrier::sync
