#include "tests/cli/fixture.h"

namespace barrier {
namespace {

class BadFile : public WithTrace {
protected:
    void expect_every_command_refuses(const std::string& file, const std::string& cause) {
        const std::string output = folder / "written.fbs";
        const std::vector<std::vector<std::string>> commands = {
            {"info", file, "--json"},
            {"dump", file},
            {"convert", file, "-o", output},
            {"check", file},
            {"optimize", file, "-o", output},
            {"trim", file, "--frames", "1-2", "-o", output},
            {"replay", file},
            {"diff", file, trace}};
        for (const std::vector<std::string>& command : commands) {
            SCOPED_TRACE(command.front());
            const RunResult result = run_tool(command);
            expect_one_error_line(result, 2, cause);
            EXPECT_THAT(result.err, HasSubstr(file + ": "));
            EXPECT_TRUE(result.out.empty() || command.front() == "dump") << result.out;
            EXPECT_FALSE(std::filesystem::exists(output));
        }
    }

    std::string bad_file(std::string_view bytes) {
        write_file(folder / "bad.fbs", bytes);
        return folder / "bad.fbs";
    }
};

TEST_F(BadFile, AMissingFileIsRefused) {
    expect_every_command_refuses(folder / "absent.fbs", "No such file");
}

TEST_F(BadFile, AnEmptyFileIsRefused) { expect_every_command_refuses(bad_file(""), "empty"); }

TEST_F(BadFile, AForeignFileIsRefused) {
    expect_every_command_refuses(bad_file("\177ELF and so on"), "not a trace");
    expect_every_command_refuses(bad_file(R"({"name": "a package"})"), "not a trace");
}

TEST_F(BadFile, TheSchemaIsNotATrace) {
    expect_every_command_refuses(BARRIER_SCHEMA, "not a trace: it is a FlatBuffers schema");
}

TEST_F(BadFile, ADamagedFileIsRefused) {
    std::string bytes = read_file(trace);
    bytes[bytes.size() - 3] ^= 4;
    expect_every_command_refuses(bad_file(bytes), "damaged");
}

TEST_F(BadFile, AnInvalidRangeIsRefused) {
    std::vector<Record> records = sample::objects();
    records.emplace_back(HostWrite{sample::lights, {{4096, 1}}});
    expect_every_command_refuses(sample::write(folder / "bad.fbs", records), "which holds 4096");
}

using NoDevice = WithTrace;

TEST_F(NoDevice, ReplayAndDiffExitWith3AndSayWhatToInstall) {
    const std::string absent = folder / "absent.json";
    const std::vector<std::string> no_drivers = {"VK_ICD_FILENAMES=" + absent,
                                                 "VK_DRIVER_FILES=" + absent};
    expect_one_error_line(run_tool({"replay", trace}, no_drivers), 3, "mesa-vulkan-drivers");
    expect_one_error_line(run_tool({"diff", trace, trace}, no_drivers), 3, "mesa-vulkan-drivers");
    EXPECT_EQ(run_tool({"info", trace}, no_drivers).status, 0);
}

TEST(BadUsage, GetsOneLineAndExit2) {
    expect_one_error_line(run_tool({}), 2, "--help");
    expect_one_error_line(run_tool({"explode"}), 2, "explode is not a subcommand");
    expect_one_error_line(run_tool({"info"}), 2, "TRACE is required");
    expect_one_error_line(run_tool({"info", "a", "--jsno"}), 2, "--jsno");
    expect_one_error_line(run_tool({"convert", "a", "-o", ""}), 2, "empty");
    expect_one_error_line(run_tool({"diff", "a", "b", "--tolerance", "nan"}), 2, "not a number");
    expect_one_error_line(run_tool({"diff", "a", "b", "--pixels", "101"}), 2, "percentage");
}

} // namespace
} // namespace barrier
