#include <algorithm>
#include <bit>

#include "tests/support/model/reference_model.h"
#include "tests/support/scenario/generator.h"
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

/// A program of which a second run changes the calls. These are all among 10,000 of each kind.
struct Unsettled {
    const char* name;
    std::uint32_t seed;
    std::uint32_t steps;
    Barriers barriers;
    OptimizeOptions options;
};

const Unsettled unsettled_programs[] = {
    // The first run finds no better order for the input's transitions, and the second for its own.
    {"NewTransitionsAllowAnotherOrder", 8100, 14, Barriers::Right, {.reorder = true}},
    // A late call has the masks for the job of the next submission's first.
    {"ALateCallTakesOverTheFirstCallOfTheNextSubmission", 7997, 14, Barriers::Right, {}},
    // The new order has a late call that can do the job of the next submission's first.
    {"AMovedCallTakesOverTheFirstCallOfTheNextSubmission",
     7997,
     14,
     Barriers::Right,
     {.reorder = true}},
    // In the rest, --fix adds a call that can also do the job of one in another submission.
    {"AnAddedCallTakesOverTheLastCallOfTheSubmissionBefore",
     4874,
     9,
     Barriers::Faulty,
     {.fix = true}},
    {"TwoSubmissionsShareTheJobOfAThirdCall", 9578, 17, Barriers::Faulty, {.fix = true}},
    {"AnAddedCallTakesOverTheLastCallOfTheSubmissionBeforeTheLast",
     6629,
     12,
     Barriers::Faulty,
     {.fix = true}},
    {"AnAddedCallTakesOverTheFirstCallOfTheNextSubmission",
     7864,
     14,
     Barriers::Faulty,
     {.fix = true}},
    {"AnAddedCallTakesOverTheOnlyCallOfTheSubmissionBefore",
     8928,
     16,
     Barriers::Faulty,
     {.fix = true}},
};

bool is_unsettled(std::uint32_t seed, const ProgramShape& shape, const OptimizeOptions& options) {
    return std::any_of(
        std::begin(unsettled_programs), std::end(unsettled_programs), [&](const Unsettled& each) {
            return each.seed == seed && each.steps == shape.steps &&
                   each.barriers == shape.barriers && each.options.fix == options.fix &&
                   each.options.reorder == options.reorder;
        });
}

/// Empty if the optimizer has kept all its promises.
std::string broken_promise(const std::vector<Record>& program, const OptimizeOptions& options,
                           bool settles) {
    const ModelVerdict before = judge(program);
    const Optimized optimized(program, options);
    const OptimizeResult& result = optimized.result;
    const ModelVerdict after = judge(optimized.records);
    const auto broken = [&](const std::string& promise) {
        return promise + " in\n" + listing(optimized.records);
    };
    for (const std::string& resource : after.endangered()) {
        if (!before.endangered().contains(resource)) {
            return broken("a new hazard on " + resource);
        }
    }
    if (after.data_flow != before.data_flow) {
        return broken("another data flow");
    }
    if (result.after.barrier_calls != optimized.barriers.size()) {
        return broken("a wrong count of calls");
    }
    if (!options.fix && result.after.barrier_calls > result.before.barrier_calls) {
        return broken("more calls");
    }
    if (after.hazards.empty()) {
        if (result.after.barrier_calls != result.lower_bound) {
            return broken("a lower bound of " + std::to_string(result.lower_bound));
        }
        const Optimized again(optimized.records, options);
        if (settles && again.outline != optimized.outline) {
            return broken("a second run moves a call:\n" + listing(again.records) + "for what was");
        }
    }
    return "";
}

void expect_promises_kept(Barriers barriers, const OptimizeOptions& options) {
    const std::uint32_t count = program_count(60);
    for (std::uint32_t seed = 0; seed < count; ++seed) {
        const ProgramShape shape{.barriers = barriers, .steps = 2 + 16 * seed / count};
        const auto program = generate_program(seed, shape);
        std::string broken;
        try {
            broken = broken_promise(program, options, !is_unsettled(seed, shape, options));
        } catch (const UnsoundResult& error) {
            broken = error.what();
        }
        EXPECT_TRUE(broken.empty())
            << "seed " << seed << ", " << shape.steps << " steps: " << broken << "\nfrom\n"
            << listing(program);
    }
}

TEST(OptimizeProperty, RightProgramsComeOutRightMinimalAndSettled) {
    expect_promises_kept(Barriers::Right, {});
}

TEST(OptimizeProperty, ReorderedProgramsComeOutRightMinimalAndSettled) {
    expect_promises_kept(Barriers::Right, {.reorder = true});
}

TEST(OptimizeProperty, FaultyProgramsGetNoWorse) { expect_promises_kept(Barriers::Faulty, {}); }

TEST(OptimizeProperty, ReorderedFaultyProgramsGetNoWorse) {
    expect_promises_kept(Barriers::Faulty, {.reorder = true});
}

TEST(OptimizeProperty, FixedProgramsComeOutMinimalAndSettled) {
    expect_promises_kept(Barriers::Faulty, {.fix = true});
}

