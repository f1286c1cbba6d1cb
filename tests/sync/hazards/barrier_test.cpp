// Masks, ranges, chains and layouts, within one submission.
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

using testing::HasSubstr;

/// A dispatch writes a buffer, barriers follow, and a command reads it.
std::string write_then(Act (*read)(const Part&), const std::vector<Dependency>& barriers,
                       bool in_draw = false) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.dispatch({writes(data)});
    for (const Dependency& each : barriers) {
        frame.barrier({each});
    }
    in_draw ? frame.render({}, {read(data)}) : frame.dispatch({read(data)});
    return hazards(frame);
}

const std::string stale_data = "read-after-write data";

TEST(CheckBarrier, EachKindOfConflictIsAHazardWithoutABarrier) {
    const auto pair = [](Act (*first)(const Part&), Act (*second)(const Part&)) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.dispatch({first(data)});
        frame.dispatch({second(data)});
        return hazards(frame);
    };
    EXPECT_EQ(pair(writes, reads), stale_data);
    EXPECT_EQ(pair(reads, writes), "write-after-read data");
    EXPECT_EQ(pair(writes, writes), "write-after-write data");
    EXPECT_EQ(pair(reads, reads), clean);
    EXPECT_EQ(pair(adds_atomically, reads), stale_data);
    EXPECT_EQ(pair(adds_atomically, adds_atomically), clean);
    EXPECT_EQ(pair(writes, ignores), clean);
}

TEST(CheckBarrier, AHazardNamesBothCommandsAndTheMissingDependency) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const Place write = frame.fill(data.at(256, 256));
    frame.dispatch({reads(frame.buffer("other"))});
    const Place read = frame.dispatch({uniform(data)});

    const Hazard hazard = only_hazard(frame);
    EXPECT_EQ(hazard.earlier.place, write);
    EXPECT_EQ(hazard.later.place, read);
    EXPECT_EQ(hazard.part, "bytes 256-511");
    EXPECT_TRUE(hazard.rests_on_binding);
    EXPECT_EQ(source_of(hazard.missing),
              (Scope{Stage::Clear | Stage::Copy, Access::TransferWrite}));
    EXPECT_EQ(destination_of(hazard.missing), compute_uniform);
}

TEST(CheckBarrier, IndirectArgumentsAreNotProtectedAsIndices) {
    const auto draw_after = [](Scope to, bool indices_too) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.dispatch({writes(data.at(0, 512))});
        frame.barrier(data, {Stage::ComputeShader, Access::ShaderWrite}, to);
        frame.render({}, {arguments(data), indices(data.at(indices_too ? 256 : 512, 256))});
        return hazards(frame);
    };
    EXPECT_EQ(draw_after({Stage::VertexInput, Access::IndexRead}, false), stale_data);
    EXPECT_EQ(draw_after(indirect_read, false), clean);
    EXPECT_EQ(draw_after(indirect_read, true), stale_data);
    EXPECT_EQ(draw_after(indirect_read | index_read, true), clean);
}

TEST(CheckBarrier, ARangeLimitsVisibilityButNotExecution) {
    const auto overwrite = [](bool first_writes, ByteRange covered) {
        Scenario frame;
        const Part data = frame.buffer("data");
        const Part other = frame.buffer("other");
        first_writes ? frame.copy(other, data.at(512, 256))
                     : frame.copy(data.at(512, 256), other.at(256, 256));
        frame.barrier(data.at(covered.offset, covered.size), transfer_write, transfer_write);
        frame.copy(other, data.at(512, 256));
        return hazards(frame);
    };
    EXPECT_EQ(overwrite(true, {0, 256}), "write-after-write data");
    EXPECT_EQ(overwrite(true, {512, 255}), "write-after-write data");
    EXPECT_EQ(overwrite(true, {512, 256}), clean);
    EXPECT_EQ(overwrite(false, {0, 256}), clean);
}

