#include <algorithm>

#include <sys/stat.h>

#include "report/findings/keys.h"
#include "tests/cli/fixture.h"

namespace barrier {
namespace {

using testing::ContainsRegex;
using testing::StartsWith;

struct FaultyTrace {
    std::vector<StackFrame> write_site{{"upload", "src/frame.cpp", 10}};
    std::vector<StackFrame> read_site{{"shade", "src/frame.cpp", 20}};
    std::string buffer = "lights";
    bool presents = false;
    bool second_reader = false;

    /// Four frames with 1, 3, 0 and 1 needless barriers; the last two have the hazard.
    [[nodiscard]] std::vector<Record> records() const {
        using namespace sample;
        constexpr CallSiteId write{first_free_id};
        constexpr CallSiteId read{first_free_id + 1};
        constexpr CallSiteId other_read{first_free_id + 2};
        std::vector<Record> all = objects();
        std::get<Buffer>(all[2]).name = buffer;
        all.emplace_back(CallSite{write, write_site});
        all.emplace_back(CallSite{read, read_site});
        all.emplace_back(CallSite{other_read, {{"shade", "src/frame.cpp", 30}}});
        const Barrier needless{{{Stage::ComputeShader, {}, Stage::ComputeShader, {}}}};
        for (std::uint32_t frame = 1; frame <= 4; ++frame) {
            CommandList list{CommandListId{first_free_id + 10 + frame}};
            list.commands.assign(frame == 2 ? 3 : frame == 3 ? 0 : 1, {needless, site});
            if (frame >= 3) {
                const std::uint64_t start = std::uint64_t{frame} * 256;
                list.commands.push_back({FillBuffer{lights, {start, 64}, 1}, write});
                list.commands.push_back({CopyBuffer{lights, staging, {{start, start, 64}}}, read});
                if (second_reader) {
                    list.commands.push_back(
                        {CopyBuffer{lights, staging, {{start, start + 64, 64}}}, other_read});
                }
            }
            all.emplace_back(list);
            all.emplace_back(Submission{.queue = queue, .serial = frame, .lists = {list.id}});
            all.emplace_back(HostWait{{{queue, frame}}});
            all.emplace_back(HostWait{{{queue, frame}}});
            if (presents && frame % 2 == 0) {
                all.emplace_back(Present{queue, canvas});
            }
        }
        all.emplace_back(End{});
        return all;
    }
};

class CheckCommand : public testing::Test {
protected:
    RunResult run_check(std::vector<std::string> options = {}) {
        sample::write(trace, faulty.records());
        options.insert(options.begin(), {"check", trace});
        return run_tool(options);
    }

    RunResult with_baseline() { return run_check({"--baseline", baseline}); }
    RunResult update() { return run_check({"--baseline", baseline, "--update-baseline"}); }

    /// The log, with each run of white space as one space.
    std::string sarif(std::vector<std::string> options = {}) {
        options.insert(options.end(), {"--sarif", folder / "out.sarif"});
        run_check(options);
        std::string text = read_file(folder / "out.sarif");
        std::replace(text.begin(), text.end(), '\n', ' ');
        return report::single_spaced(text);
    }

