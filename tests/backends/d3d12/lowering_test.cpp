#include "tests/backends/d3d12/planned.h"

namespace barrier::backends::d3d12 {
namespace {

enum class Between { Barrier, NewList, NewSubmission };

std::vector<Record> copy_then_read(Between between) {
    Scenario frame(Contract::Isolated);
    const Part buffer = frame.buffer("B");
    frame.copy(frame.buffer("source"), buffer);
    if (between == Between::Barrier) {
        frame.barrier(buffer, copy_write, compute_read);
    } else if (between == Between::NewList) {
        frame.next_list();
    } else {
        frame.submit();
    }
    frame.dispatch({reads(buffer)});
    return frame.records();
}

TEST(D3d12Legacy, ATransitionStartsFromThePromotedState) {
    const Plan right(copy_then_read(Between::Barrier), legacy);
    EXPECT_THAT(right.barriers,
                ElementsAre("transition \"B\": COPY_DEST -> NON_PIXEL_SHADER_RESOURCE"));
    EXPECT_THAT(right.faults, IsEmpty());

    const Plan wrong(copy_then_read(Between::Barrier), legacy, [](Execution& execution, auto&) {
        execution.barriers.at(0).legacy.at(0).barrier.Transition.StateBefore =
            D3D12_RESOURCE_STATE_COMMON;
    });
    EXPECT_THAT(wrong.faults, ElementsAre("D3D12-state-mismatch"));
}

TEST(D3d12Legacy, ABufferDecaysBetweenCallsButNotBetweenLists) {
    const Plan calls(copy_then_read(Between::NewSubmission), legacy);
    EXPECT_THAT(calls.barriers, IsEmpty());
    EXPECT_THAT(calls.faults, IsEmpty());

    EXPECT_THAT(Plan(copy_then_read(Between::NewList), legacy).barriers,
                ElementsAre("+transition \"B\": COPY_DEST -> NON_PIXEL_SHADER_RESOURCE"));
    EXPECT_THAT(Plan(copy_then_read(Between::NewList), legacy, drop_barriers).faults,
                ElementsAre("D3D12-wrong-state"));
}

std::vector<Record> two_dispatches(Act (*first)(const Part&), Act (*second)(const Part&),
                                   bool with_barrier) {
    Scenario frame(Contract::Isolated);
    const Part counter = frame.buffer("N");
    frame.dispatch({first(counter)});
    if (with_barrier) {
        frame.barrier(counter, compute_write, compute_read | compute_write);
    }
    frame.dispatch({second(counter)});
    return frame.records();
}

TEST(D3d12Legacy, DependentDispatchesNeedAUavBarrier) {
    const Plan right(two_dispatches(adds_atomically, updates, true), legacy);
    EXPECT_THAT(right.barriers, ElementsAre("UAV \"N\""));
    EXPECT_THAT(right.faults, IsEmpty());
    for (const bool model : {legacy, enhanced}) {
        EXPECT_THAT(Plan(two_dispatches(adds_atomically, updates, false), model).faults,
                    ElementsAre("D3D12-hazard"));
        for (const auto both : {reads, adds_atomically}) {
            const Plan clean(two_dispatches(both, both, false), model);
            EXPECT_THAT(clean.barriers, IsEmpty());
            EXPECT_THAT(clean.faults, IsEmpty());
        }
    }
}

TEST(D3d12Legacy, OneTransitionJoinsTheReadsUpToTheNextBarrier) {
    Scenario frame;
    const Part data = frame.buffer("B");
    frame.dispatch({writes(data)});
    frame.barrier(everything, everything);
    frame.dispatch({uniform(data)});
    frame.copy(data, frame.buffer("out"));
    EXPECT_THAT(Plan(frame.records(), legacy).barriers,
                ElementsAre("transition \"B\": UNORDERED_ACCESS -> "
                            "VERTEX_AND_CONSTANT_BUFFER|COPY_SOURCE"));
}

TEST(D3d12Legacy, ABarrierBetweenEqualStatesIsLeftOut) {
    Scenario frame;
    const Part target = frame.image("T", Layout::ColorAttachment);
    frame.render({{target}});
    frame.barrier(target, color_write, color_read | color_write);
    frame.render({{target, LoadOp::Load}});
    const Plan plan(frame.records(), legacy);
    EXPECT_THAT(plan.barriers, ElementsAre("+transition \"T\": COPY_DEST -> RENDER_TARGET"));
    EXPECT_THAT(plan.faults, IsEmpty());
}

TEST(D3d12Legacy, ATransitionFromUndefinedStartsFromTheRealState) {
    Scenario frame;
    const Part image = frame.image("T", Layout::General);
    frame.dispatch({writes(image)});
    frame.transition(image, compute_write, copy_write, Layout::Undefined, Layout::TransferDst);
    frame.copy(frame.buffer("in"), image.in(Layout::TransferDst));
    EXPECT_THAT(Plan(frame.records(), legacy).barriers,
                Contains("transition \"T\": UNORDERED_ACCESS -> COPY_DEST"));
}

TEST(D3d12Lowering, GeneralBecomesWhatEachAccessNeeds) {
    Scenario frame;
    const Part image = frame.image("T", Layout::General);
    frame.dispatch({writes(image)});
    frame.barrier(everything, everything);
    frame.copy(image, frame.buffer("out"));
    for (const bool model : {legacy, enhanced}) {
        const Plan plan(frame.records(), model);
        EXPECT_THAT(plan.barriers,
                    Contains(testing::ContainsRegex("\"T\".*UNORDERED_ACCESS ->.*COPY_SOURCE")));
        EXPECT_THAT(plan.faults, IsEmpty());
    }
}

TEST(D3d12Lowering, ACopyWithinOneBufferNeedsNoTwoStatesAtOnce) {
    Scenario frame;
    const Part data = frame.buffer("B", {.size = 512});
    frame.copy(data.at(0, 256), data.at(256, 256));
    for (const bool model : {legacy, enhanced}) {
        const Plan plan(frame.records(), model);
        EXPECT_THAT(plan.barriers, Contains(HasSubstr("COPY_SOURCE")));
        EXPECT_THAT(plan.faults, IsEmpty());
    }
}

TEST(D3d12Lowering, AnEventBecomesOneBarrierAndABarrierToTheHostNone) {
    Scenario frame;
    const Part data = frame.buffer("B");
    const EventId written = frame.event();
    frame.dispatch({writes(data)});
    frame.set_event(written, dependency(compute_write, copy_read));
    frame.wait_event(written, dependency(compute_write, copy_read));
    frame.copy(data, frame.buffer("out"));
    frame.barrier(copy_write, host_reading);
    for (const bool model : {legacy, enhanced}) {
        const Plan plan(frame.records(), model);
        EXPECT_THAT(plan.barriers, ElementsAre(testing::ContainsRegex("^[a-z]+ \"B\"")));
        EXPECT_THAT(plan.queues, ElementsAre(QueueKind::Graphics));
    }
}

TEST(D3d12Lowering, AnOwnershipTransferToACopyQueuePassesThroughCommon) {
    Scenario frame;
    const Part image = frame.image("T", Layout::ColorAttachment);
    const SemaphoreId drawn = frame.semaphore();
    const Dependency handover = between_families(
        dependency(image, color_write, copy_read, Layout::ColorAttachment, Layout::TransferSrc), 1,
        2);
    frame.render({{image}});
    frame.barrier({handover});
    frame.submit({.signals = {{drawn}}});
    frame.switch_to(frame.queue(QueueKind::Transfer, 2));
    frame.barrier({handover});
    frame.copy(image, frame.buffer("out"));
    frame.submit({.waits = {{drawn}}});
    for (const bool model : {legacy, enhanced}) {
        const Plan plan(frame.records(), model);
        EXPECT_THAT(plan.queues, ElementsAre(QueueKind::Graphics, QueueKind::Transfer));
        EXPECT_EQ(plan.complaints, "");
    }
}

TEST(D3d12Enhanced, AResolveGetsTheBarriersThatTheTraceLacks) {
    Scenario frame;
    const Image shape{.format = Format::R8G8B8A8Unorm};
    const Part samples =
        frame.image("M", Layout::Undefined, {.format = shape.format, .samples = 4});
    const Part target = frame.image("T", Layout::Undefined, shape);
    frame.render({{samples}});
    frame.resolve(samples, target);

    const Plan right(frame.records(), enhanced);
    EXPECT_THAT(right.barriers, UnorderedElementsAre(
                                    "+texture \"M\": RENDER_TARGET / RENDER_TARGET / RENDER_TARGET "
                                    "-> RESOLVE / RESOLVE_SOURCE / RESOLVE_SOURCE",
                                    "+texture \"T\": NONE / NO_ACCESS / RENDER_TARGET "
                                    "-> RESOLVE / RESOLVE_DEST / RESOLVE_DEST"));
    EXPECT_THAT(right.faults, IsEmpty());
    EXPECT_THAT(Plan(frame.records(), enhanced, drop_barriers).faults,
                UnorderedElementsAre("D3D12-hazard", "D3D12-wrong-layout"));
}

TEST(D3d12Enhanced, OnlyAWholeTextureIsDiscarded) {
    for (const std::uint32_t mips : {1, 2}) {
        Scenario frame;
        const Part part = frame.image("T", Layout::Undefined, {.mips = 2}).mip(0, mips);
        frame.transition(part, no_scope, compute_write, Layout::Undefined, Layout::General);
        frame.dispatch({writes(part.mip(0))});
        frame.dispatch({writes(part.mip(mips - 1))});
        const std::string barrier = Plan(frame.records(), enhanced).barriers.at(0);
        EXPECT_EQ(barrier.ends_with("DISCARD"), mips == 2) << barrier;
        EXPECT_EQ(barrier.find("UNDEFINED") != std::string::npos, mips == 2) << barrier;
    }
}

TEST(D3d12Lowering, ARangeStaysOneBarrierOnlyIfItIsEnhanced) {
    Scenario frame;
    const Part image = frame.image("chain", Layout::General, {.mips = 4, .layers = 2});
    frame.clear(image);
    frame.barrier(image.mip(1, 2), transfer_write, compute_sample);
    frame.dispatch({samples(image.mip(1, 2))});

    EXPECT_THAT(Plan(frame.records(), enhanced).barriers,
                Contains(HasSubstr("\"chain\" mips 1-2: RENDER_TARGET / RENDER_TARGET / "
                                   "RENDER_TARGET -> COMPUTE_SHADING / SHADER_RESOURCE")));
    EXPECT_THAT(Plan(frame.records(), legacy).barriers,
                Contains(HasSubstr("RENDER_TARGET -> NON_PIXEL_SHADER_RESOURCE")).Times(4));
}

TEST(D3d12Lowering, BuffersThatOverlapHandTheirMemoryOver) {
    Scenario frame;
    const HeapId heap = frame.heap(4096);
    frame.fill(frame.buffer("old", {.heap = heap}));
    frame.barrier(transfer_write, compute_read);
    frame.dispatch({reads(frame.buffer("new", {.heap = heap}))});

    EXPECT_THAT(Plan(frame.records(), legacy).barriers, ElementsAre("aliasing \"old\" -> \"new\""));
    for (const bool model : {legacy, enhanced}) {
        EXPECT_THAT(Plan(frame.records(), model).faults, IsEmpty());
        EXPECT_THAT(Plan(frame.records(), model, drop_barriers).faults,
                    ElementsAre("D3D12-aliasing"));
    }
}

TEST(D3d12Lowering, ATextureCrossesThreeQueuesBehindFences) {
    Scenario frame;
    const Part image = frame.image("T", Layout::General);
    const Part buffer = frame.buffer("B");
    const SemaphoreId progress = frame.timeline();
    frame.render({{image}});
    frame.submit({.signals = {{progress, 1}}});
    frame.switch_to(frame.queue(QueueKind::Compute, 2));
    frame.dispatch({updates(image)});
    frame.submit({.waits = {{progress, 1}}, .signals = {{progress, 2}}});
    frame.switch_to(frame.queue(QueueKind::Transfer, 3));
    frame.copy(image, buffer);
    frame.submit({.waits = {{progress, 2}}});

    for (const bool model : {legacy, enhanced}) {
        const Plan right(frame.records(), model);
        EXPECT_THAT(right.queues,
                    ElementsAre(QueueKind::Graphics, QueueKind::Compute, QueueKind::Transfer));
        EXPECT_EQ(right.complaints, "");
        EXPECT_THAT(
            Plan(frame.records(), model, [](Execution& execution, auto&) { execution.waits = {}; })
                .faults,
            ElementsAre("D3D12-queue-order"));
        EXPECT_THAT(Plan(frame.records(), model,
                         [](Execution& execution, auto&) { execution.queue = QueueKind::Transfer; })
                        .faults,
                    Contains("D3D12-wrong-queue"));
    }
}

TraceReader scene(const std::string& name) {
    return TraceReader(BARRIER_TRACES "/" + name + ".fbs");
}

TEST(D3d12Lowering, MeshesAndRaysGetTheirBarriersThoughTheyCannotRun) {
    for (const bool model : {legacy, enhanced}) {
        for (const char* name : {"addresses", "bindless", "meshlets", "ray-shadows"}) {
            EXPECT_EQ(Plan(scene(name), model).complaints, "") << name;
            EXPECT_THAT(Plan(scene(name), model, drop_barriers).faults, testing::Not(IsEmpty()))
                << name;
        }
    }
    EXPECT_THAT(Plan(scene("meshlets"), enhanced).barriers,
                Contains(HasSubstr(
                    "-> VERTEX_SHADING|EXECUTE_INDIRECT / SHADER_RESOURCE|INDIRECT_ARGUMENT")));
    EXPECT_THAT(Plan(scene("ray-shadows"), enhanced).barriers,
                Contains(HasSubstr(
                    "STRUCTURE_WRITE -> RAYTRACING / RAYTRACING_ACCELERATION_STRUCTURE_READ")));
    EXPECT_THAT(Plan(scene("ray-shadows"), legacy).barriers,
                Contains("UAV \"structures in world\""));
}

} // namespace
} // namespace barrier::backends::d3d12
