// The model and the generator judge the product, so they are held to known answers themselves.
#include "tests/support/model/reference_model.h"

#include "tests/support/scenario/generator.h"
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

ModelVerdict judge_fill_then_read(const std::vector<Dependency>& barriers, bool fill_first = true) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.fill(fill_first ? data : frame.buffer("other"));
    for (const Dependency& each : barriers) {
        frame.barrier({each});
    }
    frame.dispatch({reads(data)});
    return judge(frame.records());
}

TEST(ReferenceModel, AReadNeedsOrderAvailabilityAndVisibility) {
    const auto races = [](const std::vector<Dependency>& barriers) {
        return !judge_fill_then_read(barriers).hazards.empty();
    };
    EXPECT_TRUE(races({}));
    EXPECT_TRUE(races({dependency(only(Stage::Clear), compute_read)}));
    EXPECT_TRUE(races({dependency(transfer_write, compute_uniform)}));
    EXPECT_FALSE(races({dependency(transfer_write, compute_read)}));
    const Dependency flush = dependency(transfer_write, only(Stage::VertexShader));
    EXPECT_FALSE(races({flush, dependency(only(Stage::FragmentShader), compute_read)}));
    EXPECT_TRUE(races({flush, dependency(only(Stage::VertexInput), compute_read)}));
}

TEST(ReferenceModel, TheDataFlowFollowsWritesAndIgnoresBarriers) {
    const auto flow = judge_fill_then_read({}).data_flow;
    EXPECT_EQ(flow.size(), 2U);
    EXPECT_EQ(flow.at("contents of data"),
              judge_fill_then_read({dependency(everything, everything)})
                  .data_flow.at("contents of data"));
    EXPECT_NE(flow.at("contents of data"),
              judge_fill_then_read({}, false).data_flow.at("contents of data"));
}

TEST(ReferenceModel, ProgramsThatWereBuiltRightHaveNoHazard) {
    for (std::uint32_t seed = 0; seed < program_count(60); ++seed) {
        const auto program = generate_program(seed);
        const ModelVerdict verdict = judge(program);
        ASSERT_TRUE(verdict.hazards.empty())
            << "seed " << seed << ": " << verdict.hazards[0].resource << " at "
            << testing::PrintToString(verdict.hazards[0].later) << "\n"
            << listing(program);
    }
}

TEST(ReferenceModel, FaultyProgramsHaveEveryKindOfRaceAndSomeHaveNone) {
    std::set<HazardKind> kinds;
    int harmless = 0;
    for (std::uint32_t seed = 0; seed < 60; ++seed) {
        const ModelVerdict verdict = judge(generate_program(seed, {.barriers = Barriers::Faulty}));
        harmless += verdict.hazards.empty() ? 1 : 0;
        for (const ModelHazard& hazard : verdict.hazards) {
            kinds.insert(hazard.kind);
        }
    }
    EXPECT_THAT(kinds, testing::ElementsAre(HazardKind::ReadAfterWrite, HazardKind::WriteAfterRead,
                                            HazardKind::WriteAfterWrite));
    EXPECT_GT(harmless, 0);
}

} // namespace
} // namespace barrier::sync
