// The host's accesses, aliased memory, undefined contents, and what can't be judged.
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

TEST(CheckMemory, TheHostMayNotOverwriteWhatAFrameInFlightReads) {
    const auto update = [](std::uint64_t offset, int frames_waited_for) {
        Scenario frame;
        const Part uniforms = frame.buffer("uniforms", {.host_visible = true});
        const QueuePoint before = frame.submit();
        frame.render({}, {uniform(uniforms.at(0, 256))});
        const QueuePoint drawn = frame.submit();
        if (frames_waited_for != 0) {
            frame.host_wait(frames_waited_for == 1 ? before : drawn);
        }
        frame.host_write(uniforms.at(offset, 256));
        return hazards(frame);
    };
    EXPECT_EQ(update(0, 0), "write-after-read uniforms");
    EXPECT_EQ(update(0, 1), "write-after-read uniforms");
    EXPECT_EQ(update(0, 2), clean);
    EXPECT_EQ(update(256, 0), clean);
}

TEST(CheckMemory, AHostWaitOnATimelineCoversOnlyTheStagesOfItsSignal) {
    const auto update = [](Stage signalled_at) {
        Scenario frame;
        const Part uniforms = frame.buffer("uniforms", {.host_visible = true});
        const SemaphoreId progress = frame.timeline();
        frame.dispatch({uniform(uniforms)});
        frame.submit({.signals = {{progress, 1, signalled_at}}});
        frame.record(HostWait{.semaphores = {{progress, 1}}});
        frame.host_write(uniforms);
        return hazards(frame);
    };
    EXPECT_EQ(update(Stage::ComputeShader), clean);
    EXPECT_EQ(update(Stage::Copy), "write-after-read uniforms");
}

Findings read_back(Contract contract, Scope to, bool host_waits) {
    Scenario frame(contract);
    const Part result = frame.unwritten_buffer("result", {.host_visible = true});
    frame.dispatch({writes(result)});
    if (to != no_scope) {
        frame.barrier(compute_write, to);
    }
    const QueuePoint written = frame.submit();
    if (host_waits) {
        frame.host_wait(written);
    }
    frame.host_read(result);
    return findings(frame);
}

TEST(CheckMemory, AHostReadAfterItsBarrierAndAWaitIsClean) {
    for (const Findings& found : {read_back(Contract::Vulkan, host_reading, true),
                                  read_back(Contract::Isolated, no_scope, true)}) {
        EXPECT_EQ(found.hazards.size(), 0U);
        EXPECT_EQ(found.unanalyzed.size(), 0U);
    }
}

TEST(CheckMemory, AHostReadWithoutItsBarrierIsListedBecauseItMayNeverHappen) {
    // A mask of all commands leaves the host out.
    for (const Scope to : {no_scope, everything}) {
        const Findings found = read_back(Contract::Vulkan, to, true);
        EXPECT_EQ(found.hazards.size(), 0U);
        ASSERT_EQ(found.unanalyzed.size(), 1U);
        EXPECT_EQ(found.unanalyzed[0].resource, "result");
    }
}

TEST(CheckMemory, AHostReadWithoutAWaitIsAHazard) {
    const Findings found = read_back(Contract::Vulkan, host_reading, false);
    ASSERT_EQ(found.hazards.size(), 1U);
    EXPECT_EQ(found.hazards[0].kind, HazardKind::ReadAfterWrite);
}

TEST(CheckMemory, BuffersConflictWhereTheyShareAHeap) {
    const auto second_at = [](std::uint64_t offset, bool with_barrier) {
        Scenario frame;
        const HeapId heap = frame.heap(4096);
        const Part first = frame.buffer("first", {.heap = heap});
        const Part second = frame.buffer("second", {.heap = heap, .heap_offset = offset});
        frame.fill(first);
        if (with_barrier) {
            frame.barrier(transfer_write, compute_read);
        }
        frame.dispatch({reads(second)});
        return hazards(frame);
    };
    EXPECT_EQ(second_at(1024, false), clean);
    EXPECT_THAT(second_at(768, false), testing::StartsWith("read-after-write"));
    EXPECT_EQ(second_at(768, true), clean);
}

struct AliasedImages {
    explicit AliasedImages(Scenario& frame) {
        const Image placed{.heap = frame.heap(65536), .heap_size = 65536};
        old = frame.image("old", Layout::Undefined, placed).in(Layout::General);
        fresh = frame.image("fresh", Layout::Undefined, placed).in(Layout::General);
        frame.transition(old, no_scope, transfer_write, Layout::Undefined, Layout::General);
        frame.clear(old);
    }

    Part old;
    Part fresh;
};

TEST(CheckMemory, ABarrierOnANewAliasDoesNotFlushTheOldOnesWrites) {
    const auto take_over = [](bool flushes) {
        Scenario frame;
        const AliasedImages images(frame);
        if (flushes) {
            frame.barrier(transfer_write, only(Stage::AllTransfer));
        }
        frame.transition(images.fresh, transfer_write, transfer_write, Layout::Undefined,
                         Layout::General);
        frame.clear(images.fresh);
        return hazards(frame);
    };
    EXPECT_EQ(take_over(true), clean);
    EXPECT_THAT(take_over(false), testing::StartsWith("write-after-write"));
}

TEST(CheckMemory, ANewAliasWaitsForTheOldOnesReaders) {
    const auto take_over = [](Stage source) {
        Scenario frame;
        const AliasedImages images(frame);
        frame.barrier(transfer_write, compute_sample);
        frame.dispatch({samples(images.old)});
        frame.transition(images.fresh, only(source), transfer_write, Layout::Undefined,
                         Layout::General);
        return hazards(frame);
    };
    EXPECT_EQ(take_over(Stage::ComputeShader), clean);
    EXPECT_THAT(take_over(Stage::None), testing::StartsWith("write-after-read"));
}

