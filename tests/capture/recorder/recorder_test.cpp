#include <thread>

#include "capture/recorder/litefx.h"
#include "tests/capture/recorder/studio.h"

namespace barrier::studio::recorder_test {

struct Recording : testing::Test, Studio<litefx::Recorder> {
    /// The call fails, naming its line and the cause, and the trace stays readable.
    template <class F> void expect_misuse(F&& call, const char* cause, Site site = Site::here()) {
        EXPECT_THAT(call, testing::ThrowsMessage<BadInput>(
                              testing::AllOf(HasSubstr("recorder_test.cpp:"), HasSubstr(cause))))
            << "line " << site.line;
        TraceReader reader(sink.records);
        EXPECT_NO_THROW(sync::find_hazards(reader));
    }
    template <class T> std::vector<T> records() {
        std::vector<T> found;
        for (const Record& record : sink.records) {
            if (const T* value = std::get_if<T>(&record)) {
                found.push_back(*value);
            }
        }
        return found;
    }
};

TEST_F(Recording, AStaleIdIsAnErrorAtTheCallOrAtTheSubmission) {
    const BufferId data = buffer();
    count(data);
    recorder.destroy(data);
    expect_misuse([&] { commands.fill(data, 0); }, "destroyed");
    expect_misuse([&] { recorder.destroy(data); }, "destroyed");
    expect_misuse([&] { recorder.submit(commands); }, "buffer \"data\", which");
    expect_misuse([&] { commands.use(PipelineId{9999}); }, "pipeline 9999");
}

TEST_F(Recording, ARangeOutsideItsResourceIsAnError) {
    const BufferId data = buffer();
    const ImageId target = image();
    expect_misuse([&] { commands.fill({data, 128, 256}, 0); }, "has 256 bytes");
    expect_misuse([&] { recorder.write({data, 254}, 0U); }, "room for 2");
    expect_misuse([&] { commands.copy(data, ImageSlice(target).mip(1)); }, "has 1 mips");
    expect_misuse([&] { commands.copy({data, 4}, target); }, "take 256 bytes");
    expect_misuse([&] { commands.dispatch_indirect({data, 252}); }, "has 256 bytes");
    expect_misuse([&] { recorder.create_image({.format = Format::R8Unorm}); }, "above 0");
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(Recording, APassMustEndAndHoldsOnlyDraws) {
    expect_misuse([&] { commands.draw(3); }, "outside a pass");
    expect_misuse([&] { commands.end_pass(); }, "no pass");
    commands.begin_pass({.colors = {{image()}}});
    expect_misuse([&] { commands.draw(3); }, "no graphics pipeline");
    expect_misuse([&] { commands.fill(buffer(), 0); }, "inside the pass");
    expect_misuse([&] { recorder.submit(commands); }, "has not ended");
    commands.end_pass();
    EXPECT_THAT(hazards(), IsEmpty());
}

TEST_F(Recording, ASetMustHoldWhatTheShadersUse) {
    commands.use(recorder.create_pipeline({"count", {count_code}}));
    expect_misuse([&] { commands.dispatch(1); }, "none is bound");
    commands.bind(0, recorder.create_set({uniform(buffer())}));
    expect_misuse([&] { commands.dispatch(1); }, "StorageBuffer at set 0 binding 0");
    expect_misuse([&] { recorder.create_pipeline({"cut", {std::span(count_code).first(9)}}); }, "");
}

TEST_F(Recording, NothingIsRecordedAfterTheEnd) {
    expect_misuse(
        [&] {
            recorder.wait({recorder.queue(QueueKind::Graphics), 7});
        },
        "not been submitted");
    recorder.finish();
    expect_misuse([&] { recorder.submit(commands); }, "finished");
    EXPECT_TRUE(std::holds_alternative<End>(sink.records.back()));
}

TEST_F(Recording, ACommandKeepsItsCallSiteOrTheOneThatAWrapperPassesOn) {
    commands.fill(buffer(), 0);
    const std::uint32_t line = __LINE__ - 1;
    commands.fill(buffer(), 0, {"engine.cpp", 42, "clear"});
    submit();
    std::vector<std::uint32_t> lines;
    const CommandList list = records<CommandList>().at(0);
    for (const Command& command : list.commands) {
        for (const CallSite& site : records<CallSite>()) {
            if (site.id == command.site) {
                lines.push_back(site.frames.at(0).line);
            }
        }
    }
    EXPECT_THAT(lines, ElementsAre(line, 42));
}

TEST_F(Recording, ACommandBufferThatIsSubmittedAgainIsStoredOnce) {
    count(buffer());
    recorder.submit(commands);
    recorder.submit(commands);
    EXPECT_THAT(records<Submission>(), SizeIs(2));
    EXPECT_THAT(records<CommandList>(), SizeIs(1));
}

TEST_F(Recording, ThreadsRecordAndSubmitAtOnce) {
    const PipelineId pipeline = recorder.create_pipeline({"count", {count_code}});
    std::vector<std::thread> threads(4);
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            const BufferId data = buffer();
            litefx::CommandBuffer own = recorder.begin();
            own.use(pipeline).bind(0, recorder.create_set({storage(data)}));
            using enum litefx::PipelineStage;
            constexpr auto access = litefx::ResourceAccess::ShaderReadWrite;
            for (int step = 0; step < 1100; ++step) {
                own.dispatch(1);
                own.barrier(litefx::Barrier(Compute, Compute).transition(data, access, access));
            }
            recorder.submit(own);
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    EXPECT_THAT(calls(), SizeIs(4 * 1100));
    EXPECT_THAT(hazards(), IsEmpty());
}

} // namespace barrier::studio::recorder_test