TEST(OptimizeProperty, TheFewProgramsThatASecondRunChangesOnlyLoseACall) {
    for (const Unsettled& each : unsettled_programs) {
        SCOPED_TRACE(each.name);
        const auto program =
            generate_program(each.seed, {.barriers = each.barriers, .steps = each.steps});
        EXPECT_EQ(broken_promise(program, each.options, false), "");
        const Optimized first(program, each.options);
        EXPECT_EQ(broken_promise(first.records, each.options, true), "");
        EXPECT_LT(Optimized(first.records, each.options).barriers.size(), first.barriers.size());
    }
}

TEST(OptimizeProperty, FixMendsEveryRaceOnOneQueue) {
    for (std::uint32_t seed = 0; seed < program_count(60); ++seed) {
        const auto program =
            generate_program(seed, {.barriers = seed % 2 == 0 ? Barriers::Faulty : Barriers::None,
                                    .steps = 10,
                                    .timeline = false});
        const Optimized fixed(program, {.fix = true, .reorder = seed % 4 < 2});
        const ModelVerdict after = judge(fixed.records);
        ASSERT_THAT(after.endangered(), testing::IsEmpty()) << "seed " << seed << "\n"
                                                            << listing(fixed.records) << "from\n"
                                                            << listing(program);
        ASSERT_EQ(after.data_flow, judge(program).data_flow) << "seed " << seed;
    }
}

/// The most intervals, each of which must hold a barrier, that have no position in common. For a
/// program of one submission.
std::uint64_t disjoint_intervals(const Optimized& program) {
    // A position is a number of whole commands and passes before it.
    std::vector<std::uint32_t> before;
    std::uint32_t count = 0;
    bool in_pass = false;
    for (const Command& command : program.commands) {
        before.push_back(count);
        in_pass = std::holds_alternative<BeginPass>(command.op) ||
                  (in_pass && !std::holds_alternative<EndPass>(command.op));
        count += in_pass || std::holds_alternative<Barrier>(command.op) ? 0 : 1;
    }
    std::set<std::pair<std::uint32_t, std::uint32_t>> by_end;
    for (const auto& [earlier, later] : judge(program.records).parted) {
        by_end.emplace(later == Place{} ? count : before[later.command],
                       earlier == Place{} ? 0 : before[earlier.command] + 1);
    }
    std::uint64_t disjoint = 0;
    std::uint32_t free_from = 0;
    for (const auto& [last, first] : by_end) {
        if (first <= last && first >= free_from) {
            ++disjoint;
            free_from = last + 1;
        }
    }
    return disjoint;
}

TEST(OptimizeProperty, TheLowerBoundIsAsManyDisjointIntervalsAsTheModelFinds) {
    for (std::uint32_t seed = 0; seed < program_count(100); ++seed) {
        const auto program = generate_program(seed, {.steps = 2 + seed % 20, .timeline = false});
        const Optimized optimized(program, {.reorder = seed % 3 == 0});
        const std::uint64_t proven = disjoint_intervals(optimized);
        ASSERT_EQ(optimized.result.lower_bound, proven) << "seed " << seed << "\n"
                                                        << listing(optimized.records);
        ASSERT_EQ(optimized.barriers.size(), proven) << "seed " << seed;
    }
}

/// Puts a full barrier after each command whose bit is set.
std::vector<Record> with_barriers_after(std::vector<Record> program, std::uint32_t positions) {
    for (Record& record : program) {
        if (auto* list = std::get_if<CommandList>(&record)) {
            std::vector<Command> commands;
            for (std::size_t i = 0; i < list->commands.size(); ++i) {
                commands.push_back(list->commands[i]);
                if ((positions >> i & 1U) != 0) {
                    commands.push_back(
                        {Barrier{.dependencies = {dependency(everything, everything)}}});
                }
            }
            list->commands = commands;
        }
    }
    return program;
}

/// The most barriers that one chain of conflicting commands needs, which no order can go below.
std::uint64_t longest_chain(const std::vector<Record>& unsynchronized, std::uint32_t steps) {
    const std::vector<ModelHazard> conflicts = judge(unsynchronized).hazards;
    std::vector<std::uint64_t> level(steps);
    for (const ModelHazard& conflict : conflicts) {
        level[conflict.later.command] =
            std::max(level[conflict.later.command], level[conflict.earlier.command] + 1);
    }
    return *std::max_element(level.begin(), level.end());
}

TEST(OptimizeProperty, SmallProgramsMatchAnExhaustiveSearch) {
    constexpr std::uint32_t steps = 7;
    constexpr std::uint32_t everywhere = (1U << (steps - 1)) - 1;
    for (std::uint32_t seed = 0; seed < program_count(20); ++seed) {
        const auto bare = generate_program(seed, {Barriers::None, steps, false, false});
        int fewest = steps;
        for (std::uint32_t positions = 0; positions <= everywhere; ++positions) {
            if (std::popcount(positions) < fewest &&
                judge(with_barriers_after(bare, positions)).hazards.empty()) {
                fewest = std::popcount(positions);
            }
        }
        const auto cautious = with_barriers_after(bare, everywhere);
        SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + listing(bare));
        ASSERT_EQ(Optimized(cautious).barriers.size(), fewest);
        ASSERT_EQ(Optimized(bare, {.fix = true}).barriers.size(), fewest);
        ASSERT_EQ(Optimized(cautious, {.reorder = true}).barriers.size(),
                  longest_chain(bare, steps));
    }
}

} // namespace
} // namespace barrier::sync
