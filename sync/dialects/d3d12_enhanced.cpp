// Direct3D 12's enhanced barriers.
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/d3d12.h"
#include "sync/dialects/engines.h"

#include <bit>

namespace barrier::sync {
namespace {

using namespace dialect;

std::uint32_t native_access_of(const Side& side, bool writes_wanted) {
    const Access access = engine_access(with_some_access(side, writes_wanted));
    if (!any(access) || side.layout == Layout::Undefined) {
        return native_access::none;
    }
    return any(access & lowered::anything)
               ? 0
               : native_flags(access, access_words, &Words<Access>::enhanced, enhanced_accesses);
}

/// The dependency's own layout, if it has one. That may be the form of one kind of queue.
std::uint32_t native_layout_of(const Side& side, std::uint32_t own) {
    if (own != 0 || side.layout == Layout::General) {
        return own != 0 ? own : native_layout::direct_queue_common;
    }
    for (std::uint32_t layout = 0; layout < native_layout::compute_queue_common; ++layout) {
        if (layout_text(layout) == words(side.layout).enhanced &&
            side.layout != Layout::Undefined) {
            return layout;
        }
    }
    return side.layout == Layout::Undefined ? native_layout::undefined : native_layout::common;
}

void round_to_enhanced(Barrier& barrier) {
    const auto syncs = [](Stage mask) {
        return any(mask & Stage::AllCommands)
                   ? native_sync::all
                   : native_flags(mask, stage_words, &Words<Stage>::enhanced, enhanced_syncs);
    };
    for (Dependency& d : barrier.dependencies) {
        d.native_src_sync = syncs(d.src_stages);
        d.native_dst_sync = syncs(d.dst_stages);
        d.native_src_access = native_access_of(before(d), false);
        d.native_dst_access = native_access_of(after(d), true);
        if (d.image != ImageId::None) {
            d.native_old_layout = native_layout_of(before(d), d.native_old_layout);
            d.native_new_layout = native_layout_of(after(d), d.native_new_layout);
        }
        d.src_stages = lower_flags(enhanced_syncs, d.native_src_sync);
        d.dst_stages = lower_flags(enhanced_syncs, d.native_dst_sync);
        d.src_access = lower_enhanced_access(d.native_src_access);
        d.dst_access = lower_enhanced_access(d.native_dst_access);
    }
}

CodeLines enhanced_fields(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    const auto sync = [](std::uint32_t bits) {
        return flags_code(bits, enhanced_syncs, "D3D12_BARRIER_SYNC_", "NONE");
    };
    const auto access = [](std::uint32_t bits) {
        return flags_code(bits, enhanced_accesses, "D3D12_BARRIER_ACCESS_", "COMMON");
    };
    CodeLines fields{".SyncBefore = " + sync(d.native_src_sync),
                     ".SyncAfter = " + sync(d.native_dst_sync),
                     ".AccessBefore = " + access(d.native_src_access),
                     ".AccessAfter = " + access(d.native_dst_access)};
    if (d.buffer != BufferId::None) {
        fields.push_back(".pResource = " + name_in_code(named) +
                         ", .Offset = 0, .Size = UINT64_MAX");
    } else if (d.image != ImageId::None) {
        const auto layout = [&](const char* variable, std::uint32_t value) {
            return named.layouts_vary ? variable : "D3D12_BARRIER_LAYOUT_" + layout_text(value);
        };
        const std::string range = fmt::format("{{{}, {}, {}, {}, {}, {}}}", d.range.first_mip,
                                              d.range.mips, d.range.first_layer, d.range.layers,
                                              d.range.aspects == Aspect::Stencil ? 1 : 0,
                                              std::popcount(raw(d.range.aspects)));
        fields.insert(fields.end(), {".LayoutBefore = " + layout("old_layout", d.native_old_layout),
                                     ".LayoutAfter = " + layout("new_layout", d.native_new_layout),
                                     ".pResource = " + name_in_code(named),
                                     ".Subresources = " + (named.range_varies ? "range" : range)});
        fields.insert(fields.end(), d.discard ? 1 : 0,
                      ".Flags = D3D12_TEXTURE_BARRIER_FLAG_DISCARD");
    }
    return fields;
}

Code enhanced_code(const NamedCall& call) {
    constexpr std::array<const char*, 3> kinds[] = {{"GLOBAL", "globals", "Global"},
                                                    {"BUFFER", "buffers", "Buffer"},
                                                    {"TEXTURE", "textures", "Texture"}};
    Code code;
    Code groups;
    for (std::size_t kind = 0; kind < std::size(kinds); ++kind) {
        const auto& [type, array, field] = kinds[kind];
        const auto fields_of = [&](std::size_t index) {
            const Dependency& d = call.entries[index].dependency;
            const std::size_t own = d.image != ImageId::None ? 2 : is_global(d) ? 0 : 1;
            return own == kind ? enhanced_fields(call.entries[index]) : CodeLines();
        };
        if (const std::size_t count =
                add_array(code, call, fmt::format("D3D12_{}_BARRIER", type), array, fields_of)) {
            groups.push_back({fmt::format(
                "    {{.Type = D3D12_BARRIER_TYPE_{}, .NumBarriers = {}, .p{}Barriers = {}}},",
                type, count, field, array)});
        }
    }
    code.push_back({"const D3D12_BARRIER_GROUP groups[] = {"});
    code.insert(code.end(), groups.begin(), groups.end());
    code.insert(code.end(),
                {{"};"}, {fmt::format("commands->Barrier({}, groups);", groups.size())}});
    return code;
}

struct SyncRule {
    std::uint32_t access;
    std::string_view name;
    std::uint32_t syncs; ///< one of these makes the access
};

constexpr std::uint32_t shading =
    native_sync::vertex | native_sync::pixel | native_sync::compute | native_sync::rays;
constexpr std::uint32_t structure_syncs =
    shading | native_sync::build | native_sync::copy_structure | native_sync::postbuild;

constexpr SyncRule sync_rules[] = {
    {native_access::vertices, "VERTEX_BUFFER", native_sync::vertex},
    {native_access::constants, "CONSTANT_BUFFER", shading},
    {native_access::indices, "INDEX_BUFFER", native_sync::index_input},
    {native_access::render_target, "RENDER_TARGET", native_sync::render_target},
    {native_access::unordered, "UNORDERED_ACCESS",
     shading | native_sync::clear_view | native_sync::postbuild | native_sync::build},
    {native_access::depth_write, "DEPTH_STENCIL_WRITE", native_sync::depth},
    {native_access::depth_read, "DEPTH_STENCIL_READ", native_sync::depth},
    {native_access::shader_resource, "SHADER_RESOURCE", shading | native_sync::build},
    {native_access::stream_output, "STREAM_OUTPUT", native_sync::vertex},
    {native_access::indirect, "INDIRECT_ARGUMENT", native_sync::indirect},
    {native_access::copy_dest, "COPY_DEST", native_sync::copy},
    {native_access::copy_source, "COPY_SOURCE", native_sync::copy},
    {native_access::resolve_dest, "RESOLVE_DEST", native_sync::resolve},
    {native_access::resolve_source, "RESOLVE_SOURCE", native_sync::resolve},
    {native_access::structure_read, "RAYTRACING_ACCELERATION_STRUCTURE_READ", structure_syncs},
    {native_access::structure_write, "RAYTRACING_ACCELERATION_STRUCTURE_WRITE", structure_syncs},
    {native_access::shading_rate, "SHADING_RATE_SOURCE", native_sync::pixel},
};

std::string enhanced_side_fault(std::uint32_t sync, std::uint32_t access, QueueKind queue) {
    if ((access & native_access::none) != 0 && access != native_access::none) {
        return "NO_ACCESS is combined with another access";
    }
    if (sync == 0) {
        return access != native_access::none ? "SYNC_NONE needs NO_ACCESS" : "";
    }
    using namespace native_sync;
    if ((queue == QueueKind::Compute && (sync & (draw | draw_parts | resolve)) != 0) ||
        (queue == QueueKind::Transfer && (sync & ~(all | copy | split)) != 0)) {
        return fmt::format("a {} queue doesn't have the sync {:#x}", to_string(queue), sync);
    }
    constexpr std::uint32_t of_copies = native_access::copy_dest | native_access::copy_source;
    constexpr std::uint32_t of_compute = of_copies | native_access::constants |
                                         native_access::unordered | native_access::shader_resource |
                                         native_access::indirect | native_access::structure_read |
                                         native_access::structure_write;
    const std::uint32_t lacking = queue == QueueKind::Graphics  ? 0
                                  : queue == QueueKind::Compute ? ~of_compute
                                                                : ~of_copies;
    for (const SyncRule& rule : sync_rules) {
        if ((access & rule.access & lacking) != 0) {
            return fmt::format("a {} queue doesn't have the access {}", to_string(queue),
                               rule.name);
        }
        if ((access & rule.access) != 0 && sync != split && (members(sync) & rule.syncs) == 0) {
            return fmt::format("the sync {:#x} doesn't make the access {}", sync, rule.name);
        }
    }
    return {};
}

std::string enhanced_shape_fault(const Dependency& d) {
    if (d.image == ImageId::None) {
        return d.buffer == BufferId::None && d.split != Split::Whole
                   ? "a global barrier can't be split"
               : d.bytes.offset != 0 ? "a buffer barrier must cover the whole buffer"
                                     : "";
    }
    const bool from_undefined =
        d.old_layout == Layout::Undefined || d.native_old_layout == native_layout::undefined;
    const bool to_undefined =
        d.new_layout == Layout::Undefined || d.native_new_layout == native_layout::undefined;
    if (d.discard && !from_undefined) {
        return "the DISCARD flag needs the layout UNDEFINED before";
    }
    const std::uint32_t access = from_undefined ? d.native_src_access : d.native_dst_access;
    return from_undefined != to_undefined && access != native_access::none
               ? "the layout UNDEFINED needs NO_ACCESS"
               : "";
}

std::string queue_layout_fault(const Dependency& d, QueueKind queue) {
    for (const std::uint32_t layout : {d.native_old_layout, d.native_new_layout}) {
        if (native_layout::queue_of(layout).value_or(queue) != queue) {
            return fmt::format("a {} queue doesn't have the layout {}", to_string(queue),
                               layout_text(layout));
        }
    }
    return queue == QueueKind::Transfer && d.native_old_layout != d.native_new_layout
               ? "a copy queue doesn't have layout transitions"
               : "";
}

BarrierFault enhanced_fault(const Dependency& d, const BarrierContext& at) {
    const bool changes_in_pass = at.in_pass && is_transition(d);
    if (!has_native_values(d)) {
        return first_fault(changes_in_pass, {});
    }
    return first_fault(changes_in_pass,
                       {enhanced_side_fault(d.native_src_sync, d.native_src_access, at.queue),
                        enhanced_side_fault(d.native_dst_sync, d.native_dst_access, at.queue),
                        enhanced_shape_fault(d), queue_layout_fault(d, at.queue),
                        layout_fault(d, at.queue)});
}

/// Such as from the direct queue's form of a layout to the plain one.
bool changes_layout_unseen(const Dependency& d) {
    return !is_transition(d) && d.native_old_layout != d.native_new_layout &&
           std::max(d.native_old_layout, d.native_new_layout) != native_layout::undefined;
}

/// In a trace, the clear of an unordered access view looks like any dispatch.
bool does_more_than_shows(const Dependency& d) {
    return changes_layout_unseen(d) ||
           ((d.native_src_sync | d.native_dst_sync) & native_sync::clear_view) != 0;
}

} // namespace

const DialectTraits d3d12_enhanced_traits{.is_d3d12 = true,
                                          .fault = enhanced_fault,
                                          .call_code = enhanced_code,
                                          .round = round_to_enhanced,
                                          .is_required = does_more_than_shows};

} // namespace barrier::sync
