#include "fuzz/exercise.h"

#include "format/error.h"
#include "sync/check.h"

namespace barrier::fuzz {

void exercise(const OpenInput& open, std::size_t variant) {
    MemorySink optimized;
    try {
        sync::check(open);
        sync::optimize(open, optimized, {.fix = variant % 3 == 1, .reorder = variant % 3 == 2});
    } catch (const BadInput&) {
        return;
    }
    TraceReader result(std::move(optimized.records));
    while (result.next() != nullptr) {
    }
}

} // namespace barrier::fuzz
