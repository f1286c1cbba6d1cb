// A barrier on a pool of many ranges visits only those that it may not have covered yet.
#include <random>

#include "tests/support/model/reference_model.h"
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

TEST(ManyRanges, UnderRepeatedWholeBarriersGetTheModelsVerdict) {
    constexpr std::uint64_t slots = 64;
    const Scope sources[] = {transfer_write, compute_write, only(Stage::ComputeShader)};
    const Scope destinations[] = {transfer_write, compute_read | compute_write, everything};
    std::set<bool> verdicts;
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        Scenario frame;
        const Part pool = frame.buffer("pool", {.size = 256 * slots});
        const auto barriers = [&](std::uint32_t count) {
            for (; count > 0; --count) {
                const Scope from = sources[random() % 3];
                frame.barrier(pool, from, destinations[random() % 3]);
            }
        };
        const auto write = [&](std::uint64_t slot) {
            const Part part = pool.at(256 * slot, 256);
            random() % 2 == 0 ? frame.fill(part) : frame.dispatch({writes(part)});
        };
        for (std::uint64_t slot = 0; slot < slots; ++slot) {
            write(slot);
            barriers(1);
        }
        barriers(random() % 8);
        write(slots - 1 - random() % 2);
        const bool is_clean = judge(frame.records()).hazards.empty();
        EXPECT_EQ(findings(frame).hazards.empty(), is_clean) << "seed " << seed;
        verdicts.insert(is_clean);
    }
    EXPECT_EQ(verdicts.size(), 2U);
}

} // namespace
} // namespace barrier::sync
