#include "sync/dialects/barrier_code.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "format/commands.h"
#include "format/formats.h"
#include "sync/dialects/words.h"
#include "sync/rules/layouts.h"
#include "sync/rules/scopes.h"

namespace barrier::sync {
namespace {

using namespace dialect;

template <class E, std::size_t N>
std::string in_words(E mask, const Words<E> (&rows)[N], std::string_view Words<E>::*column,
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

/// One side of a dependency. A buffer, and all memory, count as in the layout General.
struct Side {
    Stage stages;
    Access access;
    Layout layout;
};

/// Depth that is sampled and tested at once is in General, and can only be read there.
Layout layout_of_side(const Dependency& d, Layout layout) {
    const bool of_depth = any(d.range.aspects & (Aspect::Depth | Aspect::Stencil));
    return d.image == ImageId::None                ? Layout::General
           : layout == Layout::General && of_depth ? Layout::DepthStencilReadOnly
                                                   : layout;
}

Side before(const Dependency& d) {
    return {d.src_stages, d.src_access, layout_of_side(d, d.old_layout)};
}

Side after(const Dependency& d) {
    return {d.dst_stages, d.dst_access, layout_of_side(d, d.new_layout)};
}

/// The accesses as the dialects other than Vulkan's divide them.
Access engine_access(const Side& side) {
    Access access = side.access;
    // A storage write takes its reads with it, and so does a storage layout.
    if (any(access & Access::ShaderStorageWrite) ||
        (side.layout == Layout::ReadWrite && any(access))) {
        access = (access & ~Access::ShaderStorageRead) | Access::ShaderStorageWrite;
    }
    if (any(access & Access::DepthStencilAttachmentWrite)) {
        access &= ~(Access::DepthStencilAttachmentRead | Access::DepthStencilAttachmentWrite);
        access |= side.layout == Layout::DepthStencilReadOnly ? Access::DepthStencilAttachmentRead
                                                              : Access::DepthStencilAttachmentWrite;
    }
    if (any(side.stages & Stage::Resolve)) {
        access |= any(access & Access::TransferRead) ? resolve_read : Access::None;
        access |= any(access & Access::TransferWrite) ? resolve_write : Access::None;
        if (!any(side.stages & (Stage::Copy | Stage::Blit | Stage::Clear | Stage::AllTransfer))) {
            access &= ~(Access::TransferRead | Access::TransferWrite);
        }
    }
    return access;
}

/// D3D12 has no barrier of order alone: NO_ACCESS would shut the resource off. So such a side names
/// what its stages can do in its layout, and of that the writes only where they are `wanted`.
Side with_some_access(Side side, bool writes_wanted) {
    if (any(side.access) || side.layout == Layout::Undefined) {
        return side;
    }
    constexpr Access usual_reads = Access::IndirectCommandRead | Access::IndexRead |
                                   Access::VertexAttributeRead | Access::ShaderSampledRead |
                                   Access::DepthStencilAttachmentRead |
                                   Access::ColorAttachmentRead | Access::TransferRead;
    constexpr Access usual_writes = Access::ShaderStorageWrite | Access::ColorAttachmentWrite |
                                    Access::DepthStencilAttachmentWrite | Access::TransferWrite |
                                    Access::AccelerationStructureWrite;
    const auto possible = [&](Access kinds) {
        return kinds & ~impossible_accesses(named_stages(side.stages), kinds) &
               ~forbidden_accesses(side.layout, kinds);
    };
    const Access reads = possible(usual_reads);
    const Access writes = possible(usual_writes);
    side.access = any(side.stages & Stage::AllCommands)           ? Access::MemoryRead
                  : (writes_wanted && any(writes)) || !any(reads) ? writes
                                                                  : reads;
    return side;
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
    const auto access = [](const Side& side) {
        return in_words(engine_access(side), access_words, &Words<Access>::explicit_word, "",
                        "None");
    };
    const std::string accesses = access(before(d)) + ", " + access(after(d));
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
        return in_words(mask, stage_words, &Words<Stage>::enhanced, "D3D12_BARRIER_SYNC_", "NONE");
    };
    const auto access = [](const Side& side, bool writes_wanted) {
        return in_words(engine_access(with_some_access(side, writes_wanted)), access_words,
                        &Words<Access>::enhanced, "D3D12_BARRIER_ACCESS_", "NO_ACCESS");
    };
    const std::string masks = fmt::format("{}, {}, {}, {}", sync(d.src_stages), sync(d.dst_stages),
                                          access(before(d), false), access(after(d), true));
    if (d.image == ImageId::None) {
        return d.buffer == BufferId::None
                   ? fmt::format("D3D12_GLOBAL_BARRIER{{{}}}", masks)
                   : fmt::format("D3D12_BUFFER_BARRIER{{{}, {}, 0, UINT64_MAX}}", masks, name);
    }
    const auto layout = [](const Side& side) {
        return side.layout != Layout::General ? words(side.layout).enhanced : "DIRECT_QUEUE_COMMON";
    };
    const bool two_planes = has_all(d.range.aspects, Aspect::Depth | Aspect::Stencil);
    return fmt::format(
        "D3D12_TEXTURE_BARRIER{{{}, D3D12_BARRIER_LAYOUT_{}, D3D12_BARRIER_LAYOUT_{}, {}, "
        "{{{}, {}, {}, {}, {}, {}}}{}}}",
        masks, layout(before(d)), layout(after(d)), name, d.range.first_mip, d.range.mips,
        d.range.first_layer, d.range.layers, d.range.aspects == Aspect::Stencil ? 1 : 0,
        two_planes ? 2 : 1,
        d.old_layout == Layout::Undefined ? ", D3D12_TEXTURE_BARRIER_FLAG_DISCARD" : "");
}

std::string numbered(std::string_view noun, std::uint64_t first, std::uint64_t count) {
    return count == 1 ? fmt::format("{} {}", noun, first)
                      : fmt::format("{}s {}-{}", noun, first, first + count - 1);
}

/// State-only and legacy barriers order two storage accesses by a call of their own.
bool is_between_storage_accesses(const Dependency& d) {
    const Access storage = Access::ShaderStorageRead | Access::ShaderStorageWrite;
    return !is_transition(d) && !any((d.src_access | d.dst_access) & ~storage);
}

bool is_partial(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    return d.image != ImageId::None &&
           (d.range.mips != named.whole.mips || d.range.layers != named.whole.layers);
}

std::string state_only_code(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    if (is_between_storage_accesses(d)) {
        return fmt::format("ResourceBarrierUnorderedAccessView({})", named.name);
    }
    const std::string state = d.image != ImageId::None
                                  ? std::string(words(d.new_layout).state)
                                  : in_words(engine_access(with_some_access(after(d), true)),
                                             access_words, &Words<Access>::state, "", "None");
    return is_partial(named)
               ? fmt::format("Barrier({}, {}, {}, {}, {}, {})", named.name, state,
                             d.range.first_mip, d.range.mips, d.range.first_layer, d.range.layers)
               : fmt::format("Barrier({}, {})", named.name, state);
}

std::string legacy_code(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    if (is_between_storage_accesses(d)) {
        return fmt::format("CD3DX12_RESOURCE_BARRIER::UAV({})", named.name);
    }
    const auto state = [&](const Side& side, bool writes_wanted) {
        return d.image != ImageId::None
                   ? fmt::format("D3D12_RESOURCE_STATE_{}", words(side.layout).legacy)
                   : in_words(engine_access(with_some_access(side, writes_wanted)), access_words,
                              &Words<Access>::legacy, "D3D12_RESOURCE_STATE_", "COMMON");
    };
    const std::string start =
        fmt::format("CD3DX12_RESOURCE_BARRIER::Transition({}, {}, {}", named.name,
                    state(before(d), false), state(after(d), true));
    if (!is_partial(named)) {
        return start + ')';
    }
    if (d.range.mips * d.range.layers == 1 && named.whole.aspects == Aspect::Color) {
        return fmt::format("{}, {})", start,
                           d.range.first_mip + d.range.first_layer * named.whole.mips);
    }
    return fmt::format("{}, subresource) for each subresource of {} and {}", start,
                       numbered("mip", d.range.first_mip, d.range.mips),
                       numbered("layer", d.range.first_layer, d.range.layers));
}

std::string dependency_code(const NamedDependency& named, Dialect dialect) {
    const Dependency& dependency = named.dependency;
    const std::string& name = named.name;
    switch (dialect) {
    case Dialect::Explicit: return explicit_code(dependency, name);
    case Dialect::D3d12Enhanced: return enhanced_code(dependency, name);
    case Dialect::D3d12Legacy: return legacy_code(named);
    case Dialect::StateOnly: return state_only_code(named);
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

NamedDependency with_name(const Dependency& dependency, const Objects& objects) {
    return {dependency, name_in_code(dependency, objects),
            dependency.image != ImageId::None ? whole_range(objects.get(dependency.image))
                                              : ImageRange{}};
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
            return in_words(mask, stage_words, &Words<Stage>::explicit_word, "", "None");
        };
        start = fmt::format("makeBarrier({}, {})", stages(sources), stages(destinations));
    } else {
        start = fmt::format("vkCmdPipelineBarrier({}, {},",
                            vulkan1_stages(sources, "VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT"),
                            vulkan1_stages(destinations, "VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT"));
        for (std::string& line : lines) {
            line = fmt::format(" {}{}", line, &line == &lines.back() ? ')' : ',');
        }
    }
    if (lines.size() == 1) {
        return {start + lines.front()};
    }
    lines.insert(lines.begin(), std::move(start));
    return lines;
}

std::string barrier_code(const Dependency& dependency, Dialect dialect, const Objects& objects) {
    const NamedDependency named = with_name(dependency, objects);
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

} // namespace barrier::sync