    TempFolder folder;
    FaultyTrace faulty;
    std::string trace = folder / "faulty.fbs";
    std::string baseline = folder / "accepted findings.txt";
    std::string entry = R"(read-after-write on "lights" | buffer fill in upload | )"
                        "buffer copy in shade";
};

TEST_F(CheckCommand, WithoutPresentsFramesEndAtHostWaitsAsInfoCountsThem) {
    EXPECT_THAT(run_check().out, HasSubstr("(2 times, first in frame 3)"));
    EXPECT_THAT(run_tool({"info", trace, "--json"}).out, HasSubstr("\"frames\": 4"));
}

TEST_F(CheckCommand, OnePresentAnywhereMakesPresentsEndTheFrames) {
    faulty.presents = true;
    EXPECT_THAT(run_check().out, HasSubstr("(2 times, first in frame 2)"));
    EXPECT_THAT(run_check({"--frames", "1"}).out, Not(HasSubstr("read-after-write")));
    expect_one_error_line(run_check({"--frames", "3"}), 2, "there is no frame 3; the trace has 2");
}

TEST_F(CheckCommand, FramesLimitWhatIsReportedAndCounted) {
    const RunResult early = run_check({"--frames", "1-2"});
    EXPECT_EQ(early.status, 0);
    EXPECT_THAT(early.out, AllOf(HasSubstr("0 hazards"), HasSubstr("needless barrier (4 times)")));
    const RunResult last = run_check({"--frames", "4"});
    EXPECT_EQ(last.status, 1);
    EXPECT_THAT(last.out, AllOf(HasSubstr("(1 time, first in frame 4)"),
                                HasSubstr("needless barrier (1 time)")));
    expect_one_error_line(run_check({"--frames", "3-2"}), 2, "--frames takes A-B");
}

TEST_F(CheckCommand, AHazardMayStartBeforeTheChosenFrames) {
    using namespace sample;
    std::vector<Record> records = objects();
    records.emplace_back(CommandList{CommandListId{100}, "", {{FillBuffer{lights, {0, 64}, 1}}}});
    for (std::uint64_t serial = 1; serial <= 2; ++serial) {
        records.emplace_back(
            Submission{.queue = queue, .serial = serial, .lists = {CommandListId{100}}});
        records.emplace_back(Present{queue, canvas});
    }
    write(trace, records);
    EXPECT_THAT(run_tool({"check", trace, "--frames", "2"}).out,
                ContainsRegex("write-after-write[^\n]*1 time, first in frame 2"));
}

TEST_F(CheckCommand, TheBarrierBudgetHoldsForTheBusiestChosenFrame) {
    EXPECT_EQ(run_check({"--frames", "1-2", "--max-barrier-calls", "3"}).status, 0);
    EXPECT_EQ(run_check({"--frames", "1", "--max-barrier-calls", "1"}).status, 0);
    const RunResult over = run_check({"--frames", "1-2", "--max-barrier-calls", "2"});
    EXPECT_EQ(over.status, 1);
    EXPECT_THAT(over.out, HasSubstr("frame 2 has 3 barrier calls, and the budget is 2"));
}

TEST_F(CheckCommand, TheWasteBudgetCountsCausesThatAreNotAccepted) {
    EXPECT_EQ(run_check({"--frames", "1-2", "--max-waste", "1"}).status, 0);
    const RunResult over = run_check({"--frames", "1-2", "--max-waste", "0", "--json"});
    EXPECT_EQ(over.status, 1);
    EXPECT_THAT(over.out, HasSubstr("\"budget\": \"waste\""));
    update();
    EXPECT_EQ(run_check({"--baseline", baseline, "--max-waste", "0"}).status, 0);
}

TEST_F(CheckCommand, AcceptedFindingsPassAndAreCountedAfterTheirLinesMove) {
    EXPECT_EQ(update().status, 0);
    EXPECT_THAT(read_file(baseline), HasSubstr('\n' + entry + '\n'));
    faulty.read_site = {{"shade", "/elsewhere/frame.cpp", 75}};
    const RunResult result = with_baseline();
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.out, "0 hazards, 0 causes of waste, 0 not analyzed\n"
                          "accepted by the baseline: 1 hazard, 1 cause of waste\n");
}

TEST_F(CheckCommand, AnEntryAcceptsOneCauseAndNotItsNewTwin) {
    update();
    faulty.second_reader = true;
    const RunResult result = with_baseline();
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, StartsWith("src/frame.cpp:30: error: read-after-write"));
    update();
    EXPECT_THAT(read_file(baseline), HasSubstr(entry + '\n' + entry + '\n'));
}

TEST_F(CheckCommand, AnEntryThatMatchesNothingIsListed) {
    update();
    faulty.buffer = "shadows";
    const RunResult result = with_baseline();
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.out, HasSubstr("in the baseline, but not found: " + entry + '\n'));
}

TEST_F(CheckCommand, AnUpdateKeepsCommentsAndLineEndsAndDropsStaleEntries) {
    const std::string kept = "# Ours\r\n\r\n  " + entry + "\t# harmless\r\n";
    write_file(baseline, "\xef\xbb\xbf" + kept + "deadlock | submission");
    EXPECT_EQ(with_baseline().status, 0);
    update();
    EXPECT_EQ(read_file(baseline), kept + "needless | barrier in render\r\n");
}

TEST_F(CheckCommand, AnyNameComesBackFromTheBaseline) {
    faulty.buffer = "a  #1 | \"b\"\r\n\xff\xc3\xa9 ";
    update();
    EXPECT_EQ(with_baseline().status, 0);
}

