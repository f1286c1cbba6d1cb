// Direct3D 12's enhanced barriers.
#include "sync/dialects/d3d12.h"
#include "sync/dialects/engines.h"

namespace barrier::sync {
namespace {

using namespace dialect;

std::string enhanced_code(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    const std::string& name = named.name;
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

std::string enhanced_layout(Layout layout) {
    return fmt::format("D3D12_BARRIER_LAYOUT_{}", words(layout).enhanced);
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

} // namespace

const DialectTraits d3d12_enhanced_traits{.is_d3d12 = true,
                                          .advised_in = Dialect::D3d12Enhanced,
                                          .fault = enhanced_fault,
                                          .dependency_code = enhanced_code,
                                          .layout_code = enhanced_layout,
                                          .is_required = changes_layout_unseen};

} // namespace barrier::sync
