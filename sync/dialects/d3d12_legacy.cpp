// Direct3D 12's legacy barriers, between resource states.
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/d3d12.h"
#include "sync/dialects/engines.h"

namespace barrier::sync {
namespace {

using namespace dialect;

std::string legacy_code(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    // Only where two resources share memory does a legacy barrier lack a resource or a state.
    if (is_global(d) || (is_transition(d) && d.old_layout == Layout::Undefined &&
                         d.dst_stages == Stage::AllCommands && !has_native_values(d) &&
                         any(d.dst_access & Access::MemoryWrite))) {
        return fmt::format("CD3DX12_RESOURCE_BARRIER::Aliasing(nullptr, {})", named.name);
    }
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

std::string legacy_layout(Layout layout) {
    return fmt::format("D3D12_RESOURCE_STATE_{}", words(layout).legacy);
}

std::string state_fault(std::uint32_t state, QueueKind queue) {
    using namespace native_state;
    constexpr std::uint32_t graphics_only = indices | render_target | depth_write | depth_read |
                                            pixel | stream_output | resolve_dest | resolve_source;
    if ((queue == QueueKind::Compute && (state & graphics_only) != 0) ||
        (queue == QueueKind::Transfer && (state & ~(copy_dest | copy_source)) != 0)) {
        return fmt::format("a {} queue doesn't have the state {:#x}", to_string(queue), state);
    }
    return mix_fault(state, writes);
}

BarrierFault legacy_fault(const Dependency& d, const BarrierContext& at) {
    if (d.native_src_sync == legacy_entry::transition_to_itself) {
        return {"its states before and after are the same",
                d.native_new_layout == native_state::unordered
                    ? "make it a barrier of the type D3D12_RESOURCE_BARRIER_TYPE_UAV"
                    : "leave it out"};
    }
    return first_fault(
        at.in_pass && is_transition(d),
        {state_fault(d.native_old_layout, at.queue), state_fault(d.native_new_layout, at.queue)});
}

/// A placed resource needs it even where nothing has used its memory yet.
bool is_aliasing_barrier(const Dependency& d) {
    return d.native_src_sync == legacy_entry::aliasing;
}

} // namespace

// Legacy code is better off with enhanced barriers.
const DialectTraits d3d12_legacy_traits{.is_d3d12 = true,
                                        .names_stages = false,
                                        .advised_in = Dialect::D3d12Enhanced,
                                        .fault = legacy_fault,
                                        .dependency_code = legacy_code,
                                        .layout_code = legacy_layout,
                                        .is_required = is_aliasing_barrier};

} // namespace barrier::sync