TEST_F(CheckCommand, ABadBaselineIsRefusedAndLeftAlone) {
    expect_one_error_line(with_baseline(), 2, "there is no such file");
    expect_one_error_line(run_check({"--update-baseline"}), 2, "needs --baseline");
    expect_one_error_line(run_check({"--baseline", folder.path()}), 2, "not a regular file");
    const std::string conflict = entry + "\n<<<<<<< HEAD\n";
    write_file(baseline, conflict);
    expect_one_error_line(update(), 2, "findings.txt:2: \"<<<<<<<\" is not a kind of finding");
    EXPECT_EQ(read_file(baseline), conflict);
    write_file(baseline, std::string("\xff\xfe#\0", 4));
    expect_one_error_line(with_baseline(), 2, "not UTF-8");
}

TEST(FindingKeys, LeaveOutIdsAddressesLinesAndVersions) {
    const auto key = [](const std::string& resource, const std::string& pipeline) {
        const sync::Party draw{
            "draw", "", pipeline, {{.module = "/lib/libgl.so.1.2", .offset = 64}}};
        return report::keys_of(std::vector<sync::Hazard>{{.resource = resource, .later = draw}})[0]
            .text;
    };
    EXPECT_EQ(key("image 8", "pipeline 22"), "read-after-write | draw in libgl.so");
    EXPECT_EQ(key("cascade 2", "0x55d0c0ffee00 blur"),
              R"(read-after-write on "cascade 2" | draw with "0x* blur" in libgl.so)");
    EXPECT_EQ(key("tex.c:629", ""), key("tex.c:700", ""));
    EXPECT_EQ(key("swapchain image 0", ""), key("swapchain image 2", ""));
    EXPECT_NE(key("1920x1080", ""), key("1920x1200", ""));
}

