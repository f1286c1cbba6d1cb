// Where Windows does things its own way.
#include <cstdlib>

#include <gmock/gmock.h>

#include "platform/error.h"
#include "platform/files.h"
#include "platform/module.h"
#include "platform/paths.h"
#include "platform/process.h"
#include "platform/stack.h"
#include "platform/symbols.h"
#include "tests/support/run.h"
#include "tests/support/temp_folder.h"

namespace barrier::platform {
namespace {

using testing::HasSubstr;

TEST(WindowsPaths, AreUtf8WithSlashes) {
    EXPECT_EQ(to_utf8(L"C:\\sch\u00f6n\\\u65e5"), "C:/sch\xc3\xb6n/\xe6\x97\xa5");
    EXPECT_EQ(from_utf8("\xe6\x97\xa5").native(), L"\u65e5");
    EXPECT_TRUE(matches_wildcards("more/b1.fbs", "*[a-c]?.fbs"));
    EXPECT_FALSE(matches_wildcards("more/d1.fbs", "*[a-c]?.fbs"));
}

TEST(WindowsPaths, AServersFileOrADeviceIsNotLocal) {
    EXPECT_TRUE(is_local_file(own_path()));
    EXPECT_FALSE(is_local_file(L"NUL"));
    EXPECT_FALSE(is_local_file(L"\\\\.\\pipe\\none"));
}

TEST(WindowsFiles, OneIsReplacedInOneStepAndNeverByANewOne) {
    const TempFolder folder;
    write_file(folder / "a", "old");
    write_file(folder / "b", "new");
    EXPECT_EQ(create_new_file(folder / "a"), std::errc::file_exists);
    EXPECT_FALSE(replace_file(folder / "b", folder / "a"));
    EXPECT_EQ(read_file(folder / "a"), "new");
    EXPECT_FALSE(exists(folder / "b"));
    EXPECT_TRUE(replace_file(folder / "b", folder / "a"));
}

TEST(WindowsFiles, OneIsInUseUntilItsWriterLetsGo) {
    const TempFolder folder;
    write_file(folder / "log", "");
    {
        const FileInUse writing(folder / "log");
        EXPECT_TRUE(is_in_use(folder / "log"));
    }
    EXPECT_FALSE(is_in_use(folder / "log"));
}

TEST(WindowsProcess, GetsItsArgumentsAsTheyWereGiven) {
    for (const std::string name : {"a b",
                                   "tr\xc3\xa4"
                                   "ce\xe6\x97\xa5",
                                   "x\\\" y", "z y\\"}) {
        const RunResult result = run_tool({"diff", "--backend", name});
        EXPECT_EQ(result.status, 2);
        EXPECT_THAT(result.err, HasSubstr(name));
    }
}

TEST(WindowsProcess, EndsAtItsTimeLimitAndIsNamedIfMissing) {
    EXPECT_EQ(run_to_end({.command = {"cmd", "/c", "exit 7"}}).status, 7);
    EXPECT_TRUE(run_to_end({.command = {"cmd", "/c", "for /l %i in (1,1,1000000000) do @rem"},
                            .is_isolated = true,
                            .time_limit = std::chrono::milliseconds(1)})
                    .timed_out);
    EXPECT_THAT([] { run_to_end({.command = {"no such program"}}); },
                testing::ThrowsMessage<SystemError>(HasSubstr("no such program")));
}

[[gnu::noinline]] std::size_t walk_from_caller(std::span<std::uintptr_t> addresses) {
    return StackWalker().walk(BARRIER_CALLER(), addresses);
}

TEST(WindowsSymbols, AStackLeadsToItsSourceLine) {
    std::array<std::uintptr_t, 4> addresses{};
    const std::size_t depth = walk_from_caller(addresses);
    constexpr std::uint32_t line = __LINE__ - 1;
    ASSERT_EQ(depth, 4);
    const ModuleOffset caller = locate_in_module(addresses[0] - 1);
    const SourcePlace place = DebugInfo(from_utf8(caller.module)).look_up(caller.offset).at(0);
    EXPECT_THAT(place.file, testing::EndsWith("windows_test.cpp"));
    EXPECT_EQ(place.line, line);
}

} // namespace
} // namespace barrier::platform
