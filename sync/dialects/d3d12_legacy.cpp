// Direct3D 12's legacy barriers, between resource states.
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/d3d12.h"
#include "sync/dialects/engines.h"

#include <bit>

namespace barrier::sync {
namespace {

using namespace dialect;

/// Only where two resources share memory does a new legacy barrier lack a resource or a state.
bool takes_over_memory(const Dependency& d) {
    return !has_native_values(d) &&
           (is_global(d) ||
            (is_transition(d) && d.old_layout == Layout::Undefined &&
             d.dst_stages == Stage::AllCommands && any(d.dst_access & Access::MemoryWrite)));
}

/// A transition names one subresource or all, so a range takes several.
CodeLines legacy_entries(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    const std::string name = name_in_code(named);
    if (d.native_src_sync == legacy_entry::aliasing || takes_over_memory(d)) {
        return {fmt::format("Aliasing(nullptr, {})", name)};
    }
    const bool is_written = (d.native_old_layout | d.native_new_layout) != 0;
    if (is_written ? d.native_old_layout == d.native_new_layout : is_between_storage_accesses(d)) {
        return {fmt::format("UAV({})", name)};
    }
    const auto state = [&](std::uint32_t own, const Side& side, bool is_after) {
        const bool is_known =
            own != 0 || (is_written && d.native_src_sync != legacy_entry::open_state);
        return with_prefix("D3D12_RESOURCE_STATE_",
                           is_known ? legacy_state_text(own)
                                    : state_for(side, d.image != ImageId::None, true, is_after));
    };
    const std::string start =
        fmt::format("Transition({}, {}, {}", name, state(d.native_old_layout, before(d), false),
                    state(d.native_new_layout, after(d), true));
    if (d.image == ImageId::None || (d.range == named.whole && !named.range_varies)) {
        return {start + ')'};
    }
    if (named.range_varies) {
        return {start + ", subresource)"};
    }
    CodeLines entries;
    for_each_flag(d.range.aspects, [&](Aspect aspect) {
        const std::uint32_t plane = std::popcount(raw(named.whole.aspects) & (raw(aspect) - 1));
        for (std::uint32_t part = 0; part < d.range.layers * d.range.mips; ++part) {
            const std::uint32_t layer =
                plane * named.whole.layers + d.range.first_layer + part / d.range.mips;
            entries.push_back(
                fmt::format("{}, {})", start,
                            layer * named.whole.mips + d.range.first_mip + part % d.range.mips));
        }
    });
    return entries;
}

Code legacy_code(const NamedCall& call) {
    Code code{{"const D3D12_RESOURCE_BARRIER barriers[] = {"}};
    for (int entry = 0; entry < std::ssize(call.entries); ++entry) {
        for (const std::string& text : legacy_entries(call.entries[entry])) {
            code.push_back({fmt::format("    CD3DX12_RESOURCE_BARRIER::{},", text), entry});
        }
    }
    const std::size_t count = code.size() - 1;
    code.insert(code.end(),
                {{"};"}, {fmt::format("commands->ResourceBarrier({}, barriers);", count)}});
    return code;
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

const DialectTraits d3d12_legacy_traits{.is_d3d12 = true,
                                        .names_stages = false,
                                        .fault = legacy_fault,
                                        .call_code = legacy_code,
                                        .is_required = is_aliasing_barrier};

} // namespace barrier::sync
