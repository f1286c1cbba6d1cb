#include "sync/shuffle/shuffle.h"

#include <algorithm>

#include "tests/support/model/reference_model.h"
#include "tests/support/scenario/generator.h"
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

/// The same trace with each submission's commands in a shuffled list of their own.
std::vector<Record> shuffled(const std::vector<Record>& records, std::uint64_t seed) {
    TraceReader trace(shuffle_submissions(std::make_unique<MemorySource>(records), seed), "test");
    Shuffler shuffler(seed);
    std::vector<Record> result = {trace.info()};
    while (const Record* record = trace.next()) {
        if (const auto* submission = std::get_if<Submission>(record)) {
            CommandList list{.id = static_cast<CommandListId>(1'000'000 + submission->serial)};
            for (const Command* command : shuffler.order(trace.objects(), *submission)) {
                list.commands.push_back(*command);
            }
            Submission replaced = *submission;
            replaced.lists = {list.id};
            result.insert(result.end(), {list, replaced});
        } else {
            result.push_back(*record);
        }
    }
    result.emplace_back(End{});
    return result;
}

std::vector<CallSiteId> sites_of_last_list(const std::vector<Record>& records) {
    std::vector<CallSiteId> sites;
    for (const Record& record : records) {
        if (const auto* list = std::get_if<CommandList>(&record)) {
            sites.clear();
            for (const Command& command : list->commands) {
                sites.push_back(command.site);
            }
        }
    }
    return sites;
}

/// Whether one of eight seeds runs `later` first.
bool swaps(Scenario& frame, Place earlier, Place later) {
    const auto before = sites_of_last_list(frame.records());
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
        const auto after = sites_of_last_list(shuffled(frame.records(), seed));
        if (std::find(after.begin(), after.end(), before[later.command]) <
            std::find(after.begin(), after.end(), before[earlier.command])) {
            return true;
        }
    }
    return false;
}

bool swaps_across(const std::vector<std::vector<Dependency>>& barriers) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const Place first = frame.dispatch({writes(data)});
    for (const auto& dependencies : barriers) {
        frame.barrier(dependencies);
    }
    return swaps(frame, first, frame.fill(data));
}

Dependency ordering(Stage from, Stage to) { return dependency(only(from), only(to)); }

TEST(Shuffle, CommandsSwapUnlessABarrierNamesBothTheirStages) {
    EXPECT_TRUE(swaps_across({}));
    EXPECT_TRUE(swaps_across({{ordering(Stage::ComputeShader, Stage::ComputeShader)}}));
    EXPECT_TRUE(swaps_across({{ordering(Stage::AllGraphics, Stage::AllCommands)}}));
    EXPECT_TRUE(swaps_across({{ordering(Stage::TopOfPipe, Stage::BottomOfPipe)}}));
    EXPECT_FALSE(swaps_across({{ordering(Stage::ComputeShader, Stage::AllTransfer)}}));
    EXPECT_FALSE(swaps_across({{ordering(Stage::BottomOfPipe, Stage::TopOfPipe)}}));
}

TEST(Shuffle, ChainsHoldAcrossCallsButNotWithinOne) {
    const Dependency first = ordering(Stage::ComputeShader, Stage::VertexShader);
    const Dependency second = ordering(Stage::FragmentShader, Stage::Clear);
    EXPECT_FALSE(swaps_across({{first}, {second}}));
    EXPECT_TRUE(swaps_across({{second}, {first}}));
    EXPECT_TRUE(swaps_across({{first, second}}));
}

TEST(Shuffle, ACommandOvertakesAnotherFromTheEndOfALongChain) {
    Scenario frame;
    const Part data = frame.buffer("data");
    Place last;
    Place upload;
    for (int step = 0; step < 40; ++step) {
        upload = step == 20 ? frame.fill(data) : upload;
        last = frame.dispatch({updates(data)});
        frame.barrier(compute_write, compute_read);
    }
    frame.barrier(transfer_write, transfer_write);
    frame.fill(data);
    EXPECT_TRUE(swaps(frame, upload, last));
}

TEST(Shuffle, AnEventHoldsOnlyWhatIsOutsideItsSetAndWait) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const EventId ready = frame.event();
    const Dependency masks = dependency(compute_write, compute_read);
    const Place before = frame.dispatch({writes(data)});
    frame.set_event(ready, masks);
    const Place between = frame.dispatch({writes(data)});
    frame.wait_event(ready, masks);
    const Place after = frame.dispatch({reads(data)});
    EXPECT_FALSE(swaps(frame, before, after));
    EXPECT_TRUE(swaps(frame, between, after));
}

