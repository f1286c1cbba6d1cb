#include "sync/dialects/vulkan_code.h"

#include "sync/dialects/barrier_code.h"
#include "sync/dialects/engines.h"

namespace barrier::sync {
namespace {

constexpr EnumName stage_names[] = {
#include "format/stage_names.inc"
};
constexpr EnumName access_names[] = {
#include "format/access_names.inc"
};

std::string vulkan_flags(std::span<const EnumName> names, std::uint64_t mask, bool is_first,
                         std::string_view none) {
    std::string text;
    for (const EnumName& row : names) {
        if ((mask & row.value) != 0) {
            std::string name(row.name);
            text +=
                (text.empty() ? "" : " | ") + (is_first ? name.erase(name.find("_2_"), 2) : name);
        }
    }
    return text.empty() ? std::string(none) : text;
}

std::string stages_code(Stage mask, bool is_first) {
    std::string text = vulkan_flags(stage_names, raw(mask), is_first, "VK_PIPELINE_STAGE_2_NONE");
    const std::size_t all_transfer = is_first ? text.find("ALL_TRANSFER") : std::string::npos;
    return all_transfer != std::string::npos ? text.erase(all_transfer, 4) : text;
}

std::string access_code(Access mask, bool is_first) {
    return vulkan_flags(access_names, raw(mask), is_first, is_first ? "0" : "VK_ACCESS_2_NONE");
}

std::string aspects_code(Aspect aspects, bool is_disjoint) {
    constexpr std::pair<Aspect, const char*> rows[] = {{Aspect::Depth, "DEPTH"},
                                                       {Aspect::Stencil, "STENCIL"},
                                                       {Aspect::Plane0, "PLANE_0"},
                                                       {Aspect::Plane1, "PLANE_1"},
                                                       {Aspect::Plane2, "PLANE_2"}};
    std::string text;
    for (const auto& [aspect, name] : rows) {
        if (any(aspects & aspect) &&
            (is_disjoint || any(aspect & (Aspect::Depth | Aspect::Stencil)))) {
            text += fmt::format("{}VK_IMAGE_ASPECT_{}_BIT", text.empty() ? "" : " | ", name);
        }
    }
    return text.empty() ? "VK_IMAGE_ASPECT_COLOR_BIT" : text;
}

std::string layout_code(Layout depth, Layout stencil) {
    const std::string_view word = depth == stencil ? dialect::words(depth).vulkan
                                  : depth == Layout::DepthStencilReadOnly
                                      ? "DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL"
                                      : "DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL";
    return fmt::format("VK_IMAGE_LAYOUT_{}", word);
}

CodeLines mask_fields(const Dependency& d, bool with_stages, bool is_first) {
    CodeLines fields{".srcAccessMask = " + access_code(d.src_access, is_first),
                     ".dstAccessMask = " + access_code(d.dst_access, is_first)};
    if (with_stages) {
        fields.insert(fields.begin(), ".srcStageMask = " + stages_code(d.src_stages, is_first));
        fields.insert(fields.begin() + (is_first ? 1 : 2),
                      ".dstStageMask = " + stages_code(d.dst_stages, is_first));
    }
    return fields;
}

/// `stencil` is the other half of the structure, or the entry itself.
void add_target(CodeLines& fields, const NamedDependency& named, const Dependency& stencil) {
    const Dependency& d = named.dependency;
    const std::string families = ".srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED, "
                                 ".dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED";
    if (d.buffer != BufferId::None) {
        fields.insert(
            fields.end(),
            {families,
             named.range_varies
                 ? fmt::format(".buffer = {}, .offset = offset, .size = size", name_in_code(named))
                 : fmt::format(".buffer = {}, .offset = {}, .size = {}", name_in_code(named),
                               d.bytes.offset, d.bytes.size)});
        return;
    }
    const std::string range =
        fmt::format("{{{}, {}, {}, {}, {}}}",
                    aspects_code(d.range.aspects | stencil.range.aspects, named.is_disjoint),
                    d.range.first_mip, d.range.mips, d.range.first_layer, d.range.layers);
    fields.insert(
        fields.end(),
        {".oldLayout = " +
             (named.layouts_vary ? "old_layout" : layout_code(d.old_layout, stencil.old_layout)),
         ".newLayout = " +
             (named.layouts_vary ? "new_layout" : layout_code(d.new_layout, stencil.new_layout)),
         families, ".image = " + name_in_code(named),
         ".subresourceRange = " + (named.range_varies ? "range" : range)});
}

Code subpass_code(const NamedCall& call, std::string_view source, std::string_view destination) {
    Code code;
    Barrier masks{{call.entries.front().dependency}};
    round_to_vulkan1(masks);
    dialect::add_array(
        code, {{call.entries.front()}}, "VkSubpassDependency", "dependencies", [&](std::size_t) {
            CodeLines fields = mask_fields(masks.dependencies[0], true, true);
            fields.insert(fields.begin(),
                          fmt::format(".srcSubpass = {}, .dstSubpass = {}", source, destination));
            if (any(call.flags & DependencyFlags::ByRegion)) {
                fields.emplace_back(".dependencyFlags = VK_DEPENDENCY_BY_REGION_BIT");
            }
            return fields;
        });
    return code;
}

struct StructureKind {
    const char* type;
    const char* tag;
    const char* array;
    const char* count_field;
    const char* array_field;
};

constexpr StructureKind structure_kinds[] = {
    {"VkMemoryBarrier", "MEMORY", "globals", "memoryBarrierCount", "pMemoryBarriers"},
    {"VkBufferMemoryBarrier", "BUFFER_MEMORY", "buffers", "bufferMemoryBarrierCount",
     "pBufferMemoryBarriers"},
    {"VkImageMemoryBarrier", "IMAGE_MEMORY", "images", "imageMemoryBarrierCount",
     "pImageMemoryBarriers"}};

CodeLines structure_fields(const NamedCall& call, std::size_t index, std::size_t kind,
                           bool is_first) {
    const auto entry = [&](std::size_t at) -> const Dependency& {
        return call.entries[at].dependency;
    };
    const Dependency& d = entry(index);
    if (kind != (d.image != ImageId::None     ? 2U
                 : d.buffer != BufferId::None ? 1U
                                              : 0U) ||
        (index > 0 && are_halves(entry(index - 1), d))) {
        return {};
    }
    CodeLines fields = mask_fields(d, !is_first, is_first);
    fields.insert(fields.begin(), fmt::format(".sType = VK_STRUCTURE_TYPE_{}_BARRIER{}",
                                              structure_kinds[kind].tag, is_first ? "" : "_2"));
    if (kind != 0) {
        const bool has_half = index + 1 < call.entries.size() && are_halves(d, entry(index + 1));
        add_target(fields, call.entries[index], has_half ? entry(index + 1) : d);
    }
    return fields;
}

Code pipeline_barrier_code(const NamedCall& call, bool is_first) {
    const Dependency& first = call.entries.front().dependency;
    const auto subpass = [](std::int32_t index) {
        return index < 0 ? "VK_SUBPASS_EXTERNAL" : std::to_string(index);
    };
    if (!call.in_pass && std::max(first.src_subpass, first.dst_subpass) >= 0) {
        return subpass_code(call, subpass(first.src_subpass), subpass(first.dst_subpass));
    }
    Code code;
    if (call.in_pass && first.dst_subpass >= 0) {
        code = subpass_code(call, subpass(first.dst_subpass), subpass(first.dst_subpass));
    }
    const bool by_region = any(call.flags & DependencyFlags::ByRegion);
    std::string arguments;
    CodeLines fields{".sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO"};
    fields.insert(fields.end(), by_region ? 1 : 0,
                  ".dependencyFlags = VK_DEPENDENCY_BY_REGION_BIT");
    for (std::size_t kind = 0; kind < std::size(structure_kinds); ++kind) {
        const StructureKind& row = structure_kinds[kind];
        const std::size_t count = dialect::add_array(
            code, call, fmt::format("{}{}", row.type, is_first ? "" : "2"), row.array,
            [&](std::size_t index) { return structure_fields(call, index, kind, is_first); });
        arguments += fmt::format(", {}, {}", count, count != 0 ? row.array : "nullptr");
        fields.insert(
            fields.end(), count != 0 ? 1 : 0,
            fmt::format(".{} = {}, .{} = {}", row.count_field, count, row.array_field, row.array));
    }
    if (is_first) {
        code.insert(
            code.end(),
            {{"vkCmdPipelineBarrier(commands,"},
             {"    /* from */ " + stages_code(first.src_stages, true) + ',', CodeLine::shared},
             {"    /* to */ " + stages_code(first.dst_stages, true) + ',', CodeLine::shared},
             {fmt::format("    {}{});", by_region ? "VK_DEPENDENCY_BY_REGION_BIT" : "0",
                          arguments)}});
        return code;
    }
    code.push_back({"const VkDependencyInfo dependency{"});
    for (const std::string& field : fields) {
        code.push_back({"    " + field + ','});
    }
    code.insert(code.end(), {{"};"}, {"vkCmdPipelineBarrier2(commands, &dependency);"}});
    return code;
}

template <class E> E coarser(E mask, E fine, E coarse) {
    return any(mask & fine) ? (mask & ~fine) | coarse : mask;
}

/// The bits above these came with synchronization2, and have no older name.
constexpr Stage first_stages{(1U << 26U) - 1};
constexpr Access first_accesses{UINT32_MAX};

Stage vulkan1_stages(Stage mask, Stage none) {
    mask = coarser(mask, lowered::copies | Stage::Resolve, Stage::AllTransfer);
    mask = coarser(mask, Stage::IndexInput | Stage::VertexAttributeInput, Stage::VertexInput);
    mask = coarser(mask, Stage::PreRasterizationShaders, Stage::AllGraphics);
    mask = coarser(mask, Stage::AccelerationStructureCopy, Stage::AccelerationStructureBuild);
    mask = coarser(mask, ~first_stages, Stage::AllCommands);
    return any(mask & ~none) ? mask & ~none : none;
}

Access vulkan1_access(Access mask) {
    mask = coarser(mask, lowered::reads | Access::ShaderBindingTableRead, Access::ShaderRead);
    mask = coarser(mask, Access::DescriptorBufferRead, Access::MemoryRead);
    mask = coarser(mask, Access::ShaderStorageWrite, Access::ShaderWrite);
    return coarser(mask, ~first_accesses, Access::MemoryRead | Access::MemoryWrite);
}

} // namespace

Code vulkan1_code(const NamedCall& call) { return pipeline_barrier_code(call, true); }
Code vulkan2_code(const NamedCall& call) { return pipeline_barrier_code(call, false); }

void round_to_vulkan1(Barrier& barrier) {
    dialect::share_stages(barrier);
    for (Dependency& entry : barrier.dependencies) {
        entry.src_stages = vulkan1_stages(entry.src_stages, Stage::TopOfPipe);
        entry.dst_stages = vulkan1_stages(entry.dst_stages, Stage::BottomOfPipe);
        entry.src_access = vulkan1_access(entry.src_access);
        entry.dst_access = vulkan1_access(entry.dst_access);
    }
}

bool are_halves(const Dependency& depth, const Dependency& stencil) {
    const auto fit = [](Layout first, Layout second) {
        const auto is_of_tests = [](Layout layout) {
            return layout == Layout::DepthStencilReadOnly ||
                   layout == Layout::DepthStencilAttachment;
        };
        return first == second || (is_of_tests(first) && is_of_tests(second));
    };
    ImageRange range = stencil.range;
    range.aspects = Aspect::Depth;
    return depth.image == stencil.image && depth.range == range &&
           stencil.range.aspects == Aspect::Stencil && fit(depth.old_layout, stencil.old_layout) &&
           fit(depth.new_layout, stencil.new_layout) && depth.src_stages == stencil.src_stages &&
           depth.src_access == stencil.src_access && depth.dst_stages == stencil.dst_stages &&
           depth.dst_access == stencil.dst_access;
}

} // namespace barrier::sync
