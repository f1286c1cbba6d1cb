// Replays on lavapipe 26, under its validation layer. The barriers are derived.
#include <fstream>

#include "format/file/chunk_file.h"
#include "tests/support/run.h"
#include "tests/support/temp_folder.h"
#include "tests/support/workshop/workshop.h"

namespace barrier::modern {
namespace {

struct ModernDevice : testing::Test, Workshop<Recorder> {
    RunResult replay() {
        submit();
        recorder.mark_output(result);
        recorder.finish();
        const auto file = create_chunk_file(folder / "trace.fbs");
        for (const Record& record : sink.records) {
            file->write(record);
        }
        file->flush();
        return run_program({LAVAPIPE_26, TOOL, "replay", folder / "trace.fbs", "--validate", "-o",
                            folder / "outputs"});
    }

    template <class T> std::array<T, 4> results() {
        const RunResult run = replay();
        EXPECT_EQ(run.status, 0) << run.out << run.err;
        std::array<T, 4> values{};
        std::ifstream(folder / "outputs/result.bin", std::ios::binary)
            .read(reinterpret_cast<char*>(values.data()), sizeof values);
        return values;
    }

    StructureId world_of_a_cloned_box() {
        const StructureId box = structure();
        const StructureId clone = structure();
        build_box(box);
        commands.copy(box, clone);
        return build_world(clone);
    }

    const TempFolder folder;
    const BufferId result = buffer("result");
};

TEST_F(ModernDevice, IndirectRaysHitBoxesAndCallAShaderThatFollowsAnAddressInItsRecord) {
    const ShaderTables tables = prepare_rays(world_of_a_cloned_box(), result);
    commands.trace_rays_indirect(tables, buffer("arguments", std::array{4, 1, 1}));
    EXPECT_THAT(results<float>(), ElementsAre(30, -10, 50, -10));
}

TEST_F(ModernDevice, RayQueriesFindTheBoxes) {
    commands.bind(
        0, recorder.create_set({acceleration_structure(world_of_a_cloned_box()), storage(result)}));
    commands.use(recorder.create_pipeline({"query", {query_code}})).dispatch(4);
    EXPECT_THAT(results<float>(), ElementsAre(3, -1, 5, -1));
}

TEST_F(ModernDevice, MeshDrawsStartTheirGroupsDirectlyIndirectlyAndByACount) {
    const BufferId arguments = buffer("arguments", std::array{10, 1, 1, 5, 2, 10, 1});
    prepare_meshes(result);
    commands.draw_meshes(1, 2, 3).draw_meshes_indirect({.buffer = arguments, .count = 2});
    commands.draw_meshes_indirect(
        {.buffer = arguments, .count = 2, .count_buffer = arguments, .count_offset = 24});
    commands.end_pass();
    EXPECT_THAT(results<std::uint32_t>(), ElementsAre(6 + 110 + 10, 0, 0, 0));
}

TEST_F(ModernDevice, ATableOfAHundredThousandGivesTheElementThatWasLastBound) {
    const ResourceSet table =
        recorder.create_set({structured(buffer("old", 5)).at(0, table_size - 1), storage(result)});
    commands.use(pick(0)).push_constants(table_size / 2 - 1).bind(0, table).dispatch(1);
    // Replay keeps only the last few versions, and must make the first one again.
    for (int version = 0; version < 10; ++version) {
        const ResourceSet changed =
            recorder.update_set(table, {structured(buffer("new", 70)).at(0, table_size - 1)});
        commands.bind(0, changed).dispatch(1);
    }
    submit();
    commands.use(pick(table_size - 1)).bind(0, table).dispatch(1);
    EXPECT_THAT(results<std::uint32_t>(), ElementsAre(5 + 10 * 70 + 5, 0, 0, 0));
}

TEST_F(ModernDevice, TrimKeepsWhatOnlyAddressesLeadTo) {
    const std::uint64_t middle = recorder.address(buffer("middle"));
    link(recorder.address(buffer("start")), middle);
    const BufferId links = buffer("links", std::array{middle, recorder.address(result)});
    submit();
    follow(links);
    const std::array whole = results<std::uint32_t>();
    ASSERT_NE(whole[1], 0U);

    const std::string trace = folder / "trace.fbs";
    const RunResult trim = run_program(
        {LAVAPIPE_26, TOOL, "trim", trace, "--submissions", "2-2", "-o", trace + ".cut"});
    ASSERT_EQ(trim.status, 0) << trim.err;
    const RunResult diff = run_program({LAVAPIPE_26, TOOL, "diff", trace, trace + ".cut"});
    EXPECT_EQ(diff.status, 0) << diff.out << diff.err;
}

TEST_F(ModernDevice, TheAddressOfABufferThatIsGoneIsRefused) {
    const BufferId gone = buffer("gone");
    const BufferId links =
        buffer("links", std::array{recorder.address(gone), recorder.address(result)});
    recorder.destroy(gone);
    follow(links);
    const RunResult run = replay();
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err, HasSubstr("belongs to nothing in the trace"));
    EXPECT_FALSE(std::filesystem::exists(folder / "outputs/result.bin"));
}

TEST(DebiansLavapipe, NamesTheFeatureThatASceneNeeds) {
    for (const auto& [scene, feature] : {std::pair("bindless", "runtimeDescriptorArray"),
                                         {"meshlets", "taskShader"},
                                         {"ray-shadows", "accelerationStructure"}}) {
        const RunResult run = run_tool(
            {"replay", std::string(SCENES_FOLDER "/") + scene + ".fbs", "--device", "llvmpipe"});
        EXPECT_EQ(run.status, 3) << scene;
        EXPECT_THAT(run.err, HasSubstr(feature));
    }
}

} // namespace
} // namespace barrier::modern
