// What the C API adds to the Recorder: sized structures, status codes and null pointers.
#include <barrier/barrier.h>
#include <gmock/gmock.h>

#include "format/io/trace_reader.h"
#include "tests/support/temp_folder.h"

namespace barrier {
namespace {

using testing::HasSubstr;

struct CApi : testing::Test {
    void SetUp() override {
        const barrier_recorder_desc desc{sizeof desc, BARRIER_DIALECT_LITEFX, path.c_str()};
        ASSERT_EQ(barrier_open(&desc, &recorder), BARRIER_OK);
    }

    std::vector<Buffer> buffers() {
        EXPECT_EQ(barrier_close(recorder), BARRIER_OK);
        std::vector<Buffer> found;
        const auto source = open_records(path);
        while (const auto record = source->next()) {
            if (const auto* buffer = std::get_if<Buffer>(&*record)) {
                found.push_back(*buffer);
            }
        }
        return found;
    }

    TempFolder folder;
    std::string path = (folder / "trace.fbs").string();
    barrier_recorder* recorder = nullptr;
    barrier_id made = 0;
};

TEST_F(CApi, WhatAnOlderStructureLacksHasItsDefault) {
    const barrier_buffer_desc desc{offsetof(barrier_buffer_desc, host_visible), 32, "old", 64, 1};
    EXPECT_EQ(barrier_create_buffer(recorder, &desc, &made, BARRIER_HERE), BARRIER_OK);
    const Buffer buffer = buffers().at(0);
    EXPECT_EQ(buffer.size, 64);
    EXPECT_FALSE(buffer.host_visible);
}

TEST_F(CApi, ANewerStructureIsRefusedOnlyIfItUsesWhatIsNew) {
    struct {
        barrier_buffer_desc known;
        std::uint64_t added;
    } desc{{sizeof desc, 32, "new", 64}, 0};
    EXPECT_EQ(barrier_create_buffer(recorder, &desc.known, &made, BARRIER_HERE), BARRIER_OK);
    desc.added = 1;
    EXPECT_EQ(barrier_create_buffer(recorder, &desc.known, &made, BARRIER_HERE), BARRIER_BAD_INPUT);
    EXPECT_EQ(buffers().size(), 1);
}

TEST_F(CApi, AMistakeIsAStatusWithItsSiteAndLeavesTheTraceWhole) {
    const barrier_buffer_desc unsized{0, 32, "", 64};
    const barrier_buffer_desc good{sizeof good, 32, nullptr, 64};
    EXPECT_EQ(barrier_create_buffer(recorder, &unsized, &made, BARRIER_HERE), BARRIER_BAD_INPUT);
    EXPECT_THAT(barrier_last_error(), HasSubstr("struct_size"));
    EXPECT_EQ(barrier_create_buffer(recorder, nullptr, &made, BARRIER_HERE), BARRIER_BAD_INPUT);
    EXPECT_EQ(barrier_create_buffer(nullptr, &good, &made, BARRIER_HERE), BARRIER_BAD_INPUT);
    EXPECT_EQ(barrier_destroy_buffer(recorder, 99, barrier_make_site("a.c", "f", 7)),
              BARRIER_BAD_INPUT);
    EXPECT_THAT(barrier_last_error(), HasSubstr("a.c:7"));

    barrier_commands* commands = nullptr;
    ASSERT_EQ(barrier_begin(recorder, nullptr, 0, &commands, {}), BARRIER_OK);
    EXPECT_EQ(barrier_cmd_evergine_barrier(commands, nullptr, 0, {}), BARRIER_BAD_INPUT);
    EXPECT_THAT(barrier_last_error(), HasSubstr("dialect"));
    barrier_free_commands(commands);

    EXPECT_EQ(barrier_create_buffer(recorder, &good, &made, {}), BARRIER_OK);
    EXPECT_EQ(buffers().size(), 1);
}

TEST_F(CApi, ATraceThatCannotBeWrittenIsNamed) {
    const std::string nowhere = (folder / "none/trace.fbs").string();
    const barrier_recorder_desc desc{sizeof desc, BARRIER_DIALECT_NONE, nowhere.c_str()};
    barrier_recorder* other = nullptr;
    EXPECT_EQ(barrier_open(&desc, &other), BARRIER_BAD_INPUT);
    EXPECT_THAT(barrier_last_error(), HasSubstr(nowhere));
    EXPECT_TRUE(buffers().empty());
}

} // namespace
} // namespace barrier
