#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "format/trace_builder.h"

namespace barrier::layer {

/// Where the program called from, as modules and offsets. Symbols are looked up offline.
class CallSites {
public:
    explicit CallSites(TraceBuilder& builder) : builder_(builder) {}

    /// The caller alone, which costs one lookup. `caller` is an entry point's return address.
    CallSiteId caller_only(const void* caller);

    /// The caller and those above it, which costs an unwind.
    CallSiteId stack(const void* caller);

private:
    using Addresses = std::array<const void*, 6>;

    const StackFrame& frame(const void* address);
    CallSiteId define(const Addresses& addresses);

    TraceBuilder& builder_;
    std::unordered_map<const void*, StackFrame> frames_;
    std::unordered_map<const void*, CallSiteId> callers_;
    std::map<Addresses, CallSiteId> stacks_;
};

} // namespace barrier::layer