TEST(Shuffle, ARenderPassMovesWholeWithItsOwnBarriers) {
    Scenario frame;
    const Part color = frame.image("color", Layout::General);
    const Place dispatch = frame.dispatch({reads(frame.buffer("data"))});
    Dependency entry = dependency(color, no_scope, everything, Layout::Undefined, Layout::General);
    entry.dst_subpass = 0;
    const Place first = frame.barrier({entry}, BarrierOrigin::RenderPass);
    for (const std::int32_t subpass : {0, 1}) {
        frame.begin_pass({{color}}, subpass);
        frame.draw();
        frame.draw();
        frame.end_pass();
    }
    frame.fill(frame.buffer("other"));

    EXPECT_TRUE(swaps(frame, dispatch, first));
    const auto before = sites_of_last_list(frame.records());
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
        const auto after = sites_of_last_list(shuffled(frame.records(), seed));
        EXPECT_NE(std::search(after.begin(), after.end(), before.begin() + 1, before.end() - 1),
                  after.end());
    }
}

TEST(Shuffle, QueriesLabelsAndUnsupportedCommandsKeepTheOrderThatTheyNeed) {
    Scenario frame;
    const Part data = frame.buffer("data");
    const QueryPoolId pool = frame.query_pool(QueryType::Occlusion, 1);
    const std::vector<Place> label = {frame.add(BeginLabel{"all"}), frame.add(EndLabel{})};
    const std::vector<Place> in_order = {
        frame.add(ResetQueries{pool, 0, 1}),
        frame.add(BeginQuery{pool, 0}),
        frame.render({}),
        frame.add(EndQuery{pool, 0}),
        frame.add(CopyQueryResults{pool, 0, 1, data.buffer, {0, 4}, 4}),
        frame.add(Unsupported{"vkCmdTraceRaysKHR"}),
        frame.dispatch({reads(data)})};
    EXPECT_FALSE(swaps(frame, label[0], label[1]));
    for (std::size_t i = 1; i < in_order.size(); ++i) {
        EXPECT_FALSE(swaps(frame, in_order[i - 1], in_order[i])) << i;
    }
}

enum class Between { Nothing, Semaphore, HostWait, Isolation };

bool reader_overtakes_writer(Between between, bool on_another_queue) {
    Scenario frame(between == Between::Isolation ? Contract::Isolated : Contract::Vulkan);
    const Part data = frame.buffer("data");
    const std::vector<SemaphoreOp> ops(between == Between::Semaphore ? 1 : 0, {frame.semaphore()});
    frame.fill(data);
    const QueuePoint written = frame.submit({.signals = ops});
    if (between == Between::HostWait) {
        frame.host_wait(written);
    }
    frame.switch_to(on_another_queue ? frame.queue() : frame.main_queue());
    frame.dispatch({reads(data)});
    frame.submit({.waits = ops});
    return judge(shuffled(frame.records(), 1)).data_flow != judge(frame.records()).data_flow;
}

TEST(Shuffle, CommandsSwapAcrossSubmissionsThatNothingOrders) {
    for (const bool on_another_queue : {false, true}) {
        EXPECT_TRUE(reader_overtakes_writer(Between::Nothing, on_another_queue));
        EXPECT_FALSE(reader_overtakes_writer(Between::Semaphore, on_another_queue));
        EXPECT_FALSE(reader_overtakes_writer(Between::HostWait, on_another_queue));
        EXPECT_EQ(reader_overtakes_writer(Between::Isolation, on_another_queue), on_another_queue);
    }
}

TEST(Shuffle, AHostWriteOvertakesWorkThatWasNotWaitedFor) {
    for (const bool waits : {false, true}) {
        Scenario frame;
        const Part uniforms = frame.buffer("uniforms");
        frame.dispatch({uniform(uniforms)});
        waits ? frame.wait_idle() : void(frame.submit());
        frame.host_write(uniforms);
        EXPECT_EQ(judge(shuffled(frame.records(), 1)).data_flow == judge(frame.records()).data_flow,
                  waits);
    }
}

TEST(Shuffle, ASeedGivesTheSameOrderEverywhere) {
    Scenario frame;
    const Part data = frame.buffer("data");
    for (int i = 0; i < 6; ++i) {
        frame.fill(data);
    }
    const auto before = sites_of_last_list(frame.records());
    std::string order;
    for (const CallSiteId site : sites_of_last_list(shuffled(frame.records(), 8))) {
        order += std::to_string(std::find(before.begin(), before.end(), site) - before.begin());
    }
    EXPECT_EQ(order, "324105");
}

TEST(Shuffle, ACorrectProgramStaysCorrectAndKeepsItsDataFlow) {
    for (std::uint32_t seed = 0; seed < program_count(80); ++seed) {
        const auto program = generate_program(
            seed, {.barriers = seed % 3 == 0 ? Barriers::Faulty : Barriers::Right});
        const ModelVerdict before = judge(program);
        if (before.hazards.empty()) {
            const ModelVerdict after = judge(shuffled(program, seed));
            ASSERT_THAT(after.endangered(), testing::IsEmpty()) << "seed " << seed << "\n"
                                                                << listing(program);
            ASSERT_EQ(after.data_flow, before.data_flow) << "seed " << seed;
        }
    }
}

} // namespace
} // namespace barrier::sync
