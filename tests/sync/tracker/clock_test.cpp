#include "sync/tracker/clock.h"

#include <gtest/gtest.h>

namespace barrier::sync {
namespace {

const StageSet copying = named_stages(Stage::Copy);
const StageSet computing = named_stages(Stage::ComputeShader);

PastAccess copy_write_at(Time time, QueueIndex queue = 0) {
    return {.time = time,
            .queue = queue,
            .stage = copying,
            .access = Access::TransferWrite,
            .writes = true};
}

Clock stamped(QueueIndex queue, std::initializer_list<Clock::Part> parts, StageSet stages,
              Time time) {
    Clock clock;
    for (const Clock::Part part : parts) {
        clock.stamp(queue, part, stages, time);
    }
    return clock;
}

TEST(Clock, FollowsOnlyEarlierWorkOfItsQueueAndStages) {
    const Clock clock = stamped(1, {Clock::Done}, copying, 5);
    EXPECT_TRUE(clock.follows(copy_write_at(4, 1)));
    EXPECT_FALSE(clock.follows(copy_write_at(5, 1)));
    EXPECT_FALSE(clock.follows(copy_write_at(4, 0)));
    EXPECT_FALSE(clock.follows(copy_write_at(4, 2)));
    EXPECT_FALSE(stamped(1, {Clock::Done}, computing, 5).follows(copy_write_at(4, 1)));
    EXPECT_FALSE(clock.has_available(copy_write_at(4, 1)));
}

TEST(Clock, ReachesAnAccessThroughAMarkThatItChainsTo) {
    PastAccess write = copy_write_at(1);
    write.marks.push_back({.time = 2, .after = computing, .chain = computing});
    const Clock clock = stamped(0, {Clock::Chained}, computing, 3);
    EXPECT_TRUE(clock.follows(write));
    EXPECT_FALSE(clock.has_available(write));
    write.marks[0].available = true;
    EXPECT_TRUE(clock.has_available(write));
    EXPECT_FALSE(stamped(0, {Clock::Chained}, computing, 2).follows(write));
}

TEST(Clock, AJoinDominatesBothAndNeverGoesBack) {
    const Clock first = stamped(0, {Clock::Done}, copying, 9);
    const Clock second = stamped(2, {Clock::Done}, copying, 4);
    EXPECT_FALSE(first.dominates(second));
    EXPECT_FALSE(second.dominates(first));
    Clock both = first;
    both.join(second);
    both.stamp(0, Clock::Done, copying, 1);
    EXPECT_TRUE(both.dominates(first));
    EXPECT_TRUE(both.dominates(second));
}

QueueGuarantee into_compute(Time time, Access visible, Clock clock) {
    return {.time = time,
            .after = computing,
            .chain = computing,
            .visible = access_pairs(computing, visible),
            .clock = std::move(clock)};
}

Ordering judge_storage_read(const QueueGuarantees& guarantees, const PastAccess& earlier) {
    return guarantees.judge(earlier, {0, computing, Access::ShaderStorageRead});
}

TEST(QueueGuarantees, AWriteIsSafeOnlyIfItIsAvailableAndVisibleToThatAccess) {
    const Clock flushed = stamped(0, {Clock::Done, Clock::Available}, copying, 2);
    QueueGuarantees guarantees;
    EXPECT_FALSE(judge_storage_read(guarantees, copy_write_at(1)).ordered);
    guarantees.add(into_compute(2, Access::UniformRead, flushed));
    EXPECT_TRUE(judge_storage_read(guarantees, copy_write_at(1)).ordered);
    EXPECT_FALSE(judge_storage_read(guarantees, copy_write_at(1)).safe);
    guarantees.add(into_compute(3, Access::ShaderStorageRead, flushed));
    EXPECT_TRUE(judge_storage_read(guarantees, copy_write_at(1)).safe);
    EXPECT_EQ(judge_storage_read(guarantees, copy_write_at(1)).by, 3U);
}

TEST(QueueGuarantees, ANewerOneThatKnowsLessRetiresNothing) {
    QueueGuarantees guarantees;
    guarantees.add(into_compute(2, Access::ShaderStorageRead,
                                stamped(0, {Clock::Done, Clock::Available}, copying, 2)));
    guarantees.add(
        into_compute(3, Access::ShaderStorageRead, stamped(0, {Clock::Done}, computing, 3)));
    EXPECT_TRUE(judge_storage_read(guarantees, copy_write_at(1)).safe);
}

TEST(QueueGuarantees, ThoseOfASubpassEndWithItButStillChain) {
    QueueGuarantee guarantee = into_compute(2, Access::None, stamped(0, {Clock::Done}, copying, 2));
    guarantee.pass = 1;
    QueueGuarantees guarantees;
    guarantees.add(std::move(guarantee));
    guarantees.end_passes_before(2);
    EXPECT_FALSE(judge_storage_read(guarantees, copy_write_at(1)).ordered);
    Clock chained;
    guarantees.chain_into(chained, copying);
    EXPECT_FALSE(chained.follows(copy_write_at(1)));
    guarantees.chain_into(chained, computing);
    EXPECT_TRUE(chained.follows(copy_write_at(1)));
}

} // namespace
} // namespace barrier::sync
