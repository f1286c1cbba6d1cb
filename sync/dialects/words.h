// What each dialect calls our stages, accesses and layouts.
#pragma once

#include "format/trace.h"

namespace barrier::sync::dialect {

/// A mask takes the word of every row that it touches.
template <class E> struct Words {
    E ours;
    std::string_view explicit_word;
    std::string_view enhanced;
    std::string_view state = {}; ///< state-only
    std::string_view legacy = {};
};

inline constexpr Words<Stage> stage_words[] = {
    {Stage::AllCommands | Stage::Host, "All", "ALL"},
    {Stage::AllGraphics, "Draw", "DRAW"},
    {Stage::DrawIndirect, "Indirect", "EXECUTE_INDIRECT"},
    {Stage::IndexInput | Stage::VertexInput, "InputAssembly", "INDEX_INPUT"},
    {Stage::VertexAttributeInput | Stage::VertexInput, "InputAssembly", "VERTEX_SHADING"},
    {Stage::VertexShader | Stage::PreRasterizationShaders, "Vertex", "VERTEX_SHADING"},
    {Stage::TessellationControlShader, "TessellationControl", "VERTEX_SHADING"},
    {Stage::TessellationEvaluationShader, "TessellationEvaluation", "VERTEX_SHADING"},
    {Stage::GeometryShader, "Geometry", "VERTEX_SHADING"},
    {Stage::TaskShader, "Task", "VERTEX_SHADING"},
    {Stage::MeshShader, "Mesh", "VERTEX_SHADING"},
    {Stage::FragmentShader, "Fragment", "PIXEL_SHADING"},
    {Stage::EarlyFragmentTests | Stage::LateFragmentTests, "DepthStencil", "DEPTH_STENCIL"},
    {Stage::ColorAttachmentOutput, "RenderTarget", "RENDER_TARGET"},
    {Stage::ComputeShader, "Compute", "COMPUTE_SHADING"},
    {Stage::Copy | Stage::Blit | Stage::Clear | Stage::AllTransfer, "Transfer", "COPY"},
    {Stage::Resolve, "Resolve", "RESOLVE"},
    {Stage::AccelerationStructureBuild, "AccelerationStructureBuild",
     "BUILD_RAYTRACING_ACCELERATION_STRUCTURE"},
    {Stage::AccelerationStructureCopy, "AccelerationStructureCopy",
     "COPY_RAYTRACING_ACCELERATION_STRUCTURE"},
    {Stage::RayTracingShader, "Raytracing", "RAYTRACING"},
};

/// Outside Vulkan a resolve has accesses of its own. These two bits are free in ours.
inline constexpr auto resolve_read = static_cast<Access>(std::uint64_t{1} << 62U);
inline constexpr auto resolve_write = static_cast<Access>(std::uint64_t{1} << 63U);

inline constexpr Words<Access> access_words[] = {
    {Access::MemoryRead | Access::MemoryWrite | Access::HostRead, "Common", "COMMON", "None",
     "COMMON"},
    {Access::IndirectCommandRead, "Indirect", "INDIRECT_ARGUMENT", "ShaderResource",
     "INDIRECT_ARGUMENT"},
    {Access::IndexRead, "IndexBuffer", "INDEX_BUFFER", "IndexBuffer", "INDEX_BUFFER"},
    {Access::VertexAttributeRead, "VertexBuffer", "VERTEX_BUFFER", "VertexBuffer",
     "VERTEX_AND_CONSTANT_BUFFER"},
    {Access::UniformRead, "UniformBuffer", "CONSTANT_BUFFER", "UniformBuffer",
     "VERTEX_AND_CONSTANT_BUFFER"},
    {Access::ShaderRead | Access::ShaderSampledRead | Access::ShaderStorageRead |
         Access::InputAttachmentRead | Access::ShaderBindingTableRead,
     "ShaderRead", "SHADER_RESOURCE", "ShaderResource",
     "PIXEL_SHADER_RESOURCE | NON_PIXEL_SHADER_RESOURCE"},
    {Access::ShaderWrite | Access::ShaderStorageWrite, "ShaderReadWrite", "UNORDERED_ACCESS",
     "UnorderedAccess", "UNORDERED_ACCESS"},
    {Access::ColorAttachmentRead | Access::ColorAttachmentWrite, "RenderTarget", "RENDER_TARGET",
     "RenderTarget", "RENDER_TARGET"},
    {Access::DepthStencilAttachmentRead, "DepthStencilRead", "DEPTH_STENCIL_READ", "DepthRead",
     "DEPTH_READ"},
    {Access::DepthStencilAttachmentWrite, "DepthStencilWrite", "DEPTH_STENCIL_WRITE", "DepthWrite",
     "DEPTH_WRITE"},
    {Access::TransferRead, "TransferRead", "COPY_SOURCE", "CopySrc", "COPY_SOURCE"},
    {Access::TransferWrite, "TransferWrite", "COPY_DEST", "CopyDst", "COPY_DEST"},
    {resolve_read, "ResolveRead", "RESOLVE_SOURCE", "ResolveSrc", "RESOLVE_SOURCE"},
    {resolve_write, "ResolveWrite", "RESOLVE_DEST", "ResolveDst", "RESOLVE_DEST"},
    {Access::AccelerationStructureRead, "AccelerationStructureRead",
     "RAYTRACING_ACCELERATION_STRUCTURE_READ", "ShaderResource",
     "RAYTRACING_ACCELERATION_STRUCTURE"},
    {Access::AccelerationStructureWrite, "AccelerationStructureWrite",
     "RAYTRACING_ACCELERATION_STRUCTURE_WRITE", "UnorderedAccess",
     "RAYTRACING_ACCELERATION_STRUCTURE"},
};

struct LayoutWords {
    Layout ours;
    std::string_view vulkan;
    std::string_view explicit_word;
    std::string_view enhanced;
    std::string_view state;
    std::string_view legacy;
};

inline constexpr LayoutWords layout_words[] = {
    {Layout::Undefined, "UNDEFINED", "Undefined", "UNDEFINED", "None", "COMMON"},
    {Layout::Preinitialized, "PREINITIALIZED", "Common", "COMMON", "None", "COMMON"},
    {Layout::General, "GENERAL", "Common", "COMMON", "UnorderedAccess", "COMMON"},
    {Layout::Common, "GENERAL", "Common", "COMMON", "None", "COMMON"},
    {Layout::ReadOnly, "GENERAL", "ReadOnly", "GENERIC_READ",
     "CopySrc | PixelShaderResource | NonPixelShaderResource", "GENERIC_READ"},
    {Layout::ReadWrite, "GENERAL", "ReadWrite", "UNORDERED_ACCESS", "UnorderedAccess",
     "UNORDERED_ACCESS"},
    {Layout::ShaderReadOnly, "SHADER_READ_ONLY_OPTIMAL", "ShaderResource", "SHADER_RESOURCE",
     "PixelShaderResource | NonPixelShaderResource",
     "PIXEL_SHADER_RESOURCE | NON_PIXEL_SHADER_RESOURCE"},
    {Layout::TransferSrc, "TRANSFER_SRC_OPTIMAL", "CopySource", "COPY_SOURCE", "CopySrc",
     "COPY_SOURCE"},
    {Layout::TransferDst, "TRANSFER_DST_OPTIMAL", "CopyDestination", "COPY_DEST", "CopyDst",
     "COPY_DEST"},
    {Layout::ColorAttachment, "COLOR_ATTACHMENT_OPTIMAL", "RenderTarget", "RENDER_TARGET",
     "RenderTarget", "RENDER_TARGET"},
    {Layout::DepthStencilReadOnly, "DEPTH_STENCIL_READ_ONLY_OPTIMAL", "DepthRead",
     "DIRECT_QUEUE_GENERIC_READ", "DepthRead", "DEPTH_READ"},
    {Layout::DepthStencilAttachment, "DEPTH_STENCIL_ATTACHMENT_OPTIMAL", "DepthWrite",
     "DEPTH_STENCIL_WRITE", "DepthWrite", "DEPTH_WRITE"},
    {Layout::ResolveSrc, "TRANSFER_SRC_OPTIMAL", "ResolveSource", "RESOLVE_SOURCE", "ResolveSrc",
     "RESOLVE_SOURCE"},
    {Layout::ResolveDst, "TRANSFER_DST_OPTIMAL", "ResolveDestination", "RESOLVE_DEST", "ResolveDst",
     "RESOLVE_DEST"},
    {Layout::Present, "PRESENT_SRC_KHR", "Present", "PRESENT", "PresentSrc", "PRESENT"},
    {Layout::FeedbackLoop, "ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT", "Common", "COMMON", "None",
     "COMMON"},
    {Layout::ShadingRate, "FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR", "Common",
     "SHADING_RATE_SOURCE", "None", "SHADING_RATE_SOURCE"},
};

constexpr bool rows_sit_at_their_keys() {
    for (std::size_t index = 0; index < std::size(layout_words); ++index) {
        if (raw(layout_words[index].ours) != index) {
            return false;
        }
    }
    return std::size(layout_words) == raw(Layout::ShadingRate) + 1;
}
static_assert(rows_sit_at_their_keys());

inline const LayoutWords& words(Layout layout) { return layout_words[raw(layout)]; }

} // namespace barrier::sync::dialect
