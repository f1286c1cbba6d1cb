// Waste that must go, and barriers that only look like waste.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

/// The masks of a call's dependencies, if all have the same.
std::pair<Scope, Scope> masks_of(const std::vector<Dependency>& call) {
    const std::pair masks(source_of(call.at(0)), destination_of(call.at(0)));
    for (const Dependency& each : call) {
        EXPECT_EQ(std::pair(source_of(each), destination_of(each)), masks);
    }
    return masks;
}

std::set<WasteKind> waste_in(const std::vector<Record>& records) {
    std::set<WasteKind> kinds;
    for (const Waste& waste : findings(records).waste) {
        kinds.insert(waste.kind);
    }
    return kinds;
}

/// Optimizes a trace that has no hazard, and sees that the result has none.
Optimized optimize_clean(Scenario& frame, const OptimizeOptions& options = {}) {
    EXPECT_EQ(hazards(frame), clean);
    Optimized after(frame, options);
    EXPECT_EQ(hazards(after.records), clean) << listing(after.records);
    return after;
}

enum class Overlap { None, Unprotected, Protected };

void update_uniforms(Scenario& frame, Overlap overlap) {
    const Scope uniforms{Stage::VertexShader | Stage::FragmentShader, Access::UniformRead};
    const Part staging = frame.buffer("staging");
    std::vector<Part> blocks(25);
    for (Part& block : blocks) {
        block = frame.buffer("block", {.size = 256});
    }
    const auto draw_all = [&] {
        frame.begin_pass({});
        for (const Part& block : blocks) {
            frame.draw({in_vertex_shader(uniform(block)), uniform(block)});
        }
        frame.end_pass();
    };
    draw_all();
    for (const Part& block : blocks) {
        frame.barrier(block, uniforms, transfer_write);
        frame.copy(staging, block);
    }
    if (overlap == Overlap::Protected) {
        frame.barrier(blocks[0], transfer_write, transfer_write);
    }
    if (overlap != Overlap::None) {
        frame.copy(staging, blocks[0]);
    }
    frame.barrier(transfer_write, uniforms);
    draw_all();
}

TEST(Optimize, ManyUploadsShareOneBarrierThatOnlyOrders) {
    Scenario frame;
    update_uniforms(frame, Overlap::None);
    const Optimized after = optimize_clean(frame);
    EXPECT_EQ(after.result.before.barrier_calls, 26U);
    EXPECT_EQ(after.result.after.barrier_calls, 2U);
    EXPECT_EQ(after.result.lower_bound, 2U);
    EXPECT_THAT(after.outline, testing::HasSubstr("]|" + std::string(25, 'T') + "|["));
    EXPECT_EQ(masks_of(after.barriers.at(0)).first.access, Access::None);
    EXPECT_EQ(masks_of(after.barriers.at(0)).second, only(Stage::Copy));
    EXPECT_TRUE(waste_in(frame.records()).contains(WasteKind::Mergeable));
    EXPECT_THAT(waste_in(after.records), testing::IsEmpty());
}

TEST(Optimize, OverlappingUploadsKeepTheirBarrierOrTheirHazard) {
    Scenario separated;
    update_uniforms(separated, Overlap::Protected);
    EXPECT_EQ(optimize_clean(separated).result.after.barrier_calls, 3U);

    Scenario racing;
    update_uniforms(racing, Overlap::Unprotected);
    EXPECT_EQ(hazards(racing), "write-after-write block");
    EXPECT_EQ(hazards(Optimized(racing).records), "write-after-write block");
    EXPECT_GT(Optimized(racing).result.hazards, 0U);
    EXPECT_EQ(hazards(Optimized(racing, {.fix = true}).records), clean);
}

