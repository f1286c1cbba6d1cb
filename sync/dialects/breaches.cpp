#include "sync/dialects/breaches.h"

#include <fmt/core.h>

#include "sync/dialects/d3d12.h"
#include "sync/dialects/engines.h"
#include "sync/dialects/native_values.h"

namespace barrier::sync {

BreachText breach_text(const Breach& breach, Dialect dialect, const std::string& name) {
    const auto d3d12_text = [&](std::uint32_t value) {
        return dialect == Dialect::D3d12Legacy ? "D3D12_RESOURCE_STATE_" + legacy_state_text(value)
                                               : "D3D12_BARRIER_LAYOUT_" + layout_text(value);
    };
    const std::string found = d3d12_text(breach.found);
    switch (breach.kind) {
    case BreachKind::BufferState:
        return {fmt::format("it is in the state {}, and this use needs {}",
                            evergine_buffer::text(breach.found),
                            evergine_buffer::text(breach.wanted)),
                fmt::format(
                    "commands.barrier(BufferBarrier({}, {}));", name,
                    dialect::with_prefix("BufferState::", evergine_buffer::text(breach.wanted)))};
    case BreachKind::UnnamedRange:
        return {"a barrier has since changed the state of other mips or layers, and a backend may "
                "transition more than it is asked to",
                fmt::format("name the state {} of this range again, along with that barrier",
                            evergine_texture::text(breach.found))};
    case BreachKind::CopyQueueEntry:
        return {fmt::format("it comes to a copy queue in {}, and must come in COMMON", found),
                fmt::format("transition it from {} to {} on the queue that had it before", found,
                            d3d12_text(0))};
    case BreachKind::OtherQueueLayout:
        return {fmt::format("it is in {}, which this kind of queue can't use", found),
                fmt::format("transition it to {} on the queue that had it before",
                            d3d12_text(breach.wanted))};
    case BreachKind::LayoutBefore:
        return {fmt::format("it is in {}, not in {}", found, d3d12_text(breach.wanted)),
                fmt::format("give {} as the layout before", found)};
    case BreachKind::ModelChange:
        return {fmt::format("it is in {}, and changes between legacy and enhanced barriers only in "
                            "COMMON",
                            found),
                fmt::format("transition it to {} first", d3d12_text(0))};
    case BreachKind::SyncNoneAfterUse:
        return {"SYNC_NONE promises that the submission has not used it before",
                "name that use in SyncBefore and AccessBefore"};
    case BreachKind::NotActivated:
        return {"another resource has used its memory, and no aliasing barrier has named it since",
                fmt::format("CD3DX12_RESOURCE_BARRIER::Aliasing(nullptr, {})", name)};
    }
    return {};
}

} // namespace barrier::sync