TEST_F(CheckCommand, SarifHasRulesLevelsAndBothPlacesAsUris) {
    faulty.write_site = {{"upload", "C:\\my src\\a.cpp", 10}};
    faulty.read_site = {{"shade", "/my src/50%#\xc3\xa9.cpp", 20}, {.module = "/a", .offset = 9}};
    EXPECT_THAT(
        sarif(),
        AllOf(HasSubstr(R"("version": "2.1.0")"),
              HasSubstr(R"("ruleId": "read-after-write", "ruleIndex": 0, "level": "error")"),
              HasSubstr(R"("ruleId": "needless", "ruleIndex": 9, "level": "warning")"),
              HasSubstr(R"(///my%20src/50%25%23%C3%A9.cpp" }, "region": { "startLine": 20,)"),
              HasSubstr(R"("relatedLocations": [ { "physicalLocation": { "artifactLocation": )"
                        R"({ "uri": "file:///C:/my%20src/a.cpp" })"),
              HasSubstr(R"("address": { "absoluteAddress": 9 })"),
              HasSubstr(R"("uri": "src/frame.cpp", "uriBaseId": "SRCROOT")"),
              Not(HasSubstr("suppressions"))));
}

TEST_F(CheckCommand, SarifFingerprintsStayWhenLinesMoveAndDifferBetweenCauses) {
    const auto first_print = [](const std::string& log) {
        return log.substr(log.find("cause/v1"), 31);
    };
    const std::string print = first_print(sarif());
    faulty.read_site[0].line = 21;
    faulty.second_reader = true;
    const std::string log = sarif();
    EXPECT_EQ(first_print(log), print);
    EXPECT_EQ(log.find(print), log.rfind(print));
    faulty.buffer = "shadows";
    EXPECT_NE(first_print(sarif()), print);
}

TEST_F(CheckCommand, SarifKeepsNamesAsTextAndLeavesOutWhatIsAccepted) {
    faulty.buffer = "{0} [here](1)";
    EXPECT_THAT(sarif(), HasSubstr("{{0}} [here] (1)"));
    update();
    EXPECT_THAT(sarif({"--baseline", baseline, "--max-barrier-calls", "1"}),
                AllOf(Not(HasSubstr("[here]")), HasSubstr(R"("ruleId": "over-budget")")));
}

TEST_F(CheckCommand, SarifIsNotWrittenOverTheTraceNorAfterAnError) {
    expect_one_error_line(run_check({"--sarif", trace}), 2, "would overwrite");
    write_file(folder / "old.sarif", "old");
    EXPECT_EQ(run_check({"--sarif", folder / "old.sarif", "--frames", "9"}).status, 2);
    EXPECT_EQ(read_file(folder / "old.sarif"), "old");
}

TEST_F(CheckCommand, AModuleThatCannotBeReadStaysAModuleAndAnOffset) {
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    std::filesystem::create_directory(folder / "folder");
    write_file(folder / "text", "no ELF");
    write_file(folder / "cut", read_file(WRAPPER_PLAIN).substr(0, 3000));
    for (const std::string name : {"missing", "pipe", "folder", "text", "cut"}) {
        faulty.read_site = {{.module = folder / name, .offset = 0x1234}};
        const RunResult result = run_check();
        EXPECT_THAT(result.out, StartsWith(name + "+0x1234: error: read-after-write"));
        EXPECT_EQ(result.err, "");
    }
}

class WrapperProgram : public testing::Test {
protected:
    void capture(const std::string& program) {
        const RunResult result = run_tool({"capture", "-o", trace, "--", program});
        ASSERT_EQ(result.status, 0) << result.err;
    }

    /// "FILE:LINE" of the line with this comment.
    static std::string line(const std::string& comment) {
        const std::string source = read_file(WRAPPER_SOURCE);
        const std::string before = source.substr(0, source.find("// " + comment + '\n'));
        return WRAPPER_SOURCE ":" +
               std::to_string(std::count(before.begin(), before.end(), '\n') + 1);
    }

    TempFolder folder;
    std::string trace = folder / "wrapper.fbs";
};

TEST_F(WrapperProgram, CheckShowsTheLinesAndTellsTheWrappersCallersApart) {
    capture(WRAPPER_PLAIN);
    const RunResult result = run_tool({"check", trace, "--all"});
    std::string text = result.out;
    std::ranges::replace(text, '\n', ' ');
    const std::string waste = ": waste: needless barrier (1 time) through " + line("the wrapper");
#ifdef __clang__
    const std::string lambda = "engine::upload(VkCommandBuffer_T*, VkBuffer_T*)::$_0::operator()";
#else
    const std::string lambda = "operator()";
#endif
    EXPECT_THAT(
        report::single_spaced(text),
        AllOf(StartsWith(line("the read") + ": error: read-after-write"),
              HasSubstr("buffer fill " + line("the write") + " in " + lambda),
              HasSubstr(line("the inlined helper") + waste),
              HasSubstr("called from " + line("the shadow pass") + " in engine::shadow_pass"),
              HasSubstr(line("the light pass") + waste)));
    EXPECT_EQ(result.err, "");
}

TEST_F(WrapperProgram, OptimizeAdvisesByLineAndKeepsTheRecordedSites) {
    capture(WRAPPER_PLAIN);
    const std::string tuned = folder / "tuned.fbs";
    EXPECT_THAT(run_tool({"optimize", trace, "-o", tuned}).out,
                AllOf(HasSubstr(line("the wrapper")), HasSubstr(line("the light pass"))));
    EXPECT_THAT(run_tool({"dump", tuned}).out, Not(HasSubstr("wrapper_program.cpp")));
}

TEST_F(WrapperProgram, ABaselineOutlastsAnOptimizedBuildWithOtherLinesAndIds) {
    const std::string baseline = folder / "accepted.txt";
    capture(WRAPPER_PLAIN);
    run_tool({"check", trace, "--baseline", baseline, "--update-baseline"});
    capture(WRAPPER_MOVED);
    EXPECT_THAT(run_tool({"check", trace}).out, ContainsRegex("wrapper_program.cpp:10..: error"));
    const RunResult result = run_tool({"check", trace, "--baseline", baseline});
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.out, testing::EndsWith("baseline: 1 hazard, 2 causes of waste\n"));
}

TEST_F(WrapperProgram, WithoutDebugInformationTheSymbolsStillNameTheFunctions) {
    capture(WRAPPER_BARE);
    EXPECT_THAT(run_tool({"check", trace, "--all"}).out,
                ContainsRegex("called from wrapper_bare\\+0x[0-9a-f]+ in main\n"));
}

TEST_F(WrapperProgram, AProgramThatIsNewerThanItsTraceGetsAWarning) {
    capture(WRAPPER_PLAIN);
    std::filesystem::last_write_time(trace, std::filesystem::last_write_time(WRAPPER_PLAIN) -
                                                std::chrono::hours(1));
    EXPECT_THAT(run_tool({"check", trace}).err, HasSubstr("wrapper_plain is newer than the trace"));
}

} // namespace
} // namespace barrier