Optimized two_offscreen_passes(bool first_samples_second) {
    Scenario frame;
    const Part x = frame.image("x", Layout::ShaderReadOnly);
    const Part y = frame.image("y", Layout::ShaderReadOnly);
    frame.render({}, {samples(x), samples(y)});
    frame.submit();
    for (const Part& image : {x, y}) {
        frame.transition(image, only(Stage::FragmentShader), color_write, Layout::ShaderReadOnly,
                         Layout::ColorAttachment);
        frame.next_list();
        frame.render({{image}}, std::vector(first_samples_second && image.image == x.image ? 1 : 0,
                                            samples(y)));
        frame.next_list();
    }
    frame.barrier({dependency(x, color_write, fragment_sample, Layout::ColorAttachment,
                              Layout::ShaderReadOnly),
                   dependency(y, color_write, fragment_sample, Layout::ColorAttachment,
                              Layout::ShaderReadOnly)});
    frame.next_list();
    frame.render({}, {samples(x), samples(y)});
    return optimize_clean(frame);
}

TEST(Optimize, TransitionsOfIndependentPassesMergeAcrossCommandLists) {
    const Optimized after = two_offscreen_passes(false);
    ASSERT_EQ(after.outline, "[d] ; |[d][d]|[d]");
    EXPECT_EQ(masks_of(after.barriers[0]), std::pair(only(Stage::FragmentShader), color_write));
    EXPECT_EQ(masks_of(after.barriers[1]), std::pair(color_write, fragment_sample));
    EXPECT_EQ(two_offscreen_passes(true).outline, "[d] ; |[d]|[d]|[d]");
}

Optimized attention_block(bool keys_reuse_weights) {
    Scenario frame;
    const Part pool = frame.buffer("pool", {.size = 2048});
    const auto slot = [&](std::uint64_t index) { return pool.at(256 * index, 256); };
    const Part weights = slot(1);
    const Part normed = slot(2);
    const Part keys = keys_reuse_weights ? weights : slot(4);
    const Scope broad{Stage::ComputeShader | Stage::AllTransfer,
                      Access::ShaderRead | Access::ShaderWrite | Access::TransferRead |
                          Access::TransferWrite};
    const std::vector<std::vector<Act>> steps = {
        {reads(normed), reads(weights), writes(slot(3))},
        {reads(normed), writes(keys)},
        {reads(normed), writes(slot(5))},
        {reads(slot(3)), reads(keys), reads(slot(5)), writes(slot(6))}};
    frame.dispatch({reads(slot(0)), writes(normed)});
    for (const auto& acts : steps) {
        frame.barrier(broad, broad);
        frame.dispatch(acts);
    }
    EXPECT_TRUE(waste_in(frame.records()).contains(WasteKind::WideMasks));
    return optimize_clean(frame);
}

TEST(Optimize, BroadBarriersShrinkToWhatTheRangesNeed) {
    const Optimized after = attention_block(false);
    ASSERT_EQ(after.outline, "D|DDD|D");
    EXPECT_EQ(masks_of(after.barriers[0]), std::pair(compute_write, compute_read));
    EXPECT_EQ(masks_of(after.barriers[1]), std::pair(compute_write, compute_read));
}

TEST(Optimize, ReusedMemoryKeepsABarrierThatOnlyOrders) {
    const Optimized after = attention_block(true);
    ASSERT_EQ(after.outline, "D|D|DD|D");
    EXPECT_EQ(masks_of(after.barriers[1]),
              std::pair(only(Stage::ComputeShader), only(Stage::ComputeShader)));
}

TEST(Optimize, ABarrierStaysWhereTheInputHadItIfThatCostsNothing) {
    for (const std::string outline : {"D|DD", "DD|D"}) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.dispatch({writes(data)});
        for (const char step : outline.substr(1, 2)) {
            step == '|' ? frame.barrier(everything, everything)
                        : frame.dispatch({writes(frame.buffer("other"))});
        }
        frame.dispatch({reads(data)});
        EXPECT_EQ(optimize_clean(frame).outline, outline);
    }
}

TEST(Optimize, ABarrierThatOrdersNothingGoesAndOneOfTwoEqualOnesStays) {
    const auto twice = [](Act (*first)(const Part&)) {
        Scenario frame;
        const Part data = frame.buffer("data");
        frame.dispatch({first(data)});
        frame.barrier(compute_write, compute_read);
        frame.barrier(compute_write, compute_read);
        frame.dispatch({reads(data)});
        EXPECT_THAT(waste_in(frame.records()), testing::Not(testing::IsEmpty()));
        return optimize_clean(frame).outline;
    };
    EXPECT_EQ(twice(reads), "DD");
    EXPECT_EQ(twice(writes), "D|D");
}

