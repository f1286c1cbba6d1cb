// Each barrier of each scene is removed or weakened in turn.
#include <gmock/gmock.h>

#include "tests/support/advised.h"
#include "tests/support/model/reference_model.h"
#include "tests/support/weakened.h"
#include "traces/scenes.h"

namespace barrier::weakened_scenes_test {

std::set<std::string> named_resources(const sync::Findings& found) {
    std::set<std::string> named;
    for (const sync::Hazard& hazard : found.hazards) {
        named.insert(hazard.resource);
    }
    for (const sync::Unanalyzed& entry : found.unanalyzed) {
        named.insert(entry.resource);
    }
    return named;
}

void expect_mended(const std::vector<Record>& records, sync::Examination& result) {
    const sync::Findings& found = result.results.front().findings;
    std::set<std::string> without_a_fix;
    for (const sync::Hazard& hazard : found.hazards) {
        if (!hazard.is_proved) {
            without_a_fix.insert(hazard.resource);
        }
    }
    const std::vector<Record> mended = applied(records, result.wrappers, result.advice.changes);
    EXPECT_THAT(judge(mended).endangered(), testing::IsSubsetOf(named_resources(found)));
    TraceReader trace(mended);
    for (const sync::Hazard& left : sync::find_hazards(trace).findings.hazards) {
        EXPECT_TRUE(without_a_fix.contains(left.resource))
            << sync::kind_name(left.kind) << " on " << left.resource << ": " << left.cause;
    }
}

struct WeakenedScene : testing::TestWithParam<scenes::Scene> {};

TEST_P(WeakenedScene, HasTheModelsHazardsAndTheProvedFixesMendThem) {
    const std::vector<Record> whole = scene_records(GetParam().name);
    ASSERT_THAT(judge(whole).endangered(), testing::IsEmpty());
    int tried = 0;
    int reported = 0;
    for_each_weakened(
        whole,
        {Damage::Removed, Damage::NoSource, Damage::NoFlush, Damage::NoDestination,
         Damage::NoVisibility},
        [&](const std::vector<Record>& records, const std::string& description) {
            SCOPED_TRACE(description);
            const OpenInput open = [&] { return TraceReader(records); };
            sync::Examination result = sync::examine({&open, 1}, {.hazards_only = true});
            const sync::Findings& found = result.results.front().findings;
            EXPECT_THAT(judge(records).endangered(), testing::IsSubsetOf(named_resources(found)));
            ++tried;
            reported += found.hazards.empty() ? 0 : 1;
            if (!result.advice.changes.empty()) {
                expect_mended(records, result);
            }
        });
    EXPECT_EQ(reported == 0, tried == 0);
}

TEST_P(WeakenedScene, KeepsItsDataFlowUnderEachChangeAndUnderAll) {
    const std::vector<Record> whole = scene_records(GetParam().name);
    const sync::Examination result = examined(whole);
    const std::vector<sync::Change>& changes = result.advice.changes;
    for (std::size_t index = 0; index <= changes.size(); ++index) {
        const std::vector<Record> changed =
            applied(whole, result.wrappers,
                    index < changes.size() ? std::span(changes).subspan(index, 1) : changes);
        EXPECT_THAT(findings_of(changed).hazards, testing::IsEmpty()) << "change " << index;
        const ModelVerdict verdict = judge(changed);
        EXPECT_THAT(verdict.endangered(), testing::IsEmpty()) << "change " << index;
        EXPECT_EQ(verdict.data_flow, judge(whole).data_flow) << "change " << index;
    }
}

INSTANTIATE_TEST_SUITE_P(Suite, WeakenedScene,
                         testing::ValuesIn(scenes::all().begin(), scenes::all().end()),
                         [](const auto& scene) {
                             std::string name = scene.param.name;
                             std::replace(name.begin(), name.end(), '-', '_');
                             return name;
                         });

} // namespace barrier::weakened_scenes_test