TEST(CheckBarrier, ADynamicOffsetSelectsTheBytesThatAreRead) {
    const auto at_offset = [](std::uint64_t offset, bool copy_first) {
        Scenario frame;
        const Part data = frame.buffer("data", {.size = 512});
        const Part staging = frame.buffer("staging");
        for (const bool copies : {copy_first, !copy_first}) {
            copies ? frame.copy(staging, data.at(0, 256))
                   : frame.dispatch({dynamic_uniform(data.at(offset, 64))});
        }
        return hazards(frame);
    };
    EXPECT_EQ(at_offset(256, true), clean);
    EXPECT_EQ(at_offset(256, false), clean);
    EXPECT_EQ(at_offset(0, true), stale_data);
}

TEST(CheckBarrier, AnEmptySourceChainsToNothingNotEvenToAllCommands) {
    const auto second_from = [](Stage source) {
        return write_then(reads, {dependency(compute_write, only(Stage::AllCommands)),
                                  dependency(only(source), compute_read)});
    };
    EXPECT_EQ(second_from(Stage::Copy), clean);
    EXPECT_EQ(second_from(Stage::None), stale_data);
    EXPECT_EQ(second_from(Stage::TopOfPipe), stale_data);
}

TEST(CheckBarrier, ShaderReadCoversStorageButNotUniforms) {
    const Dependency shader_read =
        dependency(compute_write, {Stage::ComputeShader, Access::ShaderRead});
    EXPECT_EQ(write_then(reads, {shader_read}), clean);
    EXPECT_EQ(write_then(uniform, {shader_read}), stale_data);
    EXPECT_EQ(write_then(reads, {dependency(compute_write, compute_sample)}), stale_data);
    EXPECT_EQ(write_then(uniform,
                         {dependency(compute_write, {Stage::ComputeShader, Access::MemoryRead})}),
              clean);
}

TEST(CheckBarrier, GroupsOfStagesStandForTheirMembers) {
    const auto to = [](Stage stages) {
        return dependency(compute_write, {stages, Access::MemoryRead});
    };
    const auto vertex_reads = [](const Part& part) { return in_vertex_shader(reads(part)); };
    EXPECT_EQ(write_then(vertices, {to(Stage::VertexInput)}, true), clean);
    EXPECT_EQ(write_then(indices, {to(Stage::VertexInput)}, true), clean);
    EXPECT_EQ(write_then(vertex_reads, {to(Stage::PreRasterizationShaders)}, true), clean);
    EXPECT_EQ(write_then(reads, {to(Stage::PreRasterizationShaders)}, true), stale_data);
    EXPECT_EQ(write_then(arguments, {to(Stage::AllGraphics)}, true), clean);
    EXPECT_EQ(write_then(reads, {to(Stage::AllGraphics)}), stale_data);
}

TEST(CheckBarrier, ExecutionScopesGrowAlongThePipeline) {
    const auto overwrite = [](Stage from, Stage to) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.render({}, {in_vertex_shader(reads(data))});
        frame.barrier(only(from), only(to));
        frame.render({}, {writes(data)});
        return hazards(frame);
    };
    EXPECT_EQ(overwrite(Stage::ColorAttachmentOutput, Stage::DrawIndirect), clean);
    EXPECT_EQ(overwrite(Stage::BottomOfPipe, Stage::TopOfPipe), clean);
    EXPECT_EQ(overwrite(Stage::VertexInput, Stage::FragmentShader), "write-after-read data");
    EXPECT_EQ(overwrite(Stage::VertexShader, Stage::LateFragmentTests), "write-after-read data");
    EXPECT_EQ(overwrite(Stage::TopOfPipe, Stage::AllCommands), "write-after-read data");
    EXPECT_EQ(overwrite(Stage::AllCommands, Stage::BottomOfPipe), "write-after-read data");
}

TEST(CheckBarrier, AllGraphicsHoldsBackWhatItsIndirectStageDoes) {
    for (const Stage to : {Stage::DrawIndirect, Stage::AllGraphics}) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.render({}, {reads(data)});
        frame.barrier(only(Stage::FragmentShader), only(to));
        frame.dispatch({writes(data)});
        EXPECT_EQ(hazards(frame), clean) << to_string(to);
    }
}

