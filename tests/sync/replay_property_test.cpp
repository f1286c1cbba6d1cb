// Generated programs on a device.
#include "replay/replay.h"
#include "tests/sync/optimized.h"
#include "tests/sync/support/generator.h"

namespace barrier {
namespace {

ReplayResult run_on_device(const std::vector<Record>& records, const ReplayOptions& options = {}) {
    TraceReader trace(records);
    return replay(trace, options, {});
}

std::vector<std::uint64_t> hashes(const ReplayResult& result) {
    std::vector<std::uint64_t> values;
    for (const ReplayedOutput& output : result.outputs) {
        values.push_back(output.hash);
    }
    return values;
}

std::string messages(const ReplayResult& result) {
    std::string text;
    for (const ValidationMessage& message : result.messages) {
        text += message.text + "\n";
    }
    return text;
}

std::vector<Record> fill_then_copy(bool with_barrier) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const Part result = frame.buffer("result");
    frame.fill(data);
    if (with_barrier) {
        frame.barrier(transfer_write, transfer_read);
    }
    frame.copy(data, result);
    frame.show({result});
    return frame.records();
}

TEST(ReplayProperty, AShuffleChangesAnOutputOnlyIfTheBarrierIsMissing) {
    for (const bool with_barrier : {false, true}) {
        const auto program = fill_then_copy(with_barrier);
        EXPECT_EQ(hashes(run_on_device(program)) == hashes(run_on_device(program, {.shuffle = 1})),
                  with_barrier);
    }
}

TEST(ReplayProperty, OptimizedProgramsComputeTheSameInAnyLegalOrder) {
    for (std::uint32_t seed = 0; seed < program_count(8); ++seed) {
        const auto program = generate_program(seed);
        const auto expected = hashes(run_on_device(program));
        ASSERT_THAT(expected, testing::SizeIs(8));
        ASSERT_EQ(hashes(run_on_device(program, {.shuffle = seed})), expected) << "seed " << seed;
        const Optimized optimized(program, {.reorder = seed % 2 == 0});
        ASSERT_EQ(hashes(run_on_device(optimized.records, {.shuffle = seed + 1})), expected)
            << "seed " << seed;
    }
}

TEST(ReplayProperty, OptimizedProgramsDrawNoValidationMessage) {
    ASSERT_THAT(messages(run_on_device(fill_then_copy(false), {.validate = true})),
                testing::HasSubstr("SYNC-HAZARD"));
    for (std::uint32_t seed = 0; seed < program_count(8); ++seed) {
        const Optimized optimized(generate_program(seed), {.reorder = seed % 2 == 0});
        ASSERT_EQ(messages(run_on_device(optimized.records, {.validate = true})), "")
            << "seed " << seed << "\n"
            << listing(optimized.records);
    }
}

} // namespace
} // namespace barrier
