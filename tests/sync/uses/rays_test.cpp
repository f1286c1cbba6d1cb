#include "capture/recorder/d3d12.h"
#include "capture/recorder/evergine.h"
#include "sync/optimize.h"
#include "tests/support/workshop/workshop.h"

namespace barrier::modern {
namespace {

struct Rays : testing::Test, Workshop<> {
    void barrier(Stages from, Accesses written, Stages to, Accesses next) {
        commands.barrier(litefx::Barrier(from, to).wait(written, next));
    }
    void built_for(Stages stage) {
        barrier(Stages::AccelerationStructureBuild, Accesses::AccelerationStructureWrite, stage,
                Accesses::AccelerationStructureRead);
    }
    StructureId built_world() {
        build_box(box);
        built_for(Stages::AccelerationStructureBuild);
        return build_world(box);
    }
    std::uint64_t optimized_calls() {
        submit();
        MemorySink output;
        return sync::optimize([&] { return TraceReader(sink.records); }, output)
            .after.barrier_calls;
    }

    const StructureId box = structure();
    const BufferId result = buffer("result");
};

TEST_F(Rays, BuildsSideBySideInOneBufferNeedNoBarrier) {
    build_box(box);
    build_box(structure());
    EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Rays, BuildsThatShareScratchSpaceDo) {
    const BufferId scratch = buffer("shared");
    build_box(box, scratch);
    build_box(structure(), scratch);
    EXPECT_THAT(findings(),
                ElementsAre("read-after-write on shared: structure build, structure build",
                            "write-after-write on shared: structure build, structure build"));
}

TEST_F(Rays, TheOptimizerKeepsOnlyTheBarrierThatSharedScratchSpaceNeeds) {
    const BufferId scratch = buffer("shared");
    for (const BufferId space : {scratch, BufferId::None, BufferId::None, scratch}) {
        build_box(structure(), space);
        barrier(Stages::All, Accesses::Common, Stages::All, Accesses::Common);
    }
    EXPECT_EQ(optimized_calls(), 1U);
}

TEST_F(Rays, ATopLevelReadsTheStructuresThatItsInstancesNameAndNoOthers) {
    build_box(box);
    submit();
    build_box(structure());
    build_world(box);
    EXPECT_THAT(findings(), IsEmpty());
    build_box(box);
    build_world(box);
    EXPECT_THAT(findings(),
                ElementsAre("read-after-write on pool: structure build, structure build"));
}

TEST_F(Rays, ABottomLevelMayNotBeRebuiltWhileRaysPassThroughIt) {
    const StructureId world = built_world();
    built_for(Stages::Raytracing);
    commands.trace_rays(prepare_rays(world, result), 4);
    build_box(box);
    EXPECT_THAT(findings(), testing::Contains(testing::EndsWith("ray dispatch, structure build")));
}

TEST_F(Rays, ABarrierToRayTracingDoesNotProtectARayQuery) {
    const StructureId world = built_world();
    built_for(Stages::Raytracing);
    commands.use(recorder.create_pipeline({"query", {query_code}}));
    commands.bind(0, recorder.create_set({acceleration_structure(world), storage(result)}));
    commands.dispatch(4);
    EXPECT_THAT(findings(),
                testing::Contains("read-after-write on pool: structure build, dispatch"));
}

TEST_F(Rays, AStructureThatAShaderMakesOfAnAddressMayBeAny) {
    const StructureId world = built_world();
    commands.use(recorder.create_pipeline({"converted", {converted_code}}));
    commands.push_constants(recorder.address(world)).dispatch(1);
    EXPECT_THAT(findings(), ElementsAre("unanalyzed pool"));
}

TEST_F(Rays, BuildInputsAreReadAsShaderResourcesAndNotAsStructures) {
    for (const Accesses next : {Accesses::ShaderRead, Accesses::AccelerationStructureRead}) {
        const BufferId corners = unit_box();
        commands.fill(corners, 0);
        barrier(Stages::Transfer, Accesses::TransferWrite, Stages::AccelerationStructureBuild,
                next);
        build_box(box, {}, corners);
        EXPECT_THAT(findings(), SizeIs(next == Accesses::ShaderRead ? 0 : 1));
    }
}

TEST_F(Rays, IndirectArgumentsAreReadBeforeTheShadersThatABarrierNames) {
    const StructureId world = built_world();
    submit();
    const BufferId arguments = buffer("arguments");
    commands.fill(arguments, 1);
    barrier(Stages::Transfer, Accesses::TransferWrite, Stages::Raytracing | Stages::Mesh,
            Accesses::ShaderRead);
    commands.trace_rays_indirect(prepare_rays(world, result), arguments);
    prepare_meshes(buffer("tally"));
    commands.draw_meshes_indirect({arguments}).end_pass();
    EXPECT_THAT(findings(), ElementsAre("read-after-write on arguments: buffer fill, ray dispatch",
                                        "read-after-write on arguments: buffer fill, draw"));
}

TEST_F(Rays, ABarrierToTheVertexShaderDoesNotProtectAMeshShader) {
    for (const Stages stage : {Stages::Mesh, Stages::Vertex}) {
        commands.fill(result, 0);
        barrier(Stages::Transfer, Accesses::TransferWrite, stage, Accesses::ShaderReadWrite);
        prepare_meshes(result);
        commands.draw_meshes(1).end_pass();
        EXPECT_THAT(findings(), SizeIs(stage == Stages::Mesh ? 0 : 2));
    }
}

TEST_F(Rays, MisuseIsRefusedAndLeavesTheTraceWhole) {
    const auto refused = [](const char* cause) {
        return ThrowsMessage<BadInput>(HasSubstr(cause));
    };
    const ShaderTables tables = prepare_rays(built_world(), result);
    EXPECT_THAT([&] { commands.dispatch(1); }, refused("no compute pipeline"));
    EXPECT_THAT([&] { commands.trace_rays({result}, 1); }, refused("ShaderBindingTable"));
    EXPECT_THAT(
        [&] {
            commands.trace_rays({tables.generation, {tables.miss.buffer, 6}}, 1);
        },
        refused("stride"));
    EXPECT_THAT([&] { commands.copy(box, box); }, refused("onto itself"));
    EXPECT_THAT([&] { build_box(box, {}, input("short", 0)); }, refused("it takes 24"));
    EXPECT_THAT(findings(), IsEmpty());

    build_box(box);
    recorder.destroy(pool);
    EXPECT_THAT([&] { submit(); }, refused("has been destroyed"));
    EXPECT_THAT([&] { return recorder.address(box); }, refused("has been destroyed"));
}

/// Fills a box's corners and a shader table, builds both levels and traces. `change` moves a buffer
/// on after it was filled (0), or the structures' after a build (1); before a fill it gets 2.
template <class R, class F> std::vector<std::string> fill_build_and_trace(F&& change) {
    Workshop<R> shop;
    const StructureId box = shop.structure();
    const BufferId corners = shop.unit_box();
    change(shop, corners, 2);
    shop.commands.fill(corners, 0);
    change(shop, corners, 0);
    change(shop, shop.pool, 1);
    shop.build_box(box, {}, corners);
    change(shop, shop.pool, 1);
    const StructureId world = shop.build_world(box);
    change(shop, shop.pool, 1);
    const ShaderTables tables = shop.prepare_rays(world, shop.buffer("result"));
    change(shop, tables.generation.buffer, 2);
    shop.commands.fill({tables.generation.buffer, 32, 4}, 0);
    change(shop, tables.generation.buffer, 0);
    shop.commands.trace_rays(tables, 4);
    std::vector<std::string> hazards = shop.findings();
    // The callable shader follows an address in its record, which may lead to any buffer.
    std::erase_if(hazards, [](const std::string& line) { return line.starts_with("unanalyzed"); });
    return hazards;
}

TEST(RayDialects, StatesCoverBuildsStructuresAndShaderTables) {
    EXPECT_THAT(fill_build_and_trace<d3d12::Recorder>([](auto&, BufferId, int) {}),
                SizeIs(testing::Ge(4)));
    EXPECT_THAT(fill_build_and_trace<Recorder>([](auto&, BufferId, int) {}), IsEmpty());
    const auto legacy = [](Workshop<d3d12::Recorder>& shop, BufferId buffer, int point) {
        ID3D12Resource* resource = shop.recorder.tie(buffer);
        const D3D12_RESOURCE_BARRIER barriers[] = {
            {.Transition = {resource, 0, D3D12_RESOURCE_STATE_COPY_DEST,
                            D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE}},
            {.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {resource}}};
        if (point != 2) {
            shop.commands.ResourceBarrier(1, &barriers[point]);
        }
    };
    EXPECT_THAT(fill_build_and_trace<d3d12::Recorder>(legacy), IsEmpty());
    const auto states = [](Workshop<evergine::Recorder>& shop, BufferId buffer, int point) {
        using enum evergine::BufferState;
        shop.commands.barrier(
            {buffer, std::array{ShaderResource, UnorderedAccess, CopyDst}[point]});
        shop.commands.resourceBarrierUnorderedAccessView(buffer);
    };
    EXPECT_THAT(fill_build_and_trace<evergine::Recorder>(states), IsEmpty());
}

} // namespace
} // namespace barrier::modern
