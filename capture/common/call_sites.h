#pragma once

#include <array>
#include <unordered_map>

#include "format/trace_builder.h"
#include "platform/stack.h"

namespace barrier::layer {

/// Where the program called from, as modules and offsets. Symbols are looked up offline.
class CallSites {
public:
    explicit CallSites(TraceBuilder& builder) : builder_(builder) {}

    /// The caller and those above it, since engines issue their commands from a few wrappers.
    CallSiteId stack(const platform::Caller& caller);

private:
    using Addresses = std::array<std::uintptr_t, 6>;
    struct AddressesHash {
        std::size_t operator()(const Addresses& addresses) const;
    };

    const StackFrame& frame(std::uintptr_t address);
    bool is_in_loader_or_layer(std::uintptr_t address);
    CallSiteId define(const Addresses& addresses);
    CallSiteId stack_above_layers(const platform::Caller& caller);

    TraceBuilder& builder_;
    platform::StackWalker walker_;
    std::unordered_map<std::uintptr_t, StackFrame> frames_;
    /// None for those that start in the loader or in another layer.
    std::unordered_map<Addresses, CallSiteId, AddressesHash> stacks_;
    std::pair<Addresses, CallSiteId> last_{};
};

} // namespace barrier::layer
