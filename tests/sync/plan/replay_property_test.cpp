// Generated programs on a device.
#include "replay/run/replay.h"
#include "tests/support/model/reference_model.h"
#include "tests/support/scenario/generator.h"
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

replay::ReplayResult run_on_device(const std::vector<Record>& records,
                                   const replay::ReplayOptions& options = {}) {
    TraceReader trace(records);
    return replay::replay(trace, options, {});
}

std::vector<std::uint64_t> hashes(const replay::ReplayResult& result) {
    std::vector<std::uint64_t> values;
    for (const replay::ReplayedOutput& output : result.outputs) {
        values.push_back(output.hash);
    }
    return values;
}

std::string messages(const replay::ReplayResult& result) {
    std::string text;
    for (const backends::ValidationMessage& message : result.messages) {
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

/// The program with `change(dependency)` added beside each dependency, or in its place.
template <class F>
std::vector<Record> respelled(std::vector<Record> program, bool beside, F change) {
    for (Record& record : program) {
        auto* list = std::get_if<CommandList>(&record);
        for (std::size_t index = 0; list != nullptr && index < list->commands.size(); ++index) {
            if (auto* call = std::get_if<Barrier>(&list->commands[index].op)) {
                const std::vector<Dependency> written = call->dependencies;
                call->dependencies.resize(beside ? written.size() : 0);
                std::transform(written.begin(), written.end(),
                               std::back_inserter(call->dependencies), change);
            }
        }
    }
    return program;
}

/// The program with `also` added to each stage mask that has one of `named`.
std::vector<Record> widened(const std::vector<Record>& program, Stage named, Stage also) {
    return respelled(program, false, [&](Dependency entry) {
        for (Stage* stages : {&entry.src_stages, &entry.dst_stages}) {
            *stages |= any(*stages & named) ? also : Stage::None;
        }
        return entry;
    });
}

std::string why_only_check_reports(std::vector<Record> program) {
    program = widened(program, Stage::Clear | Stage::Copy, Stage::Clear | Stage::Copy);
    if (findings(program).hazards.empty()) {
        return "a fill taken for a copy";
    }
    program = respelled(program, false, [](Dependency entry) {
        // No generated command has this stage, so only all commands chain to it.
        if (!any(entry.src_stages & ~Stage::TopOfPipe)) {
            entry.src_stages = Stage::AccelerationStructureBuild;
        }
        return entry;
    });
    if (findings(program).hazards.empty()) {
        return "an empty source";
    }
    program = widened(program, Stage::AllGraphics, Stage::AllTransfer);
    std::string reason = "transfers taken for graphics";
    for (const Hazard& hazard : findings(program).hazards) {
        const bool loads = hazard.later.what == "load operation";
        if (any(hazard.earlier.access & hazard.later.access & Access::ShaderStorageWrite)) {
            reason = "two writes by shaders";
        } else if (loads && hazard.earlier.what.ends_with("layout transition")) {
            reason = "a load with order alone";
        } else if (loads && hazard.earlier.what == "store operation") {
            reason = "a load after a store";
        } else {
            return "unexplained: " + hazard.later.what + " after " + hazard.earlier.what;
        }
    }
    return reason;
}

std::string why_only_the_layer_reports(std::vector<Record> program) {
    const auto left = [&] { return messages(run_on_device(program, {.validate = true})); };
    // By the specification, a barrier on one resource already orders all work in its stages.
    program = respelled(program, true, [](const Dependency& entry) {
        return dependency(only(entry.src_stages), only(entry.dst_stages));
    });
    if (left().empty()) {
        return "order beyond the resource";
    }
    program = respelled(program, false, [](Dependency entry) {
        if (entry.old_layout != entry.new_layout) {
            entry.src_stages = Stage::AllCommands;
            entry.src_access = Access::MemoryWrite;
        }
        return entry;
    });
    return left().empty() ? "a transition at the end of a chain" : "unexplained: " + left();
}

/// docs/checking.md has what the specification says of each way in which the two differ.
std::string comparison(const std::vector<Record>& program) {
    const bool ours = !findings(program).hazards.empty();
    const bool theirs = !run_on_device(program, {.validate = true}).messages.empty();
    if (ours != !judge(program).hazards.empty()) {
        return "unexplained: the reference model disagrees with check";
    }
    return ours == theirs ? (ours ? "both report" : "both clean")
           : ours         ? why_only_check_reports(program)
                          : why_only_the_layer_reports(program);
}

TEST(ReplayProperty, CheckAgreesWithTheLayerOrTheSpecificationExplainsWhy) {
    ASSERT_EQ(comparison(fill_then_copy(false)), "both report");
    std::map<std::string, int> tally;
    for (std::uint32_t seed = 0; seed < program_count(12); ++seed) {
        const auto program = generate_program(
            seed, {.barriers = Barriers::Faulty, .steps = 4 + seed % 10, .timeline = false});
        const std::string verdict = comparison(program);
        EXPECT_THAT(verdict, testing::Not(testing::StartsWith("unexplained")))
            << "seed " << seed << "\n"
            << listing(program);
        ++tally[verdict.substr(0, verdict.find(':'))];
    }
    std::cout << testing::PrintToString(tally) << '\n';
}

bool uses_events(const std::vector<Record>& program) {
    return listing(program).find("SetEvent") != std::string::npos;
}

TEST(ReplayProperty, OptimizedProgramsDrawNoValidationMessage) {
    const auto drawn = [](const std::vector<Record>& program) {
        return messages(run_on_device(program, {.validate = true}));
    };
    ASSERT_THAT(drawn(fill_then_copy(false)), testing::HasSubstr("READ_AFTER_WRITE"));
    int inherited = 0;
    for (std::uint32_t seed = 0; seed < program_count(8); ++seed) {
        const auto program = generate_program(seed);
        const Optimized optimized(program, {.reorder = seed % 2 == 0});
        const std::string after = drawn(optimized.records);
        // The commands on events stay as written, and the layer misjudges some spellings.
        if (!after.empty() && uses_events(program) && !drawn(program).empty()) {
            EXPECT_THAT(why_only_the_layer_reports(optimized.records),
                        testing::Not(testing::StartsWith("unexplained")))
                << "seed " << seed << "\n"
                << listing(optimized.records);
            ++inherited;
        } else {
            EXPECT_EQ(after, "") << "seed " << seed << "\n" << listing(optimized.records);
        }
    }
    std::cout << inherited << " kept a false message of their input\n";
}

} // namespace
} // namespace barrier::sync
