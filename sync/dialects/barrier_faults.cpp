#include "sync/dialects/barrier_faults.h"

#include <fmt/core.h>

namespace barrier::sync {

BarrierFault barrier_fault(const Dependency& dependency, Dialect dialect,
                           const BarrierContext& at) {
    if (covers_nothing(dependency)) {
        return {"its count of mips or layers is zero, so it covers nothing",
                "give the real counts"};
    }
    if (has_impossible_layout(dependency)) {
        return {fmt::format("no image can go into {}", to_string(dependency.new_layout)),
                "give the layout of the next use"};
    }
    return traits(dialect).fault(dependency, at);
}

} // namespace barrier::sync
