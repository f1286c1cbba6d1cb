#include "tests/format/reading.h"

namespace barrier {
namespace {

constexpr auto other_queue = free_id<QueueId>();

Submission waiting_for(std::uint64_t value, std::uint64_t serial) {
    return {.queue = sample::queue, .serial = serial, .waits = {{sample::timeline, value}}};
}

std::vector<std::uint64_t> serials_in_order(TraceReader& reader) {
    std::vector<std::uint64_t> serials;
    for (const Submission& submission : only<Submission>(read_all(reader))) {
        serials.push_back(submission.serial);
    }
    return serials;
}

TEST(Reader, HoldsASubmissionAndThoseBehindItUntilItsSignalComes) {
    TraceReader reader(after_sample_objects(
        {Queue{other_queue}, waiting_for(5, 1), Submission{sample::queue, 2},
         Submission{.queue = other_queue, .serial = 10, .signals = {{sample::timeline, 4}}},
         Submission{.queue = other_queue, .serial = 11, .signals = {{sample::timeline, 5}}}}));
    EXPECT_THAT(serials_in_order(reader), ElementsAre(10, 11, 1, 2));
    EXPECT_TRUE(reader.stuck().empty());
}

TEST(Reader, AHostSignalReleasesASubmission) {
    TraceReader reader(after_sample_objects({waiting_for(5, 1), HostSignal{sample::timeline, 6}}));
    EXPECT_TRUE(std::holds_alternative<Submission>(read_all(reader).back()));
}

TEST(Reader, ReportsAWaitThatNothingSignals) {
    TraceReader reader(after_sample_objects({waiting_for(5, 1), End{}}));
    EXPECT_THAT(serials_in_order(reader), ElementsAre());
    EXPECT_EQ(only<Submission>(reader.stuck()).size(), 1U);
}

TEST(Reader, ARetiredObjectLivesUntilItsLastUserDies) {
    TraceReader reader(after_sample_objects(
        {Retire{{object_id(sample::canvas)}}, Retire{{object_id(sample::canvas_view)}}}));
    const std::vector<Retire> deaths = only<Retire>(read_all(reader));
    ASSERT_EQ(deaths.size(), 1U);
    EXPECT_THAT(deaths[0].objects,
                ElementsAre(object_id(sample::canvas_view), object_id(sample::canvas)));
    EXPECT_EQ(reader.objects().find(sample::canvas), nullptr);
}

TEST(Reader, AHeldSubmissionKeepsItsRetiredListAlive) {
    constexpr auto list = free_id<CommandListId>();
    Submission held = waiting_for(1, 1);
    held.lists = {list};
    TraceReader reader(after_sample_objects(
        {CommandList{list}, held, Retire{{object_id(list)}}, HostSignal{sample::timeline, 1}}));
    const Record* record = reader.next();
    while (record != nullptr && !std::holds_alternative<Submission>(*record)) {
        record = reader.next();
    }
    ASSERT_NE(record, nullptr);
    EXPECT_NE(reader.objects().find(list), nullptr);
    read_all(reader);
    EXPECT_EQ(reader.objects().find(list), nullptr);
}

TEST(Reader, RefusesIdsThatAreUnknownRetiredTakenOrOfAnotherKind) {
    const auto refusal_of = [](const Records& more) { return refusal(after_sample_objects(more)); };
    EXPECT_THAT(refusal_of({HostWrite{free_id<BufferId>()}}), HasSubstr("not defined"));
    EXPECT_THAT(refusal_of({Retire{{object_id(sample::staging)}}, HostWrite{sample::staging}}),
                HasSubstr("retired"));
    EXPECT_THAT(refusal_of({Buffer{sample::lights}}), HasSubstr("in use"));
    EXPECT_THAT(refusal_of({HostWrite{BufferId{raw(sample::canvas)}}}), HasSubstr("another kind"));
}

TEST(Reader, RefusesUnknownEnumValuesAndSerialsThatDontRise) {
    EXPECT_THAT(refusal(Records{TraceInfo{}, Queue{sample::queue, "", QueueKind{9}}}),
                HasSubstr("'kind' is 9"));
    EXPECT_THAT(
        refusal(after_sample_objects({Submission{sample::queue, 2}, Submission{sample::queue, 2}})),
        HasSubstr("rise"));
}

} // namespace
} // namespace barrier
