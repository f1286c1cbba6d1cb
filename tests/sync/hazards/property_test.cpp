#include <algorithm>

#include "tests/support/model/reference_model.h"
#include "tests/support/scenario/generator.h"
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

/// Empty if the two agree. What follows a race is a matter of taste, so for each resource only the
/// first command that races must be the same.
std::string disagreement(const std::vector<Record>& program) {
    std::map<std::string, ModelHazard> expected;
    for (const ModelHazard& hazard : judge(program).hazards) {
        expected.emplace(hazard.resource, hazard);
    }
    const std::vector<Hazard> found = findings(program).hazards;
    const auto key = [](Place place) { return std::pair(place.serial, place.command); };
    for (const Hazard& hazard : found) {
        const auto first = expected.find(hazard.resource);
        if (first == expected.end() || (hazard.later.place.serial != 0 &&
                                        key(hazard.later.place) < key(first->second.later))) {
            return "false " + std::string(kind_name(hazard.kind)) + " on " + hazard.resource +
                   " at " + testing::PrintToString(hazard.later.place) + ": " + hazard.cause;
        }
    }
    for (const auto& entry : expected) {
        const ModelHazard& wanted = entry.second;
        if (std::none_of(found.begin(), found.end(), [&](const Hazard& hazard) {
                return hazard.resource == wanted.resource && hazard.later.place == wanted.later;
            })) {
            return "missed " + std::string(kind_name(wanted.kind)) + " on " + wanted.resource +
                   " at " + testing::PrintToString(wanted.later) + " against " +
                   testing::PrintToString(wanted.earlier);
        }
    }
    return "";
}

/// Programs grow with the seed, so that the first one to fail is a short one.
void expect_agreement(ProgramShape shape, std::uint32_t usual_count) {
    const std::uint32_t count = program_count(usual_count);
    for (std::uint32_t seed = 0; seed < count; ++seed) {
        shape.steps = 2 + 20 * seed / count;
        const auto program = generate_program(seed, shape);
        EXPECT_EQ(disagreement(program), "") << "seed " << seed << ", " << shape.steps << " steps\n"
                                             << listing(program);
    }
}

TEST(CheckProperty, AgreesWithTheModelOnRightPrograms) { expect_agreement({}, 100); }

TEST(CheckProperty, AgreesWithTheModelOnFaultyPrograms) {
    expect_agreement({.barriers = Barriers::Faulty}, 300);
}

TEST(CheckProperty, AgreesWithTheModelOnProgramsWithoutBarriers) {
    expect_agreement({.barriers = Barriers::None}, 50);
}

/// The program, of one command list, with the hazard's missing dependency added before its later
/// command, or before that command's pass.
std::vector<Record> with_fix(std::vector<Record> program, const Hazard& hazard) {
    for (Record& record : program) {
        if (auto* list = std::get_if<CommandList>(&record)) {
            auto place = list->commands.begin() + hazard.later.place.command;
            while (std::holds_alternative<Draw>(place->op) ||
                   std::holds_alternative<EndPass>(place->op)) {
                --place;
            }
            list->commands.insert(place, {Barrier{.dependencies = {hazard.missing}}});
        }
    }
    return program;
}

TEST(CheckProperty, AddingTheMissingDependenciesOneByOneMendsAProgram) {
    for (std::uint32_t seed = 0; seed < program_count(40); ++seed) {
        auto program =
            generate_program(seed, {.barriers = Barriers::Faulty, .steps = 8, .timeline = false});
        for (int round = 0; round < 40; ++round) {
            const std::vector<Hazard> found = findings(program).hazards;
            if (found.empty()) {
                break;
            }
            program = with_fix(program, found.front());
        }
        ASSERT_THAT(judge(program).endangered(), testing::IsEmpty()) << "seed " << seed << "\n"
                                                                     << listing(program);
    }
}

} // namespace
} // namespace barrier::sync