TEST(Optimize, ALayoutThatNothingUsesIsSkipped) {
    Scenario frame;
    const Part image = frame.image("image", Layout::TransferDst);
    frame.clear(image);
    frame.transition(image, everything, everything, Layout::TransferDst, Layout::General);
    frame.transition(image, everything, everything, Layout::General, Layout::ShaderReadOnly);
    frame.dispatch({samples(image)});
    const Optimized after = optimize_clean(frame);
    ASSERT_EQ(after.outline, "T|D");
    ASSERT_EQ(after.barriers[0].size(), 1U);
    EXPECT_EQ(after.barriers[0][0].old_layout, Layout::TransferDst);
    EXPECT_EQ(after.barriers[0][0].new_layout, Layout::ShaderReadOnly);
}

TEST(Optimize, ARoundTripBetweenTwoReadsGoes) {
    Scenario frame;
    const Part image = frame.image("image", Layout::ShaderReadOnly);
    frame.dispatch({samples(image)});
    frame.transition(image, everything, everything, Layout::ShaderReadOnly, Layout::General);
    frame.transition(image, everything, everything, Layout::General, Layout::ShaderReadOnly);
    frame.dispatch({samples(image)});
    EXPECT_TRUE(waste_in(frame.records()).contains(WasteKind::RoundTrip));
    EXPECT_EQ(optimize_clean(frame).outline, "DD");
}

TEST(Optimize, ALoopOverMipsBecomesOneRange) {
    Scenario frame;
    const Part image = frame.image("image", Layout::TransferDst, {.mips = 4});
    frame.clear(image);
    for (std::uint32_t mip = 0; mip < 4; ++mip) {
        frame.transition(image.mip(mip), transfer_write, compute_sample, Layout::TransferDst,
                         Layout::ShaderReadOnly);
    }
    frame.dispatch({samples(image)});
    const Optimized after = optimize_clean(frame);
    ASSERT_EQ(after.outline, "T|D");
    ASSERT_EQ(after.barriers[0].size(), 1U);
    EXPECT_EQ(after.barriers[0][0].range, image.range);
}

TEST(Optimize, ContentsAreDiscardedOnlyBeforeAnExactOverwrite) {
    const auto old_layout = [](bool by_shader) {
        Scenario frame;
        const Part image = frame.image("image", Layout::ShaderReadOnly);
        frame.dispatch({samples(image)});
        frame.transition(image, everything, everything, Layout::ShaderReadOnly, Layout::General);
        by_shader ? frame.dispatch({writes(image)}) : frame.clear(image.in(Layout::General));
        EXPECT_EQ(waste_in(frame.records()).contains(WasteKind::MissedDiscard), !by_shader);
        return optimize_clean(frame).barriers.at(0).at(0).old_layout;
    };
    EXPECT_EQ(old_layout(false), Layout::Undefined);
    EXPECT_EQ(old_layout(true), Layout::ShaderReadOnly);
}

TEST(Optimize, ReorderingLetsIndependentChainsShareTheirBarriers) {
    Scenario frame;
    for (int chain = 0; chain < 4; ++chain) {
        const Part data = frame.buffer("data");
        for (int step = 0; step < 3; ++step) {
            frame.dispatch({updates(data)});
            frame.barrier(everything, everything);
        }
    }
    EXPECT_EQ(optimize_clean(frame).outline, "D|D|DD|D|DD|D|DD|D|D");
    EXPECT_EQ(optimize_clean(frame, {.reorder = true}).outline, "DDDD|DDDD|DDDD");
}

