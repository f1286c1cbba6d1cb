// The call stack of the current thread.
#pragma once

#include <functional>

// Macros, because a function would answer for its own frame.
/// Where the current function returns to.
#define BARRIER_RETURN_ADDRESS() __builtin_return_address(0)
/// Differs between two calls of the current function at different depths of a stack.
#define BARRIER_FRAME_ADDRESS() __builtin_frame_address(0)

namespace barrier::platform {

struct ReturnAddress {
    const void* address;
    /// Where x86 keeps it on the stack. Other processors may have something else there.
    const void* const* slot;

    /// Whether the slot holds the address now. It must lie in a frame that is alive, which may be
    /// another function's by now: hence no sanitizer.
    [[nodiscard]] __attribute__((no_sanitize("address", "thread"))) bool is_in_place() const {
        return *slot == address;
    }
};

/// Visits the return addresses, innermost first, for as long as `visit` returns true. The first
/// few are those of the walk itself.
void walk_stack(std::function<bool(const ReturnAddress&)> visit);

} // namespace barrier::platform
