#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "format/trace_builder.h"
#include "platform/stack.h"

namespace barrier::layer {

/// Where the program called from, as modules and offsets. Symbols are looked up offline.
class CallSites {
public:
    explicit CallSites(TraceBuilder& builder) : builder_(builder) {}

    /// The caller alone, which costs one lookup. `caller` is an entry point's return address.
    CallSiteId caller_only(const void* caller);

    /// The caller and those above it, which costs an unwind the first time.
    CallSiteId stack(const void* caller);

private:
    using Addresses = std::array<const void*, 6>;

    /// The return addresses of a call stack, innermost first, and where they lay.
    struct SeenStack {
        std::vector<platform::ReturnAddress> returns;
        CallSiteId id;

        [[nodiscard]] bool is_current() const;
    };

    const StackFrame& frame(const void* address);
    CallSiteId define(const Addresses& addresses);

    TraceBuilder& builder_;
    std::unordered_map<const void*, StackFrame> frames_;
    std::unordered_map<const void*, CallSiteId> callers_;
    std::pair<const void*, CallSiteId> last_caller_;
    std::map<Addresses, CallSiteId> stacks_;
    /// By the caller, and by the place of our own frame.
    std::map<std::pair<const void*, const void*>, std::vector<SeenStack>> seen_stacks_;
    std::size_t seen_count_ = 0;
};

} // namespace barrier::layer