TEST(CheckBarrier, AccessScopesDoNotGrow) {
    EXPECT_EQ(write_then(reads, {dependency(compute_write, vertex_read)}, true), stale_data);
    EXPECT_EQ(write_then(reads, {dependency(compute_write, fragment_read)}, true), clean);
}

TEST(CheckBarrier, TheEndsOfThePipelineCarryNoAccess) {
    EXPECT_THAT(
        write_then(reads, {dependency({Stage::BottomOfPipe, Access::MemoryWrite}, compute_read)}),
        HasSubstr(stale_data));
    EXPECT_THAT(
        write_then(reads, {dependency(compute_write, {Stage::TopOfPipe, Access::MemoryRead})}),
        HasSubstr(stale_data));
}

TEST(CheckBarrier, AnAccessThatNoNamedStageCanMakeIsInvalid) {
    EXPECT_THAT(
        write_then(reads, {dependency(compute_write, {Stage::ComputeShader,
                                                      Access::TransferRead | Access::ShaderRead})}),
        testing::StartsWith("invalid-barrier"));
}

TEST(CheckBarrier, OneLinkOfAChainCanFlushAndAnotherReveal) {
    const Dependency flush = dependency(compute_write, only(Stage::Copy));
    const Dependency reveal = dependency(only(Stage::Copy), compute_read);
    EXPECT_EQ(write_then(reads, {flush, reveal}), clean);
    EXPECT_EQ(write_then(reads, {reveal, flush}), stale_data);
    EXPECT_EQ(write_then(reads, {flush, dependency(only(Stage::Blit), compute_read)}), stale_data);
    EXPECT_EQ(write_then(reads, {flush, dependency(only(Stage::Copy), only(Stage::VertexShader)),
                                 dependency(only(Stage::FragmentShader), compute_read)}),
              clean);
    EXPECT_EQ(
        write_then(reads, {dependency(only(Stage::ComputeShader), only(Stage::Copy)), reveal}),
        stale_data);
}

TEST(CheckBarrier, TheDependenciesOfOneCallDoNotChain) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.dispatch({writes(data)});
    frame.barrier({dependency(compute_write, only(Stage::Copy)),
                   dependency(only(Stage::Copy), compute_read)});
    frame.dispatch({reads(data)});
    EXPECT_EQ(hazards(frame), stale_data);
}

TEST(CheckBarrier, AWriteAfterASynchronizedReadOnlyWaitsForTheReads) {
    const auto overwrite = [](Stage waited_for) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.fill(data);
        frame.barrier(transfer_write, compute_read | fragment_read);
        frame.render({}, {reads(data)});
        frame.dispatch({reads(data)});
        frame.barrier(only(waited_for), only(Stage::Clear));
        frame.fill(data);
        return hazards(frame);
    };
    EXPECT_EQ(overwrite(Stage::ComputeShader | Stage::FragmentShader), clean);
    EXPECT_EQ(overwrite(Stage::ComputeShader), "write-after-read data");
}

TEST(CheckBarrier, AWriteAfterAWriteNeedsMoreThanOrder) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.dispatch({writes(data)});
    frame.barrier(only(Stage::AllCommands), only(Stage::AllCommands));
    frame.dispatch({writes(data)});
    EXPECT_EQ(hazards(frame), "write-after-write data");
}

TEST(CheckBarrier, ABarrierDoesNothingForALaterWrite) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.dispatch({writes(data)});
    frame.barrier(everything, everything);
    frame.dispatch({writes(data)});
    frame.dispatch({reads(data)});
    EXPECT_EQ(hazards(frame), stale_data);
}

TEST(CheckBarrier, ABarrierOnOneMipLeavesTheNextUnprotected) {
    Scenario frame;
    const Part bloom = frame.image("bloom", Layout::General, {.mips = 2});
    frame.clear(bloom);
    frame.barrier(bloom.mip(0), transfer_write, compute_sample);
    frame.dispatch({samples(bloom)});
    const Hazard hazard = only_hazard(frame);
    EXPECT_EQ(hazard.kind, HazardKind::ReadAfterWrite);
    EXPECT_EQ(hazard.part, "mip 1");
}

