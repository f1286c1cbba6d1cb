#include "sync/barrier_code.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "format/formats.h"
#include "sync/scopes.h"

namespace barrier {
namespace {

/// What each dialect calls some of our values. A mask takes the word of every row that it touches.
template <class E> struct Words {
    E ours;
    std::string_view explicit_word;
    std::string_view enhanced;
    std::string_view state = {}; ///< state-only
    std::string_view legacy = {};
};

constexpr Stage fragment_tests = Stage::EarlyFragmentTests | Stage::LateFragmentTests;

constexpr Words<Stage> stage_words[] = {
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
    {fragment_tests, "DepthStencil", "DEPTH_STENCIL"},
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

constexpr Words<Access> access_words[] = {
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
     "ShaderRead", "SHADER_RESOURCE", "ShaderResource", "ALL_SHADER_RESOURCE"},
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

constexpr LayoutWords layout_words[] = {
    {Layout::Undefined, "UNDEFINED", "Undefined", "UNDEFINED", "None", "COMMON"},
    {Layout::Preinitialized, "PREINITIALIZED", "Common", "COMMON", "None", "COMMON"},
    {Layout::General, "GENERAL", "Common", "COMMON", "UnorderedAccess", "COMMON"},
    {Layout::Common, "GENERAL", "Common", "COMMON", "None", "COMMON"},
    {Layout::ReadOnly, "GENERAL", "ReadOnly", "GENERIC_READ",
     "CopySrc | PixelShaderResource | NonPixelShaderResource", "GENERIC_READ"},
    {Layout::ReadWrite, "GENERAL", "ReadWrite", "UNORDERED_ACCESS", "UnorderedAccess",
     "UNORDERED_ACCESS"},
    {Layout::ShaderReadOnly, "SHADER_READ_ONLY_OPTIMAL", "ShaderResource", "SHADER_RESOURCE",
     "PixelShaderResource | NonPixelShaderResource", "ALL_SHADER_RESOURCE"},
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

const LayoutWords& words(Layout layout) { return layout_words[raw(layout)]; }

template <class E, std::size_t N>
std::string joined(E mask, const Words<E> (&rows)[N], std::string_view Words<E>::*column,
                   std::string_view prefix, std::string_view none) {
    std::vector<std::string_view> used;
    std::string text;
    for (const Words<E>& row : rows) {
        if (any(mask & row.ours) &&
            std::find(used.begin(), used.end(), row.*column) == used.end()) {
            text += fmt::format("{}{}{}", used.empty() ? "" : " | ", prefix, row.*column);
            used.push_back(row.*column);
        }
    }
    return used.empty() ? fmt::format("{}{}", prefix, none) : text;
}

/// Outside Vulkan a storage write takes its reads with it, and so does a storage layout.
Access one_binding(Access access, const Dependency& dependency, Layout layout) {
    const bool storage = dependency.image != ImageId::None && layout == Layout::ReadWrite;
    if (any(access & Access::ShaderStorageWrite) || (storage && any(access))) {
        return (access & ~Access::ShaderStorageRead) | Access::ShaderStorageWrite;
    }
    return access;
}

template <class E>
std::string vulkan_flags(E mask, std::string_view prefix, std::string_view none) {
    std::string text;
    for_each_flag(mask, [&](E flag) {
        text += fmt::format("{}{}", text.empty() ? "" : " | ", prefix);
        for (const char letter : to_string(flag)) {
            text += std::isupper(letter) != 0
                        ? std::string{'_', letter}
                        : std::string{static_cast<char>(std::toupper(letter))};
        }
        text += "_BIT";
    });
    return text.empty() ? std::string(none) : text;
}

/// The first generation has coarser flags, and one pair of stage masks for a call.
std::string vulkan1_stages(Stage mask, std::string_view none) {
    const Stage transfers =
        Stage::Copy | Stage::Blit | Stage::Resolve | Stage::Clear | Stage::AllTransfer;
    const Stage inputs = Stage::IndexInput | Stage::VertexAttributeInput;
    const Stage rest =
        (mask & ~transfers & ~inputs) | (any(mask & inputs) ? Stage::VertexInput : Stage::None);
    if (!any(mask & transfers)) {
        return vulkan_flags(rest, "VK_PIPELINE_STAGE", none);
    }
    return (any(rest) ? vulkan_flags(rest, "VK_PIPELINE_STAGE", "") + " | " : "") +
           "VK_PIPELINE_STAGE_TRANSFER_BIT";
}

std::string vulkan1_access(Access mask) {
    const Access reads = Access::ShaderSampledRead | Access::ShaderStorageRead;
    return vulkan_flags(
        (mask & ~reads & ~Access::ShaderStorageWrite) |
            (any(mask & reads) ? Access::ShaderRead : Access::None) |
            (any(mask & Access::ShaderStorageWrite) ? Access::ShaderWrite : Access::None),
        "VK_ACCESS", "0");
}

std::string vulkan_code(const Dependency& d, bool first_generation, const std::string& name) {
    std::string_view type = "VkMemoryBarrier";
    std::string target;
    if (d.image != ImageId::None) {
        type = "VkImageMemoryBarrier";
        target = fmt::format(", .oldLayout = VK_IMAGE_LAYOUT_{}, .newLayout = VK_IMAGE_LAYOUT_{}, "
                             ".image = {}, .subresourceRange = {{{}, {}, {}, {}, {}}}",
                             words(d.old_layout).vulkan, words(d.new_layout).vulkan, name,
                             vulkan_flags(d.range.aspects, "VK_IMAGE_ASPECT", "0"),
                             d.range.first_mip, d.range.mips, d.range.first_layer, d.range.layers);
    } else if (d.buffer != BufferId::None) {
        type = "VkBufferMemoryBarrier";
        target = fmt::format(", .buffer = {}, .offset = {}, .size = {}", name, d.bytes.offset,
                             d.bytes.size);
    }
    if (first_generation) {
        return fmt::format("{}{{.srcAccessMask = {}, .dstAccessMask = {}{}}}", type,
                           vulkan1_access(d.src_access), vulkan1_access(d.dst_access), target);
    }
    const auto stages = [](Stage mask) {
        return vulkan_flags(mask, "VK_PIPELINE_STAGE_2", "VK_PIPELINE_STAGE_2_NONE");
    };
    const auto access = [](Access mask) {
        return vulkan_flags(mask, "VK_ACCESS_2", "VK_ACCESS_2_NONE");
    };
    return fmt::format(
        "{}2{{.srcStageMask = {}, .srcAccessMask = {}, .dstStageMask = {}, .dstAccessMask = {}{}}}",
        type, stages(d.src_stages), access(d.src_access), stages(d.dst_stages),
        access(d.dst_access), target);
}

std::string explicit_code(const Dependency& d, const std::string& name) {
    const auto access = [&](Access mask, Layout layout) {
        return joined(one_binding(mask, d, layout), access_words, &Words<Access>::explicit_word, "",
                      "None");
    };
    const std::string accesses =
        access(d.src_access, d.old_layout) + ", " + access(d.dst_access, d.new_layout);
    if (d.image == ImageId::None) {
        return d.buffer == BufferId::None ? fmt::format(".wait({})", accesses)
                                          : fmt::format(".transition({}, {})", name, accesses);
    }
    std::string code;
    for_each_flag(d.range.aspects, [&](Aspect aspect) {
        code += fmt::format(".transition({}, {}, {}, {}, {}, {}, {}, {}, {})", name,
                            d.range.first_mip, d.range.mips, d.range.first_layer, d.range.layers,
                            aspect == Aspect::Stencil ? 1 : 0, accesses,
                            words(d.old_layout).explicit_word, words(d.new_layout).explicit_word);
    });
    return code;
}

std::string enhanced_code(const Dependency& d, const std::string& name) {
    const auto sync = [](Stage mask) {
        return joined(mask, stage_words, &Words<Stage>::enhanced, "D3D12_BARRIER_SYNC_", "NONE");
    };
    const auto access = [&](Access mask, Layout layout) {
        return joined(one_binding(mask, d, layout), access_words, &Words<Access>::enhanced,
                      "D3D12_BARRIER_ACCESS_", "NO_ACCESS");
    };
    const std::string masks =
        fmt::format("{}, {}, {}, {}", sync(d.src_stages), sync(d.dst_stages),
                    access(d.src_access, d.old_layout), access(d.dst_access, d.new_layout));
    if (d.image == ImageId::None) {
        return d.buffer == BufferId::None
                   ? fmt::format("D3D12_GLOBAL_BARRIER{{{}}}", masks)
                   : fmt::format("D3D12_BUFFER_BARRIER{{{}, {}, 0, UINT64_MAX}}", masks, name);
    }
    // Of the layouts that stand for several, depth has one and colour another.
    const auto layout = [&](Layout ours) {
        return ours != Layout::General ? words(ours).enhanced
               : any(d.range.aspects & (Aspect::Depth | Aspect::Stencil))
                   ? "DIRECT_QUEUE_GENERIC_READ"
                   : "DIRECT_QUEUE_COMMON";
    };
    const bool two_planes = has_all(d.range.aspects, Aspect::Depth | Aspect::Stencil);
    return fmt::format(
        "D3D12_TEXTURE_BARRIER{{{}, D3D12_BARRIER_LAYOUT_{}, D3D12_BARRIER_LAYOUT_{}, {}, "
        "{{{}, {}, {}, {}, {}, {}}}{}}}",
        masks, layout(d.old_layout), layout(d.new_layout), name, d.range.first_mip, d.range.mips,
        d.range.first_layer, d.range.layers, d.range.aspects == Aspect::Stencil ? 1 : 0,
        two_planes ? 2 : 1,
        d.old_layout == Layout::Undefined ? ", D3D12_TEXTURE_BARRIER_FLAG_DISCARD" : "");
}

/// State-only and legacy barriers name states, and order two storage accesses by a call of its own.
std::string state_code(const Dependency& d, bool legacy, const std::string& name) {
    const Access storage = Access::ShaderStorageRead | Access::ShaderStorageWrite;
    if (d.old_layout == d.new_layout && !any((d.src_access | d.dst_access) & ~storage)) {
        return fmt::format(fmt::runtime(legacy ? "CD3DX12_RESOURCE_BARRIER::UAV({})"
                                               : "ResourceBarrierUnorderedAccessView({})"),
                           name);
    }
    const auto state = [&](Access access, Layout layout) {
        if (d.image != ImageId::None) {
            return legacy ? fmt::format("D3D12_RESOURCE_STATE_{}", words(layout).legacy)
                          : std::string(words(layout).state);
        }
        access = one_binding(access, d, layout);
        return legacy ? joined(access, access_words, &Words<Access>::legacy,
                               "D3D12_RESOURCE_STATE_", "COMMON")
                      : joined(access, access_words, &Words<Access>::state, "", "None");
    };
    if (legacy) {
        return fmt::format("CD3DX12_RESOURCE_BARRIER::Transition({}, {}, {})", name,
                           state(d.src_access, d.old_layout), state(d.dst_access, d.new_layout));
    }
    return fmt::format("Barrier({}, {})", name, state(d.dst_access, d.new_layout));
}

std::string numbered(std::string_view noun, std::uint64_t first, std::uint64_t count) {
    return count == 1 ? fmt::format("{} {}", noun, first)
                      : fmt::format("{}s {}-{}", noun, first, first + count - 1);
}

std::string dependency_code(const NamedDependency& named, Dialect dialect) {
    const auto& [dependency, name] = named;
    switch (dialect) {
    case Dialect::Explicit: return explicit_code(dependency, name);
    case Dialect::D3d12Enhanced: return enhanced_code(dependency, name);
    case Dialect::D3d12Legacy: return state_code(dependency, true, name);
    case Dialect::StateOnly: return state_code(dependency, false, name);
    default: return vulkan_code(dependency, dialect == Dialect::Vulkan1, name);
    }
}

} // namespace

std::string layout_code(Layout layout, Dialect dialect) {
    switch (dialect) {
    case Dialect::Explicit: return std::string(words(layout).explicit_word);
    case Dialect::StateOnly: return std::string(words(layout).state);
    case Dialect::D3d12Enhanced:
        return fmt::format("D3D12_BARRIER_LAYOUT_{}", words(layout).enhanced);
    case Dialect::D3d12Legacy: return fmt::format("D3D12_RESOURCE_STATE_{}", words(layout).legacy);
    default: return fmt::format("VK_IMAGE_LAYOUT_{}", words(layout).vulkan);
    }
}

std::string name_in_code(const Dependency& dependency, const Objects& objects) {
    if (dependency.image != ImageId::None) {
        return '"' + objects.name(dependency.image) + '"';
    }
    return dependency.buffer != BufferId::None ? '"' + objects.name(dependency.buffer) + '"'
                                               : "nullptr";
}

std::vector<std::string> call_code(std::span<const NamedDependency> call, Dialect dialect) {
    std::vector<std::string> lines;
    Stage sources{};
    Stage destinations{};
    for (const NamedDependency& named : call) {
        sources |= named.dependency.src_stages;
        destinations |= named.dependency.dst_stages;
        if (std::string line = dependency_code(named, dialect);
            std::find(lines.begin(), lines.end(), line) == lines.end()) {
            lines.push_back(std::move(line));
        }
    }
    if (lines.empty() || (dialect != Dialect::Explicit && dialect != Dialect::Vulkan1)) {
        return lines;
    }
    std::string start;
    if (dialect == Dialect::Explicit) {
        const auto stages = [](Stage mask) {
            return joined(mask, stage_words, &Words<Stage>::explicit_word, "", "None");
        };
        start = fmt::format("makeBarrier({}, {})", stages(sources), stages(destinations));
    } else {
        start = fmt::format("vkCmdPipelineBarrier({}, {},",
                            vulkan1_stages(sources, "VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT"),
                            vulkan1_stages(destinations, "VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT"));
        for (std::string& line : lines) {
            line = ' ' + line + (&line == &lines.back() ? ')' : ',');
        }
    }
    if (lines.size() == 1) {
        return {start + lines.front()};
    }
    lines.insert(lines.begin(), std::move(start));
    return lines;
}

std::string barrier_code(const Dependency& dependency, Dialect dialect, const Objects& objects) {
    const NamedDependency named{dependency, name_in_code(dependency, objects)};
    return call_code({&named, 1}, dialect).front();
}

std::string part_text(const Image& image, const ImageRange& range) {
    std::string text;
    const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
    if (range.aspects != aspects_of(image.format)) {
        add(to_string(range.aspects));
    }
    if (range.mips != image.mips) {
        add(numbered("mip", range.first_mip, range.mips));
    }
    if (range.layers != image.layers) {
        add(numbered("layer", range.first_layer, range.layers));
    }
    return text;
}

std::string part_text(const Buffer& buffer, const ByteRange& bytes) {
    return bytes.size == buffer.size ? "" : numbered("byte", bytes.offset, bytes.size);
}

} // namespace barrier
