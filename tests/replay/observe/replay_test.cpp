#include <gmock/gmock.h>

#include "format/commands.h"
#include "format/filtered_source.h"
#include "format/io/trace_reader.h"
#include "replay/observe/observe.h"

namespace barrier::replay {
namespace {

using testing::Contains;
using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Removes the barrier calls with these numbers, and counts all.
OpenInput scene_without(const std::string& name, std::function<bool(int)> is_removed,
                        int* count = nullptr) {
    return [=] {
        const auto filter = [=, seen = 0](Record& record) mutable {
            if (auto* list = std::get_if<CommandList>(&record)) {
                std::erase_if(list->commands, [&](const Command& command) {
                    return barrier_call(command) != nullptr && is_removed(seen++);
                });
            }
            if (count != nullptr) {
                *count = seen;
            }
        };
        return TraceReader(std::make_unique<FilteredSource>(
                               open_records(SCENES_FOLDER "/" + name + ".fbs"), filter),
                           name);
    };
}

std::vector<std::uint64_t> hashes_of(const ReplayResult& result) {
    std::vector<std::uint64_t> hashes;
    std::ranges::transform(result.outputs, std::back_inserter(hashes), &ReplayedOutput::hash);
    return hashes;
}

sync::Findings observed(const OpenInput& trace, const ObserveOptions& options = {}) {
    sync::Findings findings = sync::check(trace, {.hazards_only = true}).findings;
    observe(trace, {}, findings, options);
    return findings;
}

class ObservedScene : public testing::TestWithParam<const char*> {};

// Without its barriers nearly all of a scene is suspect, and so has every instrument.
TEST_P(ObservedScene, ReplaysAlikeWithInstrumentsOnEitherKindOfDevice) {
    const OpenInput trace = scene_without(GetParam(), [](int) { return true; });
    TraceReader reader = trace();
    const std::vector<std::uint64_t> expected = hashes_of(replay(reader, {.serialize = true}, {}));
    ASSERT_THAT(expected, Not(IsEmpty()));
    for (const bool as_discrete : {false, true}) {
        sync::Findings findings;
        EXPECT_EQ(hashes_of(observe(trace, {}, findings, {.as_discrete = as_discrete})), expected);
        EXPECT_TRUE(std::ranges::any_of(findings.hazards, [](const sync::Hazard& hazard) {
            return hazard.later.shader.has_value();
        }));
        EXPECT_THAT(findings.unanalyzed,
                    Each(Field(&sync::Unanalyzed::reason, Not(HasSubstr("not observed")))));
    }
}

INSTANTIATE_TEST_SUITE_P(Classic, ObservedScene,
                         testing::Values("addresses", "bloom", "deferred", "shadows"));
INSTANTIATE_TEST_SUITE_P(Modern, ObservedScene,
                         testing::Values("bindless", "meshlets", "ray-shadows"));

class EachBarrier : public testing::TestWithParam<const char*> {};

TEST_P(EachBarrier, IsAHazardWhenRemovedAndAsWrittenAllIsAnalyzedAndValid) {
    int count = 0;
    const OpenInput written = scene_without(
        GetParam(), [](int) { return false; }, &count);
    sync::Findings findings = sync::check(written).findings;
    for (const backends::ValidationMessage& message :
         observe(written, {}, findings, {.validate = true}).messages) {
        ADD_FAILURE() << message.text;
    }
    EXPECT_EQ(findings.hazards.size() + findings.warnings.size() + findings.unanalyzed.size(), 0U);
    ASSERT_GE(count, 4);
    for (int removed = 0; removed < count; ++removed) {
        const sync::Findings broken =
            observed(scene_without(GetParam(), [=](int number) { return number == removed; }));
        EXPECT_FALSE(broken.hazards.empty()) << "without barrier " << removed;
    }
}

INSTANTIATE_TEST_SUITE_P(Modern, EachBarrier,
                         testing::Values("addresses", "bindless", "meshlets", "ray-shadows"));

TEST(TableOfMarks, GrowsWhenFullAndAtItsLargestLeavesTheCommandsAsTheyWereJudged) {
    const OpenInput trace = scene_without("addresses", [](int number) { return number == 3; });
    const sync::Findings grown = observed(trace, {.table_sizes = {16, 1 << 12}});
    EXPECT_EQ(grown.hazards.size(), 1U);
    EXPECT_TRUE(grown.unanalyzed.empty());

    const sync::Findings full = observed(trace, {.table_sizes = {16}});
    EXPECT_TRUE(full.hazards.empty());
    EXPECT_THAT(full.unanalyzed, Contains(Field(&sync::Unanalyzed::reason,
                                                HasSubstr("more places than can be noted"))));
    EXPECT_THAT(full.unanalyzed, Contains(Field(&sync::Unanalyzed::rests_on_data, true)));
}

} // namespace
} // namespace barrier::replay
