// The ways in which a command can use a resource, as finely as any dialect tells them apart.
#pragma once

#include "format/trace.h"
#include "sync/dialects/native_masks.h"

namespace barrier::recording {

enum class Usage : std::uint32_t {
    Vertices = 1U << 0U,
    Indices = 1U << 1U,
    Uniform = 1U << 2U,
    Indirect = 1U << 3U,
    PixelRead = 1U << 4U,
    NonPixelRead = 1U << 5U,
    ShaderRead = PixelRead | NonPixelRead,
    Storage = 1U << 6U,
    Color = 1U << 7U,
    DepthRead = 1U << 8U,
    DepthWrite = 1U << 9U,
    CopySrc = 1U << 10U,
    CopyDst = 1U << 11U,
    ResolveSrc = 1U << 12U,
    ResolveDst = 1U << 13U,
    Present = 1U << 14U,
    Any = (1U << 15U) - 1
};

} // namespace barrier::recording

namespace barrier {
template <> inline constexpr bool is_flags<recording::Usage> = true;
} // namespace barrier

namespace barrier::recording {

/// One side of a dependency.
struct Scope {
    Stage stages{};
    Access access{};

    Scope& operator|=(Scope other) {
        stages |= other.stages;
        access |= other.access;
        return *this;
    }
};

inline constexpr Stage compute_stages = Stage::ComputeShader | Stage::RayTracingShader;
inline constexpr Stage non_pixel_stages = Stage::PreRasterizationShaders | compute_stages;
inline constexpr Stage shader_stages = sync::lowered::shaders;
inline constexpr Stage depth_stages = sync::lowered::tests;
inline constexpr Stage copy_stages = sync::lowered::copies;
inline constexpr Access shader_reads = sync::lowered::reads;
inline constexpr Access storage_access = sync::lowered::storage;
inline constexpr Access color_access = sync::lowered::color;
inline constexpr Access depth_access =
    Access::DepthStencilAttachmentRead | Access::DepthStencilAttachmentWrite;
inline constexpr Access structure_access =
    Access::AccelerationStructureRead | Access::AccelerationStructureWrite;
inline constexpr Scope everything{Stage::AllCommands, Access::MemoryRead | Access::MemoryWrite};
inline constexpr Scope all_writes{Stage::AllCommands, Access::MemoryWrite};

/// The stages and accesses of the usages, as far as a queue of that kind has them. If it has none
/// of them, that work is another queue's, and the scope only chains with the wait for it.
Scope scope_of(Usage usages, QueueKind queue);

/// Those of the stages that a queue of that kind has.
Stage on_queue(Stage stages, QueueKind queue);

/// The narrowest layout that permits all the usages; Undefined for none.
Layout layout_for(Usage usages);

Usage permitted_by(Layout layout);

Dependency between(Scope source, Scope destination);

/// Engines count the reads of builds and of shader tables as those of a shader resource, and some
/// count a build's writes as unordered access. Adds these to a dependency on a buffer, or with null
/// to a global one.
void add_ray_tracing(Dependency& dependency, Dialect dialect, const Buffer* buffer);

} // namespace barrier::recording