TEST(CheckBarrier, LayersAndAspectsAreTrackedApart) {
    Scenario frame;
    const Part array = frame.image("array", Layout::General, {.layers = 2});
    const Part both = frame.image("both", Layout::General, {.format = Format::D32SfloatS8Uint});
    frame.clear(array.layer(0));
    frame.clear(both.aspect(Aspect::Stencil));
    frame.dispatch({samples(array.layer(1)), samples(both.aspect(Aspect::Depth))});
    EXPECT_EQ(hazards(frame), clean);
}

TEST(CheckBarrier, CopiesToDifferentTexelsOfOneMipDoNotConflict) {
    const auto second_at = [](std::int32_t x) {
        Scenario frame;
        const Part atlas = frame.image("atlas", Layout::TransferDst);
        const Part staging = frame.buffer("staging");
        for (const std::int32_t left : {0, x}) {
            const BufferImageCopy tile{
                .layers = {Aspect::Color, 0, 0, 1}, .offset = {left, 0, 0}, .extent = {4, 4, 1}};
            frame.add(CopyBufferToImage{staging.buffer, atlas.image, Layout::TransferDst, {tile}});
        }
        return hazards(frame);
    };
    EXPECT_EQ(second_at(4), clean);
    EXPECT_EQ(second_at(3), "write-after-write atlas");
}

TEST(CheckBarrier, ATransitionIsAWriteBetweenItsTwoScopes) {
    const auto upload = [](Scope from, Scope to, Layout old) {
        Scenario frame;
        const Part image = frame.image("image", Layout::TransferDst);
        frame.clear(image);
        frame.transition(image, from, to, old, Layout::General);
        frame.dispatch({writes(image)});
        return hazards(frame);
    };
    EXPECT_EQ(upload(transfer_write, compute_write, Layout::TransferDst), clean);
    EXPECT_EQ(upload(only(Stage::AllTransfer), compute_write, Layout::TransferDst),
              "write-after-write image");
    EXPECT_EQ(upload(only(Stage::AllTransfer), compute_write, Layout::Undefined),
              "write-after-write image");
    EXPECT_EQ(upload(transfer_write, only(Stage::ComputeShader), Layout::TransferDst),
              "write-after-write image");
}

TEST(CheckBarrier, OnlyAChainOrAllCommandsReachesATransition) {
    const auto sample = [](Scope transition_to, Scope from) {
        Scenario frame;
        const Part image = frame.image("image", Layout::TransferDst);
        frame.transition(image, no_scope, transition_to, Layout::TransferDst,
                         Layout::ShaderReadOnly);
        frame.barrier(from, compute_sample);
        frame.dispatch({samples(image)});
        return hazards(frame);
    };
    EXPECT_EQ(sample(no_scope, only(Stage::AllCommands)), clean);
    EXPECT_EQ(sample(only(Stage::Copy), only(Stage::Copy)), clean);
    EXPECT_EQ(sample(no_scope, transfer_write | compute_write), "read-after-write image");
}

TEST(CheckBarrier, TransitionsOnOneQueueFollowEachOther) {
    Scenario frame;
    const Part image = frame.image("image", Layout::TransferDst);
    frame.transition(image, no_scope, no_scope, Layout::TransferDst, Layout::General);
    frame.transition(image, no_scope, compute_sample, Layout::General, Layout::ShaderReadOnly);
    frame.dispatch({samples(image)});
    EXPECT_EQ(hazards(frame), clean);
}

TEST(CheckBarrier, LayoutsMustBeTheOnesThatTheImageIsIn) {
    const auto change = [](Layout before, Layout after) {
        Scenario frame;
        const Part image = frame.image("image", Layout::TransferSrc);
        frame.transition(image, everything, everything, before, after);
        frame.clear(image);
        return hazards(frame);
    };
    EXPECT_EQ(change(Layout::TransferSrc, Layout::TransferDst), clean);
    EXPECT_EQ(change(Layout::Undefined, Layout::TransferDst), clean);
    EXPECT_EQ(change(Layout::General, Layout::TransferDst), "layout-mismatch image");
    EXPECT_EQ(change(Layout::TransferSrc, Layout::General), "layout-mismatch image");
    EXPECT_THAT(change(Layout::TransferSrc, Layout::Undefined), HasSubstr("invalid-barrier image"));
    EXPECT_THAT(change(Layout::TransferSrc, Layout::Preinitialized),
                HasSubstr("invalid-barrier image"));
}

