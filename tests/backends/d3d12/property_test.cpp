// Generated programs, lowered both ways.
#include "replay/run/replay.h"
#include "sync/rules/subresources.h"
#include "tests/support/scenario/generator.h"
#include "tests/sync/optimized.h"

#include "tests/backends/d3d12/planned.h"

namespace barrier::backends::d3d12 {
namespace {

/// An access as the hazard checker's model has it, and the steps that make it.
struct Made {
    sync::Use use;
    std::uint32_t position = 0;
    const Resource* resource = nullptr;
    std::size_t first_step = 0;
    std::size_t last_step = 0;
    Usage usage{};
};

bool meet(const sync::Use& use, const ByteRange& bytes, const ImageRange& range) {
    return use.image != ImageId::None
               ? sync::overlap(use.range, range)
               : Span{use.bytes.offset, use.bytes.offset + use.bytes.size}.overlaps(
                     {bytes.offset, bytes.offset + bytes.size});
}

Made find_steps(const sync::Use& use, std::uint32_t position, const Execution& execution,
                const Objects& objects) {
    const std::string name =
        use.image != ImageId::None ? objects.name(use.image) : objects.name(use.buffer);
    Made made{use, position};
    for (std::size_t index = 0; index < execution.steps.size(); ++index) {
        for (const Touch& touch : execution.steps[index].touches) {
            if (execution.steps[index].position == position && touch.resource->name == name &&
                any(touch.usage & write_usages) >= use.writes &&
                meet(use, {touch.bytes.offset - touch.resource->base, touch.bytes.size},
                     touch.range)) {
                made.first_step = made.resource != nullptr ? made.first_step : index;
                made.last_step = index;
                made.resource = touch.resource;
                made.usage |= touch.usage;
            }
        }
    }
    return made;
}

bool is_barrier_between(const Made& earlier, const Made& later, const Execution& execution) {
    const auto names = [&](const auto& group) {
        return std::ranges::any_of(
            group, [&](const auto& each) { return each.resource == later.resource; });
    };
    return std::ranges::any_of(execution.barriers, [&](const BarrierCall& call) {
        return call.before_step > earlier.first_step && call.before_step <= later.last_step &&
               (names(call.legacy) || names(call.buffers) || names(call.textures));
    });
}

/// The rule checker trusts the steps' touches. This starts from the trace instead: each of its
/// accesses is among them, and a barrier stands between each two that conflict.
std::string lost_dependency(const Execution& execution, const Objects& objects, bool model) {
    const Usage ordered_anyway = Usage::RenderTarget | Usage::DepthWrite |
                                 (model == legacy ? Usage::CopyDest | Usage::ResolveDest : Usage{});
    sync::UseFinder finder(objects);
    std::vector<Made> all;
    std::uint32_t position = 0;
    for_each_command(objects, *execution.submission, [&](const Command& command) {
        ++position;
        for (const sync::Use& use : finder.uses(command)) {
            // Direct3D has no passes, so only a clear is left of their loads and stores.
            if (use.role != sync::Role::Store && !use.discards &&
                (use.role != sync::Role::Load || use.writes)) {
                all.push_back(find_steps(use, position, execution, objects));
            }
        }
    });
    for (const Made& later : all) {
        if (later.resource == nullptr) {
            return "no step makes an access of command " + std::to_string(later.position);
        }
        for (const Made& earlier : all) {
            if (earlier.position < later.position && earlier.resource == later.resource &&
                meet(earlier.use, later.use.bytes, later.use.range) &&
                (earlier.use.writes || later.use.writes) &&
                !(earlier.use.atomic && later.use.atomic) &&
                !any(earlier.usage & later.usage & ordered_anyway) &&
                !is_barrier_between(earlier, later, execution)) {
                return "nothing orders commands " + std::to_string(earlier.position) + " and " +
                       std::to_string(later.position) + " on " + later.resource->name;
            }
        }
    }
    return "";
}

std::string all_problems(const std::vector<Record>& records, bool model, bool spoiled = false) {
    std::string lost;
    const Plan plan(records, model, [&](Execution& execution, const Objects& objects) {
        if (spoiled) {
            execution.barriers.clear();
        }
        lost += lost_dependency(execution, objects, model);
    });
    return lost + (spoiled ? "" : plan.complaints);
}

/// Every other one is optimized, and every fourth also reordered.
std::vector<Record> varied_program(std::uint32_t seed) {
    const std::vector<Record> program = generate_program(seed);
    return seed % 2 == 0 ? program : sync::Optimized(program, {.reorder = seed % 4 == 1}).records;
}

TEST(D3d12Property, BothLoweringsObeyTheRulesAndKeepEveryDependency) {
    ASSERT_THAT(all_problems(generate_program(0), enhanced, true), HasSubstr("nothing orders"));
    for (std::uint32_t seed = 0; seed < program_count(150); ++seed) {
        const std::vector<Record> program = varied_program(seed);
        for (const bool model : {legacy, enhanced}) {
            ASSERT_EQ(all_problems(program, model), "")
                << "seed " << seed << (model == legacy ? ", legacy\n" : ", enhanced\n")
                << sync::listing(program);
        }
    }
}

TEST(D3d12Property, AProgramWithHazardsStillGetsLegalBarriers) {
    for (std::uint32_t seed = 0; seed < program_count(50); ++seed) {
        const std::vector<Record> program = generate_program(seed, {.barriers = Barriers::Faulty});
        for (const bool model : {legacy, enhanced}) {
            const Plan plan(program, model);
            ASSERT_THAT(plan.faults, testing::Each("D3D12-hazard")) << "seed " << seed << '\n'
                                                                    << plan.complaints;
        }
    }
}

TEST(D3d12Property, TheDeviceComputesWhatVulkansDoes) {
    const auto hashes = [](const std::vector<Record>& records, const char* backend) {
        TraceReader trace(records);
        std::vector<std::uint64_t> values;
        for (const replay::ReplayedOutput& output :
             replay::replay(trace, {.backend = backend}, {}).outputs) {
            values.push_back(output.hash);
        }
        return values;
    };
    for (std::uint32_t seed = 0; seed < program_count(8); ++seed) {
        const std::vector<Record> program = varied_program(seed);
        const std::vector<std::uint64_t> expected = hashes(program, "vulkan");
        ASSERT_THAT(expected, testing::Not(IsEmpty()));
        ASSERT_EQ(hashes(program, "d3d12"), expected) << "seed " << seed << '\n'
                                                      << sync::listing(program);
    }
}

} // namespace
} // namespace barrier::backends::d3d12
