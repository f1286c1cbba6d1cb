#include "sync/dialects/engines.h"

#include <bit>

#include "sync/rules/layouts.h"
#include "sync/rules/scopes.h"

namespace barrier::sync::dialect {
namespace {

/// Depth that is sampled and tested at once is in General, and can only be read there.
Layout layout_of_side(const Dependency& d, Layout layout) {
    const bool of_depth = any(d.range.aspects & (Aspect::Depth | Aspect::Stencil));
    return d.image == ImageId::None                ? Layout::General
           : layout == Layout::General && of_depth ? Layout::DepthStencilReadOnly
                                                   : layout;
}

} // namespace

std::string with_prefix(std::string_view prefix, std::string_view names) {
    std::string text(prefix);
    for (const char letter : names) {
        text += letter;
        text += text.ends_with("| ") ? prefix : "";
    }
    return text;
}

void share_stages(Barrier& barrier) {
    Stage sources{};
    Stage destinations{};
    for (const Dependency& entry : barrier.dependencies) {
        sources |= entry.src_stages;
        destinations |= entry.dst_stages;
    }
    for (Dependency& entry : barrier.dependencies) {
        entry.src_stages = any(sources & Stage::AllCommands)
                               ? sources & (Stage::AllCommands | Stage::Host)
                               : sources;
        entry.dst_stages = any(destinations & Stage::AllCommands)
                               ? destinations & (Stage::AllCommands | Stage::Host)
                               : destinations;
    }
}

std::size_t add_array(Code& code, const NamedCall& call, std::string_view type,
                      std::string_view name,
                      const std::function<CodeLines(std::size_t entry)>& fields_of) {
    std::size_t count = 0;
    for (int entry = 0; entry < std::ssize(call.entries); ++entry) {
        const CodeLines fields = fields_of(entry);
        if (fields.empty()) {
            continue;
        }
        if (count++ == 0) {
            code.push_back({fmt::format("const {} {}[] = {{", type, name)});
        }
        code.push_back({fmt::format("    {}{{", type), entry});
        for (const std::string& field : fields) {
            code.push_back({fmt::format("        {},", field), entry});
        }
        code.push_back({"    },", entry});
    }
    if (count != 0) {
        code.push_back({"};"});
    }
    return count;
}

Side before(const Dependency& d) {
    return {d.src_stages, d.src_access, layout_of_side(d, d.old_layout)};
}

Side after(const Dependency& d) {
    return {d.dst_stages, d.dst_access, layout_of_side(d, d.new_layout)};
}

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
    const bool only_resolves =
        side.layout == Layout::ResolveSrc || side.layout == Layout::ResolveDst;
    const bool only_copies =
        side.layout == Layout::TransferSrc || side.layout == Layout::TransferDst;
    if (only_resolves || (any(side.stages & Stage::Resolve) && !only_copies)) {
        access |= any(access & Access::TransferRead) ? resolve_read : Access::None;
        access |= any(access & Access::TransferWrite) ? resolve_write : Access::None;
        if (only_resolves ||
            !any(side.stages & (Stage::Copy | Stage::Blit | Stage::Clear | Stage::AllTransfer))) {
            access &= ~(Access::TransferRead | Access::TransferWrite);
        }
    }
    return access;
}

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

std::string state_for(const Side& side, bool is_image, bool is_legacy, bool writes_wanted) {
    const Access access = engine_access(with_some_access(side, writes_wanted));
    constexpr Access of_shaders = Access::ShaderRead | lowered::reads;
    if (any(access) && !any(access & ~of_shaders) && (is_image || is_legacy)) {
        // One layout stands for both states, so the stages tell.
        const std::string pixel = is_legacy ? "PIXEL_SHADER_RESOURCE" : "PixelShaderResource";
        const std::string other = is_legacy ? "NON_" + pixel : "Non" + pixel;
        return side.stages == Stage::FragmentShader ? pixel
               : !any(side.stages & (Stage::FragmentShader | Stage::AllCommands))
                   ? other
                   : pixel + " | " + other;
    }
    if (is_image && (side.layout != Layout::General || any(access & lowered::anything))) {
        return std::string(is_legacy ? words(side.layout).legacy : words(side.layout).state);
    }
    std::string text;
    for (const Words<Access>& row : access_words) {
        const std::string_view word = is_legacy ? row.legacy : row.state;
        if (any(access & row.ours) && text.find(word) == std::string::npos) {
            text += fmt::format("{}{}", text.empty() ? "" : " | ", word);
        }
    }
    return !text.empty() ? text : is_legacy ? "COMMON" : "None";
}

bool is_between_storage_accesses(const Dependency& d) {
    const Access storage = Access::ShaderStorageRead | Access::ShaderStorageWrite;
    return !is_transition(d) && !any((d.src_access | d.dst_access) & ~storage);
}

bool is_partial(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    return d.image != ImageId::None &&
           (d.range.mips != named.whole.mips || d.range.layers != named.whole.layers);
}

std::string layout_fault(const Dependency& dependency, QueueKind queue) {
    if (dependency.image == ImageId::None) {
        return {};
    }
    for (const Layout layout : {dependency.old_layout, dependency.new_layout}) {
        if (!queue_has(queue, layout)) {
            return fmt::format("a {} queue doesn't have the layout {}", to_string(queue),
                               to_string(layout));
        }
    }
    // Only the access after is judged: an engine's pass leaves an image that it wrote in Common.
    const Access forbidden = forbidden_accesses(dependency.new_layout, dependency.dst_access);
    return any(forbidden) ? fmt::format("the layout {} doesn't permit the access {}",
                                        to_string(dependency.new_layout), to_string(forbidden))
                          : "";
}

std::string mix_fault(std::uint32_t state, std::uint32_t write_states) {
    return (state & write_states) != 0 && !std::has_single_bit(state)
               ? "a state that writes is combined with another"
               : "";
}

BarrierFault first_fault(bool changes_in_pass, std::initializer_list<std::string> causes) {
    if (changes_in_pass) {
        return {"it changes a state or a layout inside a pass", "move it before the pass"};
    }
    for (const std::string& cause : causes) {
        if (!cause.empty()) {
            return {cause, "name the uses before and after it, in words that this queue has"};
        }
    }
    return {};
}

} // namespace barrier::sync::dialect