TEST(Optimize, AWaitForALaterStageInAnEarlierSubmissionIsNotRepeated) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const Part target = frame.image("target", Layout::ColorAttachment);
    frame.render({{target}}, {reads(data)});
    frame.transition(target, {Stage::ColorAttachmentOutput, Access::ColorAttachmentWrite},
                     transfer_read, Layout::ColorAttachment, Layout::TransferSrc);
    frame.copy(target, frame.buffer("pixels"));
    frame.submit();
    frame.barrier(everything, everything);
    frame.copy(frame.buffer("staging"), data);
    EXPECT_EQ(optimize_clean(frame).outline, "[d]|T ; T");
}

TEST(Optimize, AFaultyBarrierGoesIfBatchingClosesItsRace) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const Part other = frame.buffer("other");
    frame.fill(data);
    frame.fill(other);
    frame.barrier(other, everything, everything);
    frame.barrier(data, everything, transfer_write);
    frame.dispatch({reads(data), reads(other)});
    EXPECT_NE(hazards(frame), clean);
    const Optimized after(frame);
    EXPECT_EQ(after.outline, "TT|D");
    EXPECT_EQ(hazards(after.records), clean);
}

TEST(Optimize, OnlyFixAddsABarrierAndItAlsoAddsLayouts) {
    Scenario frame;
    const Part image = frame.image("image", Layout::Undefined);
    frame.clear(image);
    frame.dispatch({samples(image)});
    EXPECT_EQ(Optimized(frame).outline, "TD");
    const Optimized fixed(frame, {.fix = true});
    EXPECT_EQ(fixed.outline, "|T|D");
    EXPECT_EQ(hazards(fixed.records), clean);
}

TEST(Optimize, ATransitionThatLeftItsWaitToASemaphoreGetsNoSource) {
    Scenario frame;
    const Part image = frame.image("image", Layout::TransferDst);
    const SemaphoreId cleared = frame.semaphore();
    frame.clear(image);
    frame.submit({.signals = {{cleared, 0, Stage::AllCommands}}});
    frame.transition(image, only(Stage::TopOfPipe), compute_sample, Layout::TransferDst,
                     Layout::ShaderReadOnly);
    frame.dispatch({samples(image)});
    frame.submit({.waits = {{cleared, 0, Stage::AllCommands}}});
    EXPECT_EQ(masks_of(optimize_clean(frame).barriers.at(0)).first, no_scope);
}

TEST(Optimize, NorDoesOneThatASemaphoreOrdersAfterAnotherTransition) {
    Scenario frame;
    const Part image = frame.image("image", Layout::Undefined);
    const SemaphoreId prepared = frame.semaphore();
    frame.transition(image, only(Stage::TopOfPipe), only(Stage::AllTransfer), Layout::Undefined,
                     Layout::TransferDst);
    frame.submit({.signals = {{prepared, 0, Stage::AllCommands}}});
    frame.transition(image, only(Stage::TopOfPipe), compute_write, Layout::TransferDst,
                     Layout::General);
    frame.dispatch({writes(image)});
    frame.submit({.waits = {{prepared, 0, Stage::AllCommands}}});
    EXPECT_EQ(masks_of(optimize_clean(frame).barriers.at(1)).first, no_scope);
}

TEST(Optimize, UploadsThatComeTogetherAreMadeVisibleOnceAndNotBeforeEachUse) {
    Scenario frame;
    const Part state = frame.buffer("state");
    const Part uploads[] = {frame.buffer("first"), frame.buffer("second"), frame.buffer("third")};
    for (const Part& upload : uploads) {
        frame.fill(upload);
    }
    for (const Part& upload : uploads) {
        frame.barrier({dependency(everything, everything)});
        frame.dispatch({uniform(upload), writes(state)});
    }
    std::vector<std::size_t> entries;
    for (const auto& call : optimize_clean(frame).barriers) {
        entries.push_back(call.size());
    }
    EXPECT_EQ(entries, (std::vector<std::size_t>{1, 1, 1}));
}

