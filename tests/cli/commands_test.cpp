#include <sstream>

#include "tests/cli/fixture.h"

namespace barrier {
namespace {

TEST(Help, VersionNamesTheProgramAndTheFormat) {
    EXPECT_THAT(run_tool({"--version"}).out,
                testing::MatchesRegex("barrier-tool [0-9.]+ \\(trace format [0-9]+\\)\n"));
}

TEST(Help, EverySubcommandHasAnExample) {
    const std::string help = run_tool({"--help"}).out;
    std::istringstream lines(help.substr(help.find("Subcommands:\n") + 13));
    int count = 0;
    for (std::string line; std::getline(lines, line) && !line.empty(); ++count) {
        const std::string name = line.substr(2, line.find(' ', 2) - 2);
        const RunResult result = run_tool({name, "--help"});
        EXPECT_EQ(result.status, 0);
        EXPECT_THAT(result.out, HasSubstr("Example:\n  barrier-tool " + name));
    }
    EXPECT_GE(count, 4);
}

using Info = WithTrace;

TEST_F(Info, CountsACommandEachTimeItIsSubmitted) {
    EXPECT_THAT(run_tool({"info", trace, "--json"}).out,
                AllOf(HasSubstr("\"commands\": 16,"), HasSubstr("\"submissions\": 2,"),
                      HasSubstr("\"frames\": 2,"), HasSubstr("\"barrier_calls\": 6,"),
                      HasSubstr("\"complete\": true,"), HasSubstr("\"unsupported\": []")));
}

TEST_F(Info, CountsPresentsAsFramesAndLeavesOutAPassesOwnBarriers) {
    constexpr CommandListId list{sample::first_free_id};
    std::vector<Record> records = sample::trace();
    records.back() = CommandList{
        list, "", {{Barrier{.origin = BarrierOrigin::RenderPass}}, {Unsupported{"vkCmdOdd"}}}};
    records.emplace_back(Submission{sample::queue, 3, {}, {list}});
    records.emplace_back(Present{sample::queue, sample::canvas});
    sample::write(trace, records);
    EXPECT_THAT(run_tool({"info", trace, "--json"}).out,
                AllOf(HasSubstr("\"frames\": 1,"), HasSubstr("\"barrier_calls\": 6,"),
                      HasSubstr("\"complete\": false,"), HasSubstr("\"vkCmdOdd\"")));
    EXPECT_THAT(run_tool({"info", trace}).out, AllOf(HasSubstr("cut off"), HasSubstr("vkCmdOdd")));
}

TEST_F(Info, FailsIfItsResultCantBeWritten) {
    const RunResult result =
        run_program({"sh", "-c", "exec \"$0\" info \"$1\" >/dev/full", BARRIER_TOOL_FILE, trace});
    expect_one_error_line(result, 2, "standard output");
}

using Dump = WithTrace;

TEST_F(Dump, ShowsBarriersBindingsAndLabelsByName) {
    EXPECT_THAT(run_tool({"dump", trace}).out,
                AllOf(HasSubstr("submission 2 on \"main\""), HasSubstr("at frame.cpp:88"),
                      HasSubstr("\"lights\" bytes 0-255: Clear (TransferWrite) -> ComputeShader "
                                "(ShaderRead|ShaderWrite)"),
                      HasSubstr("\"canvas\" mip 0"), HasSubstr("Undefined -> ColorAttachment"),
                      HasSubstr("Dispatch \"count\", 1x1x1 groups"), HasSubstr("\"sky\""),
                      Not(HasSubstr("count.comp"))));
    EXPECT_THAT(run_tool({"dump", trace, "--all"}).out, HasSubstr("count.comp"));
}

TEST_F(Dump, MarksTheEndsOfFramesInATraceWithoutPresents) {
    const std::string text = run_tool({"dump", trace}).out;
    std::size_t at = 0;
    for (const char* part :
         {"submission 1 on", "= end of frame 1 =", "submission 2 on", "= end of frame 2 ="}) {
        at = text.find(part, at);
        ASSERT_NE(at, std::string::npos) << part << " is not in its place in\n" << text;
    }
    EXPECT_THAT(text, Not(HasSubstr("end of frame 3")));
}

TEST_F(Dump, NamesFromATraceCantSteerTheTerminal) {
    const std::string name = "\x1b]0;title\a\xff";
    std::vector<Record> records = sample::trace();
    std::get<TraceInfo>(records.front()).program = name;
    records.insert(records.begin() + 3, Rename{object_id(sample::lights), name});
    records.back() = HostWrite{sample::lights, {{4096, 1}}};
    const RunResult dump = run_tool({"dump", sample::write(trace, records)});
    records.pop_back();
    const RunResult info = run_tool({"info", sample::write(trace, records)});
    for (const std::string& text : {dump.out, dump.err, info.out}) {
        EXPECT_THAT(text, AllOf(HasSubstr(R"(\x1b]0;title\x07\xff)"), Not(HasSubstr("\x1b"))));
    }
}

using Convert = WithTrace;

TEST_F(Convert, TextToBinaryToTextChangesNothing) {
    ASSERT_EQ(run_tool({"convert", trace, "-o", folder / "a.json"}).status, 0);
    ASSERT_EQ(run_tool({"convert", folder / "a.json", "-o", folder / "b.fbs"}).status, 0);
    ASSERT_EQ(run_tool({"convert", folder / "b.fbs", "-o", folder / "c.JSON"}).status, 0);
    EXPECT_EQ(read_file(folder / "a.json"), read_file(folder / "c.JSON"));
    EXPECT_EQ(run_tool({"dump", folder / "a.json"}).out, run_tool({"dump", trace}).out);
}

TEST_F(Convert, NamesAnOutputThatCantBeWritten) {
    const std::string output = folder / "absent" / "a.json";
    expect_one_error_line(run_tool({"convert", trace, "-o", output}), 2, output + ": can't write");
}

} // namespace
} // namespace barrier