TEST(CheckMemory, WritingOneAliasLeavesTheOtherUndefined) {
    Scenario frame;
    const AliasedImages images(frame);
    frame.barrier(everything, everything);
    frame.transition(images.fresh, everything, everything, Layout::Undefined, Layout::General);
    frame.clear(images.fresh);
    frame.barrier(everything, everything);
    frame.dispatch({samples(images.old)});
    EXPECT_THAT(hazards(frame), testing::HasSubstr("undefined-contents old"));
}

TEST(CheckMemory, AReadIsUndefinedOnlyIfNothingOfItWasWritten) {
    const auto read = [](std::uint64_t offset) {
        Scenario frame;
        const Part data = frame.unwritten_buffer("data");
        frame.fill(data.at(0, 512));
        frame.barrier(transfer_write, compute_read);
        frame.dispatch({reads(data.at(offset, 512))});
        return hazards(frame);
    };
    EXPECT_EQ(read(256), clean);
    EXPECT_EQ(read(512), "undefined-contents data");
}

TEST(CheckMemory, AnInputThatIsBoundToTheShadersOwnOutputMayBeUnused) {
    const auto read_beside_output = [](std::uint64_t offset) {
        Scenario s;
        const Part data = s.unwritten_buffer("data");
        s.dispatch({reads(data.at(offset, 256)), writes(data.at(0, 256))});
        return hazards(s);
    };
    EXPECT_EQ(read_beside_output(0), clean);
    EXPECT_EQ(read_beside_output(256), "undefined-contents data");
}

TEST(CheckMemory, ADiscardLeavesAnImageUndefined) {
    const auto sample = [](StoreOp store, Layout old) {
        Scenario frame;
        const Part color = frame.image("color", Layout::ColorAttachment);
        frame.render({{color, LoadOp::Clear, store}});
        frame.transition(color, color_write, compute_sample, old, Layout::ShaderReadOnly);
        frame.dispatch({samples(color)});
        return hazards(frame);
    };
    EXPECT_EQ(sample(StoreOp::Store, Layout::ColorAttachment), clean);
    EXPECT_EQ(sample(StoreOp::Store, Layout::Undefined), "undefined-contents color");
    EXPECT_EQ(sample(StoreOp::DontCare, Layout::ColorAttachment), "undefined-contents color");
}

TEST(CheckMemory, ARaceThatRestsOnADynamicIndexIsListedAsUnanalyzed) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.fill(data);
    frame.dispatch({reads_either(data, frame.buffer("other"))});
    EXPECT_EQ(hazards(frame), clean);
    EXPECT_EQ(findings(frame).unanalyzed.size(), 1U);
}

TEST(CheckMemory, AnUnsupportedCommandIsListedByName) {
    Scenario frame;
    frame.add(Unsupported{"vkCmdTraceRaysKHR"});
    const Findings found = findings(frame);
    ASSERT_EQ(found.unanalyzed.size(), 1U);
    EXPECT_THAT(found.unanalyzed[0].reason, testing::HasSubstr("vkCmdTraceRaysKHR"));
}

TEST(CheckMemory, ARaceIsFoundAmongAnyNumberOfRegions) {
    const auto read_back = [](std::int32_t tile) {
        Scenario frame;
        const Part staging = frame.buffer("staging");
        const ImageId atlas =
            frame.define(Image{.name = "atlas",
                               .format = Format::R32Uint,
                               .extent = {512, 1, 1},
                               .usage = ImageUsage::TransferSrc | ImageUsage::TransferDst,
                               .initial_layout = Layout::General});
        const auto texel = [](std::int32_t x) {
            return BufferImageCopy{
                .layers = {Aspect::Color, 0, 0, 1}, .offset = {x, 0, 0}, .extent = {1, 1, 1}};
        };
        for (std::int32_t x = 0; x < 400; x += 2) {
            frame.add(CopyBufferToImage{staging.buffer, atlas, Layout::General, {texel(x)}});
        }
        frame.add(
            CopyImageToBuffer{atlas, Layout::General, frame.buffer("out").buffer, {texel(tile)}});
        return verdict(frame);
    };
    EXPECT_EQ(read_back(0), "read-after-write atlas");
    EXPECT_EQ(read_back(1), clean);
}

TEST(CheckMemory, IdenticalImagesWithTheAliasFlagShareContentsAndLayout) {
    const auto through_twin = [](Image first, Image second) {
        Scenario frame;
        first.heap = second.heap = frame.heap(4096);
        first.heap_size = second.heap_size = 4096;
        const Part one = frame.image("one", Layout::Undefined, first);
        const Part twin = frame.image("twin", Layout::Undefined, second);
        frame.transition(one, no_scope, transfer_write, Layout::Undefined, Layout::General);
        frame.clear(one.in(Layout::General));
        frame.barrier(transfer_write, copy_read);
        frame.copy(twin.in(Layout::General), frame.buffer("out"));
        return verdict(frame);
    };
    const Image aliased{.flags = ImageCreate::Alias};
    EXPECT_EQ(through_twin(aliased, aliased), clean);
    EXPECT_THAT(through_twin({}, {}), testing::HasSubstr("layout-mismatch twin"));
    EXPECT_THAT(through_twin(aliased, {.mips = 2, .flags = ImageCreate::Alias}),
                testing::HasSubstr("layout-mismatch twin"));
}

} // namespace
} // namespace barrier::sync
