#include "sync/dialects/traits.h"

#include <algorithm>

#include "format/error.h"
#include "sync/dialects/engines.h"
#include "sync/dialects/words.h"

namespace barrier::sync {

const DialectTraits& traits(Dialect dialect) {
    switch (dialect) {
    case Dialect::Vulkan1: return vulkan1_traits;
    case Dialect::Vulkan2: return vulkan2_traits;
    case Dialect::Explicit: return litefx_traits;
    case Dialect::StateOnly: return evergine_traits;
    case Dialect::D3d12Enhanced: return d3d12_enhanced_traits;
    case Dialect::D3d12Legacy: return d3d12_legacy_traits;
    case Dialect::Derived: return derived_traits;
    }
    throw BadInput("there is no dialect " + to_string(dialect));
}

std::string layout_name(Layout layout, Dialect dialect) {
    if (!traits(dialect).is_d3d12 || layout == Layout::General) {
        return to_string(layout);
    }
    return dialect == Dialect::D3d12Legacy
               ? dialect::with_prefix("D3D12_RESOURCE_STATE_",
                                      std::string(dialect::words(layout).legacy))
               : "D3D12_BARRIER_LAYOUT_" + std::string(dialect::words(layout).enhanced);
}

bool is_required_call(const Command& command) {
    const Barrier* call = barrier_call(command);
    const auto is_required = call != nullptr ? traits(call->dialect).is_required : nullptr;
    return is_required != nullptr &&
           std::any_of(call->dependencies.begin(), call->dependencies.end(), is_required);
}

} // namespace barrier::sync
