// Draws from a pool of vertices and indices that is bound whole.
#include "tests/sync/optimized.h"

namespace barrier::sync {
namespace {

/// A vertex has 4 bytes. The draw has three indices, at the start of their buffer.
struct Pool {
    Pool() { frame.host_write(index_pool, {10, 12, 11}); }

    void draw(std::vector<Act> acts) {
        acts.push_back(vertices(vertex_pool));
        frame.begin_pass({});
        frame.draw(acts);
        if (frame.last<Draw>().indexed) {
            frame.last<Draw>().geometry =
                frame.share(Geometry{.vertices = {{vertex_pool.buffer, 0, 1024}},
                                     .indices = {index_pool.buffer, 0, 1024},
                                     .index_type = IndexType::Uint32});
            frame.last<Draw>().vertex_offset = vertex_offset;
        }
        frame.end_pass();
    }

    std::string then_fill_vertex(std::uint64_t vertex) {
        frame.fill(vertex_pool.at(vertex * 4, 4));
        return verdict(frame);
    }

    Scenario frame;
    Part vertex_pool = frame.buffer("vertices");
    Part index_pool = frame.buffer("indices");
    Part argument_pool = frame.buffer("arguments");
    std::int32_t vertex_offset = 0;
};

TEST(CheckGeometry, AnIndexedDrawReadsTheVerticesThatItsIndicesName) {
    const auto fill_after = [](std::uint64_t vertex, std::int32_t vertex_offset = 0) {
        Pool pool;
        pool.vertex_offset = vertex_offset;
        pool.draw({indices(pool.index_pool)});
        return pool.then_fill_vertex(vertex);
    };
    EXPECT_EQ(fill_after(9), clean);
    EXPECT_EQ(fill_after(12), "write-after-read vertices");
    EXPECT_EQ(fill_after(13), clean);
    EXPECT_EQ(fill_after(12, 100), clean);
    EXPECT_EQ(fill_after(110, 100), "write-after-read vertices");
}

TEST(CheckGeometry, AnIndexedDrawReadsOnlyItsOwnIndices) {
    const auto fill_after = [](std::uint64_t offset) {
        Pool pool;
        pool.draw({indices(pool.index_pool)});
        pool.frame.fill(pool.index_pool.at(offset, 4));
        return verdict(pool.frame);
    };
    EXPECT_EQ(fill_after(8), "write-after-read indices");
    EXPECT_EQ(fill_after(12), clean);
}

TEST(CheckGeometry, IndicesAreFollowedThroughACopy) {
    Pool pool;
    const Part staging = pool.frame.buffer("staging");
    pool.frame.host_write(staging, {40, 41, 42});
    pool.frame.copy(staging.at(0, 12), pool.index_pool);
    pool.frame.barrier(copy_write, index_read);
    pool.draw({indices(pool.index_pool)});
    pool.frame.fill(pool.vertex_pool.at(0, 160));
    EXPECT_EQ(verdict(pool.frame), clean);
}

TEST(CheckGeometry, AnIndirectDrawReadsWhatItsArgumentsName) {
    const auto fill_after = [](std::uint64_t vertex) {
        Pool pool;
        pool.frame.host_write(pool.argument_pool, {3, 1, 20, 0});
        pool.draw({arguments(pool.argument_pool)});
        return pool.then_fill_vertex(vertex);
    };
    EXPECT_EQ(fill_after(19), clean);
    EXPECT_EQ(fill_after(22), "write-after-read vertices");
}

TEST(CheckGeometry, WhatAShaderComputedIsNotAnalyzed) {
    for (const bool indirect : {false, true}) {
        Pool pool;
        pool.frame.dispatch({writes(pool.index_pool), writes(pool.argument_pool)});
        pool.frame.barrier(compute_write, index_read | indirect_read);
        pool.draw({indirect ? arguments(pool.argument_pool) : indices(pool.index_pool)});
        EXPECT_EQ(pool.then_fill_vertex(200), "not analyzed");
    }
}

// In another run the indices may be others.
TEST(CheckGeometry, TheOptimizerKeepsTheOrderOfTheWholePool) {
    Pool pool;
    pool.draw({indices(pool.index_pool)});
    pool.frame.barrier(everything, everything);
    pool.then_fill_vertex(200);
    EXPECT_EQ(Optimized(pool.frame).outline, "[d]|T");
}

} // namespace
} // namespace barrier::sync
