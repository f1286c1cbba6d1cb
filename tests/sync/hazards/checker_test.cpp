#include "sync/hazards/checker.h"

#include "tests/support/scenario/generator.h"
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

std::vector<std::string> hazard_lines(const Findings& found) {
    std::vector<std::string> lines;
    lines.reserve(found.hazards.size());
    for (const Hazard& hazard : found.hazards) {
        lines.push_back(hazard.resource + ": " + hazard.cause);
    }
    return lines;
}

TEST(Checker, FindsWithoutThePlannerWhatCheckFindsWithIt) {
    std::size_t compared = 0;
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        const auto program = generate_program(seed, {.barriers = Barriers::Faulty});
        TraceReader trace(program);
        Checker checker(trace.objects(), trace.info());
        while (const Record* record = trace.next()) {
            checker.take(*record);
        }
        checker.finish(trace.stuck());
        Findings alone;
        checker.log().move_into(alone);
        EXPECT_EQ(hazard_lines(alone), hazard_lines(findings(program))) << "seed " << seed;
        compared += alone.hazards.size();
    }
    EXPECT_GT(compared, 40U);
}

} // namespace
} // namespace barrier::sync