TEST(CheckBarrier, EqualLayoutsAreIgnoredEvenIfTheyAreWrong) {
    Scenario frame;
    const Part image = frame.image("image", Layout::TransferDst);
    frame.clear(image);
    frame.transition(image, transfer_write, transfer_write, Layout::General, Layout::General);
    frame.clear(image);
    EXPECT_EQ(hazards(frame), clean);
}

TEST(CheckBarrier, AnEventOrdersWhatIsBeforeItsSetWithWhatIsAfterItsWait) {
    const auto at = [](int write_step, int read_step) {
        Scenario frame;
        const Part data = frame.buffer("data");
        const EventId ready = frame.event();
        const Dependency masks = dependency(transfer_write, compute_read);
        for (int step = 0; step < 3; ++step) {
            if (step == write_step) {
                frame.fill(data);
            }
            if (step == read_step) {
                frame.dispatch({reads(data)});
            }
            if (step < 2) {
                step == 0 ? frame.set_event(ready, masks) : frame.wait_event(ready, masks);
            }
        }
        return hazards(frame);
    };
    EXPECT_EQ(at(0, 2), clean);
    EXPECT_EQ(at(1, 2), stale_data);
    EXPECT_EQ(at(0, 1), stale_data);
}

TEST(CheckBarrier, SettingAnEventAgainCountsOnlyAfterAReset) {
    const auto set_twice = [](bool resets) {
        Scenario frame;
        const Part data = frame.buffer("data");
        const EventId ready = frame.event();
        const Dependency masks = dependency(transfer_write, compute_read);
        frame.set_event(ready, masks);
        if (resets) {
            frame.barrier(everything, everything);
            frame.add(ResetEvent{ready, Stage::AllCommands});
            frame.barrier(everything, everything);
        }
        frame.fill(data);
        frame.set_event(ready, masks);
        frame.wait_event(ready, masks);
        frame.dispatch({reads(data)});
        return hazards(frame);
    };
    EXPECT_EQ(set_twice(true), clean);
    EXPECT_THAT(set_twice(false), HasSubstr(stale_data));
}

TEST(CheckBarrier, AnEmptySourceFollowsAnImageBarrierThatHoldsAllCommands) {
    const auto second_transition = [](Stage held) {
        Scenario frame;
        const Part image = frame.image("image", Layout::ShaderReadOnly);
        frame.dispatch({samples(image)});
        frame.barrier(image.in(Layout::ShaderReadOnly), only(Stage::ComputeShader), only(held));
        frame.transition(image, no_scope, transfer_write, Layout::ShaderReadOnly,
                         Layout::TransferDst);
        return verdict(frame);
    };
    EXPECT_EQ(second_transition(Stage::AllCommands), clean);
    EXPECT_EQ(second_transition(Stage::Copy), "write-after-read image");
}

TEST(CheckBarrier, AFirstGenerationCallIsOneDependency) {
    const auto clear_after = [](Dialect dialect) {
        Scenario frame;
        const Part image = frame.image("image", Layout::Undefined);
        frame.add(Barrier{.dependencies = {dependency(no_scope, transfer_write),
                                           dependency(image, no_scope, only(Stage::AllTransfer),
                                                      Layout::Undefined, Layout::TransferDst)},
                          .dialect = dialect});
        frame.clear(image);
        return verdict(frame);
    };
    EXPECT_EQ(clear_after(Dialect::Vulkan1), clean);
    EXPECT_EQ(clear_after(Dialect::Vulkan2), "write-after-write image");
}

} // namespace
} // namespace barrier::sync
