#include "sync/dialects/faults.h"

#include <bit>

#include <fmt/core.h>

#include "sync/dialects/d3d12_flags.h"
#include "sync/rules/layouts.h"

namespace barrier::sync {
namespace {

// The engines' own values, as the native fields of a dependency hold them.
constexpr std::uint32_t explicit_none = 1;
constexpr std::uint32_t buffer_write_states = 2 | 64;
constexpr std::uint32_t texture_write_states = 2 | 16 | 32 | 128 | 512 | 1024;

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

std::string explicit_fault(std::uint32_t sync, std::uint32_t access) {
    if ((sync & explicit_none) != 0 && sync != explicit_none) {
        return "the stage None is combined with another";
    }
    return sync == explicit_none && access != explicit_none ? "the stage None needs the access None"
                                                            : "";
}

std::string enhanced_fault(std::uint32_t sync, std::uint32_t access, QueueKind queue) {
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
    for (const SyncRule& rule : sync_rules) {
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
    if (d.discard && d.old_layout != Layout::Undefined) {
        return "the DISCARD flag needs the layout UNDEFINED before";
    }
    return d.old_layout == Layout::Undefined && d.new_layout != Layout::Undefined &&
                   d.native_src_access != native_access::none
               ? "the layout UNDEFINED needs NO_ACCESS"
               : "";
}

std::string mix_fault(std::uint32_t state, std::uint32_t write_states) {
    return (state & write_states) != 0 && !std::has_single_bit(state)
               ? "a state that writes is combined with another"
               : "";
}

std::string legacy_fault(std::uint32_t state, QueueKind queue) {
    using namespace native_state;
    constexpr std::uint32_t graphics_only = indices | render_target | depth_write | depth_read |
                                            pixel | stream_output | resolve_dest | resolve_source;
    if ((queue == QueueKind::Compute && (state & graphics_only) != 0) ||
        (queue == QueueKind::Transfer && (state & ~(copy_dest | copy_source)) != 0)) {
        return fmt::format("a {} queue doesn't have the state {:#x}", to_string(queue), state);
    }
    return mix_fault(state, writes);
}

std::string first_of(std::initializer_list<std::string> faults) {
    for (const std::string& fault : faults) {
        if (!fault.empty()) {
            return fault;
        }
    }
    return {};
}

} // namespace

std::string dialect_fault(const Dependency& dependency, Dialect dialect, QueueKind queue) {
    const Dependency& d = dependency;
    switch (dialect) {
    case Dialect::Explicit:
        return first_of({explicit_fault(d.native_src_sync, d.native_src_access),
                         explicit_fault(d.native_dst_sync, d.native_dst_access),
                         layout_fault(d, queue)});
    case Dialect::StateOnly:
        return mix_fault(d.native_new_layout,
                         d.image == ImageId::None ? buffer_write_states : texture_write_states);
    case Dialect::D3d12Enhanced:
        if (!has_native_values(d)) {
            return {};
        }
        return first_of({enhanced_fault(d.native_src_sync, d.native_src_access, queue),
                         enhanced_fault(d.native_dst_sync, d.native_dst_access, queue),
                         enhanced_shape_fault(d), layout_fault(d, queue)});
    case Dialect::D3d12Legacy:
        return first_of(
            {legacy_fault(d.native_old_layout, queue), legacy_fault(d.native_new_layout, queue)});
    default: return {};
    }
}

} // namespace barrier::sync