TEST(Optimize, FixGivesAPresentItsLayoutEvenIfItWaitsForNothing) {
    Scenario frame;
    const Part image = frame.image("swapchain", Layout::ColorAttachment, {.presentable = true});
    frame.render({{image}});
    frame.submit();
    frame.record(Present{frame.main_queue(), image.image});
    EXPECT_EQ(hazards(frame), "layout-mismatch swapchain, read-after-write swapchain");
    EXPECT_EQ(hazards(Optimized(frame, {.fix = true}).records), "read-after-write swapchain");
}

TEST(OptimizeKeeps, TheSourceThatChainsToAnAcquireAndTheTransitionForThePresent) {
    Scenario frame;
    const Part image = frame.image("swapchain", Layout::Undefined, {.presentable = true});
    const SemaphoreId acquired = frame.semaphore();
    const SemaphoreId rendered = frame.semaphore();
    frame.record(Acquire{image.image, acquired});
    frame.transition(image, everything, everything, Layout::Undefined, Layout::ColorAttachment);
    frame.render({{image}});
    frame.transition(image, everything, no_scope, Layout::ColorAttachment, Layout::Present);
    frame.submit({.waits = {{acquired, 0, Stage::ColorAttachmentOutput}}, .signals = {{rendered}}});
    frame.record(Present{frame.main_queue(), image.image, {rendered}});

    const Optimized after = optimize_clean(frame);
    ASSERT_EQ(after.outline, "|[d]|");
    EXPECT_EQ(masks_of(after.barriers[0]).first, only(Stage::ColorAttachmentOutput));
    EXPECT_EQ(after.barriers[1].at(0).new_layout, Layout::Present);
}

TEST(OptimizeKeeps, TheBarriersThatWidenASemaphoresStages) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const SemaphoreId done = frame.semaphore();
    frame.fill(data);
    frame.barrier(transfer_write, only(Stage::ComputeShader));
    frame.submit({.signals = {{done, 0, Stage::ComputeShader}}});
    frame.switch_to(frame.queue());
    frame.barrier(only(Stage::Copy), compute_read);
    frame.dispatch({reads(data)});
    frame.submit({.waits = {{done, 0, Stage::Copy}}});
    EXPECT_EQ(optimize_clean(frame).outline, "T| ; |D");
}

TEST(OptimizeKeeps, ABarrierForAHostReadThatTheTraceDoesNotShow) {
    Scenario frame;
    frame.dispatch({writes(frame.buffer("result", {.host_visible = true}))});
    frame.barrier(compute_write, host_reading);
    const Optimized after = optimize_clean(frame);
    ASSERT_EQ(after.outline, "D|");
    EXPECT_EQ(masks_of(after.barriers[0]), std::pair(compute_write, host_reading));
}

TEST(OptimizeKeeps, ABarrierWithEqualLayoutsBetweenTwoPasses) {
    Scenario frame;
    const Part color = frame.image("color", Layout::ColorAttachment).in(Layout::ColorAttachment);
    frame.render({{color}});
    frame.barrier(color, color_write, color_read | color_write);
    frame.render({{color, LoadOp::Load}});
    EXPECT_EQ(optimize_clean(frame).outline, "[d]|[d]");
}

TEST(OptimizeKeeps, ALastTransitionThatNothingInTheTraceUses) {
    Scenario frame;
    const Part image = frame.image("image", Layout::TransferDst);
    frame.clear(image);
    frame.transition(image, transfer_write, no_scope, Layout::TransferDst, Layout::ShaderReadOnly);
    EXPECT_EQ(optimize_clean(frame).barriers.at(0).at(0).new_layout, Layout::ShaderReadOnly);
}

TEST(OptimizeKeeps, AReleaseAndItsAcquire) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const SemaphoreId done = frame.semaphore();
    const Dependency handover =
        between_families(dependency(data, transfer_write, compute_read), 1, 2);
    frame.fill(data.at(0, 256));
    frame.barrier({handover});
    frame.submit({.signals = {{done}}});
    frame.switch_to(frame.queue(QueueKind::Graphics, 2));
    frame.barrier({handover});
    frame.dispatch({reads(data.at(0, 256))});
    frame.submit({.waits = {{done}}});
    const Optimized after = optimize_clean(frame);
    ASSERT_EQ(after.outline, "T| ; |D");
    for (const auto& call : after.barriers) {
        EXPECT_EQ(call.at(0).bytes, data.bytes);
        EXPECT_EQ(call.at(0).dst_family, 2U);
    }
}

