#include <cstdio>

#include <gmock/gmock.h>

#include "platform/files.h"
#include "platform/paths.h"
#include "platform/scratch_folder.h"
#include "platform/temporaries.h"
#include "tests/support/run.h"
#include "tests/support/temp_folder.h"

namespace barrier::platform {
namespace {

TEST(PlatformFiles, ANewFileNeverReplacesAnOldOne) {
    const TempFolder folder;
    EXPECT_FALSE(create_new_file(folder / "a"));
    write_file(folder / "a", "precious");
    EXPECT_EQ(create_new_file(folder / "a"), std::errc::file_exists);
    EXPECT_EQ(read_file(folder / "a"), "precious");
    EXPECT_EQ(create_new_file(folder / "none/a"), std::errc::no_such_file_or_directory);
}

TEST(PlatformFiles, SyncingSaysWhyItFailed) {
    const TempFolder folder;
    EXPECT_EQ(sync_to_disk(folder / "a"), std::errc::no_such_file_or_directory);
    write_file(folder / "a", "bytes");
    EXPECT_FALSE(sync_to_disk(folder / "a"));
}

TEST(PlatformFiles, AnOpenFileIsNotPassedOnToOtherPrograms) {
    const TempFolder folder;
    std::FILE* const file = open_to_write(folder / "private");
    ASSERT_NE(file, nullptr);
    EXPECT_THAT(run_program({"ls", "-l", "/proc/self/fd/"}).out,
                testing::AllOf(testing::HasSubstr("/dev/null"),
                               testing::Not(testing::HasSubstr("private"))));
    std::fclose(file);
}

TEST(PlatformFiles, AFileIsInUseUntilItsWriterLetsGo) {
    const TempFolder folder;
    const std::filesystem::path log = folder / "log";
    EXPECT_FALSE(is_in_use(log));
    write_file(log, "");
    {
        const FileInUse writing(log);
        EXPECT_TRUE(is_in_use(log));
        EXPECT_NE(run_program({"flock", "-n", log, "true"}).status, 0);
    }
    EXPECT_FALSE(is_in_use(log));
}

TEST(PlatformFiles, TemporariesGoWithTheirObjects) {
    const TempFolder folder;
    std::filesystem::path inner;
    {
        const TemporaryPath draft(folder / "draft");
        write_file(draft.path(), "");
        const ScratchFolder scratch;
        inner = scratch / "inner";
        ASSERT_TRUE(create_directories(inner / "most"));
    }
    EXPECT_TRUE(is_empty(folder.path()));
    EXPECT_FALSE(exists(inner.parent_path()));
}

TEST(PlatformFiles, AFileInMemoryHoldsOnlyTheLastBytes) {
    EXPECT_EQ(read_file(file_in_memory(std::vector<std::uint8_t>{'a', 'b', 'c'})), "abc");
    EXPECT_EQ(read_file(file_in_memory(std::vector<std::uint8_t>{'d'})), "d");
}

TEST(PlatformPaths, KeepTheirBytesAsText) {
    EXPECT_EQ(to_utf8(u8"sch\u00f6n/a b"), "sch\xc3\xb6n/a b");
    EXPECT_EQ(to_utf8("\xff"), "\xff");
}

TEST(PlatformPaths, WildcardsCrossFolders) {
    EXPECT_TRUE(matches_wildcards("more/a.fbs", "*.fbs"));
    EXPECT_TRUE(matches_wildcards("b1", "[a-c]?"));
    EXPECT_FALSE(matches_wildcards("d1", "[a-c]?"));
}

} // namespace
} // namespace barrier::platform
