// Both generations of Vulkan's barriers, and the derived ones, which are printed as the second.
#include <cctype>

#include "sync/dialects/engines.h"
#include "sync/rules/scopes.h"

namespace barrier::sync {
namespace {

using namespace dialect;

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

template <bool first_generation> std::string vulkan_code(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    const std::string& name = named.name;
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

std::string vulkan_layout(Layout layout) {
    return fmt::format("VK_IMAGE_LAYOUT_{}", words(layout).vulkan);
}

std::string start_vulkan1_call(Stage sources, Stage destinations, CodeLines& lines) {
    for (std::string& line : lines) {
        line = fmt::format(" {}{}", line, &line == &lines.back() ? ')' : ',');
    }
    return fmt::format("vkCmdPipelineBarrier({}, {},",
                       vulkan1_stages(sources, "VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT"),
                       vulkan1_stages(destinations, "VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT"));
}

BarrierFault mask_fault(std::string_view side, Stage stages, Access access) {
    const Access impossible = impossible_accesses(named_stages(stages), access);
    if (!any(impossible)) {
        return {};
    }
    return {fmt::format("its {} names {}, which {} can't do", side, to_string(impossible),
                        to_string(stages)),
            "name the stage that makes the access, or leave the access out"};
}

BarrierFault queue_fault(const Dependency& dependency, QueueKind queue) {
    constexpr Stage graphics_only =
        Stage::AllGraphics | Stage::VertexInput | Stage::IndexInput | Stage::VertexAttributeInput |
        Stage::PreRasterizationShaders | Stage::VertexShader | Stage::TessellationControlShader |
        Stage::TessellationEvaluationShader | Stage::GeometryShader | Stage::TaskShader |
        Stage::MeshShader | Stage::FragmentShader | Stage::EarlyFragmentTests |
        Stage::LateFragmentTests | Stage::ColorAttachmentOutput;
    const Stage lacking = queue == QueueKind::Graphics
                              ? Stage::None
                              : graphics_only | (queue == QueueKind::Compute
                                                     ? Stage::None
                                                     : Stage::ComputeShader | Stage::DrawIndirect);
    const Stage named = (dependency.src_stages | dependency.dst_stages) & lacking;
    // The other queue's half of an ownership transfer is ignored.
    if (!any(named) || transfers_ownership(dependency)) {
        return {};
    }
    return {fmt::format("a {} queue doesn't have the stage {}", to_string(queue), to_string(named)),
            "leave it out; only a semaphore orders the work of another queue"};
}

BarrierFault pass_fault(const Dependency& dependency, DependencyFlags flags) {
    if (is_transition(dependency) || transfers_ownership(dependency)) {
        return {"it changes a layout or an owner inside a pass", "move it before the pass"};
    }
    const StageSet framebuffer = framebuffer_stages();
    if ((named_stages(dependency.src_stages) & framebuffer) != 0 &&
        ((named_stages(dependency.dst_stages) & ~framebuffer) != 0 ||
         !any(flags & DependencyFlags::ByRegion))) {
        return {
            "inside a pass, a barrier from a fragment stage must go to fragment stages, by region",
            "narrow it so, or end the pass"};
    }
    return {};
}

BarrierFault vulkan_fault(const Dependency& dependency, const BarrierContext& at) {
    BarrierFault fault = mask_fault("source", dependency.src_stages, dependency.src_access);
    if (fault.cause.empty()) {
        fault = mask_fault("destination", dependency.dst_stages, dependency.dst_access);
    }
    if (fault.cause.empty()) {
        fault = queue_fault(dependency, at.queue);
    }
    return fault.cause.empty() && at.in_pass ? pass_fault(dependency, at.flags) : fault;
}

BarrierFault derived_fault(const Dependency& dependency, const BarrierContext& at) {
    return first_fault(at.in_pass && is_transition(dependency), {});
}

} // namespace

const DialectTraits vulkan1_traits{.is_vulkan = true,
                                   .advised_in = Dialect::Vulkan1,
                                   .fault = vulkan_fault,
                                   .dependency_code = vulkan_code<true>,
                                   .layout_code = vulkan_layout,
                                   .start_call = start_vulkan1_call};

const DialectTraits vulkan2_traits{.is_vulkan = true,
                                   .advised_in = Dialect::Vulkan2,
                                   .fault = vulkan_fault,
                                   .dependency_code = vulkan_code<false>,
                                   .layout_code = vulkan_layout};

const DialectTraits derived_traits{.advised_in = Dialect::Derived,
                                   .fault = derived_fault,
                                   .dependency_code = vulkan_code<false>,
                                   .layout_code = vulkan_layout};

} // namespace barrier::sync