TEST(OptimizeKeeps, TheOrderThatABarrierOnAnUnusedResourceGaveToAnother) {
    Scenario frame;
    const HeapId heap = frame.heap(1024);
    frame.dispatch({reads(frame.buffer("old", {.heap = heap}))});
    frame.barrier(frame.buffer("unused"), compute_write, transfer_read);
    frame.fill(frame.unwritten_buffer("alias", {.heap = heap}));
    EXPECT_EQ(optimize_clean(frame).outline, "D|T");
}

TEST(OptimizeKeeps, TheBarriersAroundAnUnsupportedCommand) {
    Scenario frame;
    frame.fill(frame.buffer("before"));
    frame.barrier(everything, everything);
    frame.add(Unsupported{"vkCmdTraceRaysKHR"});
    frame.barrier(everything, everything);
    frame.dispatch({reads(frame.buffer("after"))});
    const Optimized after = optimize_clean(frame, {.reorder = true});
    ASSERT_EQ(after.outline, "T|?|D");
    EXPECT_EQ(masks_of(after.barriers[0]), std::pair(everything, everything));
    EXPECT_EQ(masks_of(after.barriers[1]), std::pair(everything, everything));
}

TEST(OptimizeKeeps, ABarrierForEveryCandidateOfADynamicIndex) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.fill(data);
    frame.barrier(everything, everything);
    frame.dispatch({reads_either(frame.buffer("other"), data)});
    EXPECT_EQ(optimize_clean(frame).outline, "T|D");
}

TEST(OptimizeKeeps, TheOrderOfTwoAtomicUpdates) {
    Scenario frame;
    const Part counter = frame.buffer("counter");
    frame.dispatch({adds_atomically(counter)});
    frame.barrier(everything, everything);
    frame.dispatch({adds_atomically(counter)});
    EXPECT_EQ(optimize_clean(frame).outline, "D|D");
}

TEST(OptimizeKeeps, TheVisibilityThatABarrierBetweenTwoReadsGave) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.fill(data);
    frame.barrier(transfer_write, compute_read);
    frame.dispatch({reads(data)});
    frame.barrier(compute_read, fragment_read);
    frame.render({}, {reads(data)});
    EXPECT_EQ(optimize_clean(frame).outline, "T|D[d]");
}

TEST(OptimizeKeeps, ABarrierInsideAPass) {
    Scenario frame;
    frame.begin_pass({{frame.image("color", Layout::General)}}, 0);
    frame.draw();
    frame.add(Barrier{.dependencies = {dependency(color_write, fragment_input)},
                      .flags = DependencyFlags::ByRegion});
    frame.draw();
    frame.end_pass();
    EXPECT_EQ(optimize_clean(frame).outline, "[d|d]");
}

TEST(OptimizeKeeps, ABarrierThatOnlyTheSecondSubmissionOfAListNeeds) {
    Scenario frame;
    const Part data = frame.buffer("data");
    frame.barrier(everything, everything);
    frame.dispatch({updates(data)});
    frame.submit();
    frame.submit_again();
    frame.submit_again();
    EXPECT_THAT(optimize_clean(frame).outline, testing::EndsWith("D ; |D ; |D"));
}

TEST(OptimizeKeeps, ABarrierBetweenSubmissionsUnlessTheyAreIsolated) {
    const auto two_submissions = [](Contract contract) {
        Scenario frame(contract);
        const Part data = frame.buffer("data");
        frame.fill(data);
        frame.submit();
        frame.barrier(everything, everything);
        frame.dispatch({reads(data)});
        return optimize_clean(frame).outline;
    };
    EXPECT_EQ(two_submissions(Contract::Vulkan), "T ; |D");
    EXPECT_EQ(two_submissions(Contract::Isolated), "T ; D");
}

} // namespace
} // namespace barrier::sync
