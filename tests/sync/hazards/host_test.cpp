// Between the host and a queue: late writes, polled events, queries, and waits for old work.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

/// The submission waits for the host, which writes the source of its copy meanwhile.
std::vector<Record> write_after_submit(bool with_barrier) {
    Scenario frame;
    const Part late = frame.buffer("late", {.host_visible = true});
    const SemaphoreId go = frame.timeline();
    if (with_barrier) {
        frame.barrier(host_writing, copy_read);
    }
    frame.copy(late, frame.buffer("out"));
    frame.submit({.waits = {{go, 1}}});
    frame.host_write(late);
    frame.record(HostSignal{go, 1});
    return frame.records();
}

TEST(CheckHost, AWriteAfterTheSubmitNeedsABarrierFromTheHost) {
    EXPECT_EQ(verdict(write_after_submit(false)), "read-after-write late");
    EXPECT_EQ(verdict(write_after_submit(true)), clean);
    const Optimized optimized(write_after_submit(true));
    EXPECT_EQ(optimized.outline, "|T");
    EXPECT_TRUE(optimized.has(host_writing, copy_read));
}

TEST(CheckHost, ABarrierToTheHostStaysBeforeTheFlagThatTheHostPolls) {
    Scenario frame;
    for (const char* name : {"data", "flag"}) {
        frame.fill(frame.buffer(name, {.host_visible = true}));
        frame.barrier(clear_write, clear_write | host_reading);
    }
    EXPECT_EQ(Optimized(frame).outline, "T|T|");
}

std::vector<Record> readback(bool barrier_in_later_submission) {
    Scenario frame;
    const Part result = frame.buffer("result", {.host_visible = true});
    frame.fill(result);
    frame.wait_idle();
    frame.host_read(result);
    if (barrier_in_later_submission) {
        frame.barrier(clear_write, host_reading);
        frame.wait_idle();
    }
    return frame.records();
}

TEST(CheckHost, TheBarrierForAReadbackMayComeInALaterSubmission) {
    EXPECT_EQ(verdict(readback(false)), "not analyzed");
    EXPECT_EQ(verdict(readback(true)), clean);
}

TEST(CheckHost, FixAddsTheBarrierThatAReadbackLacks) {
    const Optimized fixed(readback(false), {.fix = true});
    EXPECT_EQ(fixed.outline, "T|");
    EXPECT_TRUE(fixed.has(clear_write, host_reading));
    EXPECT_EQ(verdict(fixed.records), clean);
}

TEST(CheckHost, AWaitCoversExactlyItsWorkHoweverLongAgoThatWas) {
    const auto overwrite_after = [](std::uint64_t awaited, bool by_semaphore) {
        Scenario frame;
        const Part uniforms = frame.buffer("uniforms", {.host_visible = true});
        const SemaphoreId progress = frame.timeline();
        for (std::uint64_t serial = 1; serial <= 5000; ++serial) {
            if (serial == 2) {
                frame.copy(uniforms, frame.buffer("out"));
            }
            frame.submit({.signals = {{progress, serial}}});
        }
        frame.record(by_semaphore ? HostWait{.semaphores = {{progress, awaited}}}
                                  : HostWait{.work = {{frame.main_queue(), awaited}}});
        frame.host_write(uniforms);
        return verdict(frame);
    };
    for (const bool by_semaphore : {false, true}) {
        EXPECT_EQ(overwrite_after(1, by_semaphore), "write-after-read uniforms");
        EXPECT_EQ(overwrite_after(2, by_semaphore), clean);
    }
}

TEST(CheckHost, APolledEventShowsThatTheWorkBeforeItsSetIsDone) {
    const auto overwrite_after_poll = [](Stage set_at) {
        Scenario frame;
        const Part uniforms = frame.buffer("uniforms", {.host_visible = true});
        const EventId done = frame.event();
        frame.dispatch({uniform(uniforms)});
        frame.set_event(done, dependency(only(set_at), no_scope));
        frame.submit();
        frame.record(HostWait{.events = {done}});
        frame.host_write(uniforms);
        return verdict(frame);
    };
    EXPECT_EQ(overwrite_after_poll(Stage::ComputeShader), clean);
    EXPECT_EQ(overwrite_after_poll(Stage::Copy), "write-after-read uniforms");
}

TEST(CheckHost, AnEventMayNotBeResetUnderAPendingWait) {
    const auto reset = [](bool after_waiting) {
        Scenario frame;
        const EventId ready = frame.event("ready");
        const Dependency masks = dependency(transfer_write, compute_read);
        frame.set_event(ready, masks);
        frame.wait_event(ready, masks);
        const QueuePoint point = frame.submit();
        if (after_waiting) {
            frame.host_wait(point);
        }
        frame.record(HostSetEvent{ready, false});
        return verdict(frame);
    };
    EXPECT_EQ(reset(true), clean);
    EXPECT_EQ(reset(false), "write-after-read ready");
}

TEST(CheckHost, WaitingForQueriesThatNothingWritesIsADeadlock) {
    const auto copy_results = [](std::uint32_t count, QueryResult flags) {
        Scenario frame;
        const QueryPoolId pool = frame.query_pool(QueryType::Timestamp, 4);
        frame.add(ResetQueries{pool, 0, 4});
        frame.add(WriteTimestamp{pool, 0, Stage::AllCommands});
        frame.add(WriteTimestamp{pool, 1, Stage::AllCommands});
        frame.add(CopyQueryResults{
            pool, 0, count, frame.buffer("times").buffer, {0, 4ULL * count}, 4, flags});
        return verdict(frame);
    };
    EXPECT_EQ(copy_results(2, QueryResult::Wait), clean);
    EXPECT_EQ(copy_results(4, {}), clean);
    EXPECT_THAT(copy_results(4, QueryResult::Wait), testing::StartsWith("deadlock"));
}

TEST(CheckHost, IsNoPartOfAllCommands) {
    Scenario frame;
    const Part result = frame.buffer("result", {.host_visible = true});
    frame.fill(result);
    frame.barrier(everything, everything);
    frame.wait_idle();
    frame.host_read(result);
    EXPECT_EQ(verdict(frame), "not analyzed");
}

} // namespace
} // namespace barrier::sync
