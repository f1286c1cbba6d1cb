// The flags of LiteFX and of Direct3D 12's enhanced barriers, and what each is in the trace. The
// Recorder lowers by these tables, and asserts that the bits are those of its headers.
#pragma once

#include <string_view>

#include "sync/dialects/d3d12.h"

namespace barrier::sync {

template <class E> struct NativeFlag {
    std::uint32_t bit;
    std::string_view name;
    E ours;
};

namespace lowered {
inline constexpr Stage shaders = Stage::PreRasterizationShaders | Stage::FragmentShader |
                                 Stage::ComputeShader | Stage::RayTracingShader;
inline constexpr Stage tests = Stage::EarlyFragmentTests | Stage::LateFragmentTests;
inline constexpr Stage copies = Stage::Copy | Stage::Blit | Stage::Clear;
inline constexpr Stage vertices = Stage::VertexAttributeInput | Stage::PreRasterizationShaders;
inline constexpr Access reads = Access::ShaderSampledRead | Access::ShaderStorageRead;
inline constexpr Access storage = Access::ShaderStorageRead | Access::ShaderStorageWrite;
inline constexpr Access color = Access::ColorAttachmentRead | Access::ColorAttachmentWrite;
inline constexpr Access anything = Access::MemoryRead | Access::MemoryWrite;
} // namespace lowered

inline constexpr NativeFlag<Stage> litefx_stages[] = {
    {1U << 0U, "None", {}},
    {1U << 1U, "All", Stage::AllCommands},
    {1U << 2U, "Draw", Stage::AllGraphics},
    {1U << 3U, "InputAssembly", Stage::VertexInput},
    {1U << 4U, "Vertex", Stage::VertexShader},
    {1U << 5U, "TessellationControl", Stage::TessellationControlShader},
    {1U << 6U, "TessellationEvaluation", Stage::TessellationEvaluationShader},
    {1U << 7U, "Geometry", Stage::GeometryShader},
    {1U << 8U, "Task", Stage::TaskShader},
    {1U << 9U, "Mesh", Stage::MeshShader},
    {1U << 10U, "Fragment", Stage::FragmentShader},
    {1U << 11U, "DepthStencil", lowered::tests},
    {1U << 12U, "RenderTarget", Stage::ColorAttachmentOutput},
    {1U << 13U, "Indirect", Stage::DrawIndirect},
    {1U << 14U, "Compute", Stage::ComputeShader},
    {1U << 15U, "Transfer", lowered::copies},
    {1U << 16U, "Resolve", Stage::Resolve},
    {1U << 17U, "AllShading", lowered::shaders},
    {1U << 18U, "AccelerationStructureBuild", Stage::AccelerationStructureBuild},
    {1U << 19U, "AccelerationStructureCopy", Stage::AccelerationStructureCopy},
    {1U << 20U, "Raytracing", Stage::RayTracingShader},
};

inline constexpr NativeFlag<Access> litefx_accesses[] = {
    {1U << 0U, "None", {}},
    {1U << 1U, "VertexBuffer", Access::VertexAttributeRead},
    {1U << 2U, "IndexBuffer", Access::IndexRead},
    {1U << 3U, "UniformBuffer", Access::UniformRead},
    {1U << 4U, "ShaderRead", lowered::reads},
    {1U << 5U, "ShaderReadWrite", lowered::storage},
    {1U << 6U, "RenderTarget", lowered::color},
    {1U << 7U, "DepthStencilRead", Access::DepthStencilAttachmentRead},
    {1U << 8U, "DepthStencilWrite", Access::DepthStencilAttachmentWrite},
    {1U << 9U, "Indirect", Access::IndirectCommandRead},
    {1U << 10U, "TransferRead", Access::TransferRead},
    {1U << 11U, "TransferWrite", Access::TransferWrite},
    {1U << 12U, "ResolveRead", Access::TransferRead},
    {1U << 13U, "ResolveWrite", Access::TransferWrite},
    {1U << 14U, "AccelerationStructureRead", Access::AccelerationStructureRead},
    {1U << 15U, "AccelerationStructureWrite", Access::AccelerationStructureWrite},
    {1U << 16U, "Common", lowered::anything},
};

inline constexpr NativeFlag<Stage> enhanced_syncs[] = {
    {native_sync::all, "ALL", Stage::AllCommands},
    {native_sync::draw, "DRAW",
     Stage::IndexInput | lowered::vertices | Stage::FragmentShader | lowered::tests |
         Stage::ColorAttachmentOutput},
    {native_sync::index_input, "INDEX_INPUT", Stage::IndexInput},
    {native_sync::vertex, "VERTEX_SHADING", lowered::vertices},
    {native_sync::pixel, "PIXEL_SHADING", Stage::FragmentShader},
    {native_sync::depth, "DEPTH_STENCIL", lowered::tests},
    {native_sync::render_target, "RENDER_TARGET", Stage::ColorAttachmentOutput},
    {native_sync::compute, "COMPUTE_SHADING", Stage::ComputeShader},
    {native_sync::rays, "RAYTRACING", Stage::RayTracingShader},
    {native_sync::copy, "COPY", lowered::copies},
    {native_sync::resolve, "RESOLVE", Stage::Resolve},
    {native_sync::indirect, "EXECUTE_INDIRECT", Stage::DrawIndirect},
    {native_sync::all_shading, "ALL_SHADING", lowered::vertices | lowered::shaders},
    {native_sync::non_pixel, "NON_PIXEL_SHADING",
     lowered::vertices | Stage::ComputeShader | Stage::RayTracingShader},
    {native_sync::postbuild, "EMIT_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO",
     Stage::AccelerationStructureBuild},
    {native_sync::clear_view, "CLEAR_UNORDERED_ACCESS_VIEW", Stage::Clear},
    {native_sync::build, "BUILD_RAYTRACING_ACCELERATION_STRUCTURE",
     Stage::AccelerationStructureBuild},
    {native_sync::copy_structure, "COPY_RAYTRACING_ACCELERATION_STRUCTURE",
     Stage::AccelerationStructureCopy},
};

/// COMMON is 0, and stands for any access.
inline constexpr NativeFlag<Access> enhanced_accesses[] = {
    {native_access::vertices, "VERTEX_BUFFER", Access::VertexAttributeRead},
    {native_access::constants, "CONSTANT_BUFFER", Access::UniformRead},
    {native_access::indices, "INDEX_BUFFER", Access::IndexRead},
    {native_access::render_target, "RENDER_TARGET", lowered::color},
    {native_access::unordered, "UNORDERED_ACCESS", lowered::storage},
    {native_access::depth_write, "DEPTH_STENCIL_WRITE",
     Access::DepthStencilAttachmentRead | Access::DepthStencilAttachmentWrite},
    {native_access::depth_read, "DEPTH_STENCIL_READ", Access::DepthStencilAttachmentRead},
    {native_access::shader_resource, "SHADER_RESOURCE", lowered::reads},
    {native_access::stream_output, "STREAM_OUTPUT", Access::TransformFeedbackWrite},
    {native_access::indirect, "INDIRECT_ARGUMENT", Access::IndirectCommandRead},
    {native_access::copy_dest, "COPY_DEST", Access::TransferWrite},
    {native_access::copy_source, "COPY_SOURCE", Access::TransferRead},
    {native_access::resolve_dest, "RESOLVE_DEST", Access::TransferWrite},
    {native_access::resolve_source, "RESOLVE_SOURCE", Access::TransferRead},
    {native_access::structure_read, "RAYTRACING_ACCELERATION_STRUCTURE_READ",
     Access::AccelerationStructureRead},
    {native_access::structure_write, "RAYTRACING_ACCELERATION_STRUCTURE_WRITE",
     Access::AccelerationStructureWrite},
    {native_access::shading_rate, "SHADING_RATE_SOURCE", Access::FragmentShadingRateAttachmentRead},
    {native_access::none, "NO_ACCESS", {}},
};

/// Bits that the table lacks count for nothing.
template <class E, std::size_t N>
constexpr E lower_flags(const NativeFlag<E> (&rows)[N], std::uint32_t bits) {
    E mask{};
    for (const NativeFlag<E>& row : rows) {
        mask |= (bits & row.bit) != 0 ? row.ours : E{};
    }
    return mask;
}

template <class E, std::size_t N>
constexpr bool has_unknown_flags(const NativeFlag<E> (&rows)[N], std::uint32_t bits) {
    for (const NativeFlag<E>& row : rows) {
        bits &= ~row.bit;
    }
    return bits != 0;
}

/// 0 if there is no such flag.
template <class E, std::size_t N>
constexpr std::uint32_t flag_named(const NativeFlag<E> (&rows)[N], std::string_view name) {
    for (const NativeFlag<E>& row : rows) {
        if (row.name == name) {
            return row.bit;
        }
    }
    return 0;
}

constexpr Access lower_enhanced_access(std::uint32_t bits) {
    return bits == 0 ? lowered::anything : lower_flags(enhanced_accesses, bits);
}

} // namespace barrier::sync
