// The call stack of the current thread.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>

// Macros, because a function would answer for its own frame. BARRIER_RETURN_ADDRESS is where the
// current function returns to. BARRIER_CALLER is its Caller, which stays good until it returns.
#ifdef _MSC_VER
#include <intrin.h>
#define BARRIER_RETURN_ADDRESS() _ReturnAddress()
#else
#define BARRIER_RETURN_ADDRESS() __builtin_return_address(0)
#endif
#ifdef _WIN32
#define BARRIER_CALLER()                                                                           \
    (::barrier::platform::Caller{reinterpret_cast<std::uintptr_t>(BARRIER_RETURN_ADDRESS())})
#else
#define BARRIER_CALLER()                                                                           \
    ::barrier::platform::Caller::above(__builtin_frame_address(0), __builtin_return_address(0))
#endif

namespace barrier::platform {

/// A function that waits for a call to return, and its registers.
struct Caller {
    std::uintptr_t address = 0;
    std::uintptr_t stack_pointer = 0;
    std::uintptr_t frame_pointer = 0;

    static Caller above(const void* frame, const void* address) {
        const auto* saved = static_cast<const std::uintptr_t*>(frame);
        return {reinterpret_cast<std::uintptr_t>(address),
                reinterpret_cast<std::uintptr_t>(saved + 2), *saved};
    }
};

/// How to get from a function's registers at one call to those of its caller.
struct FrameRecipe {
    /// Where the caller's stack pointer is.
    enum Base : std::uint8_t { Unknown, AboveStackPointer, AboveFramePointer, StoredInFrame };
    /// Where its frame pointer is.
    enum Saved : std::uint8_t { Unchanged, Lost, BelowCaller, InFrame };

    Base base = Unknown;
    Saved saved = Unchanged;
    std::int32_t base_offset = 0;
    std::int32_t saved_offset = 0;
};

/// Walks a stack without trusting it. The C++ runtime's unwinder does trust it, and crashes where
/// a program switches stacks or has wrong unwind tables, as Wine does. Not thread-safe.
class StackWalker {
public:
    /// Fills in return addresses, from the caller's outwards, and returns how many. It stops at a
    /// frame that it can't follow, which on other processors than x86-64 is the first.
    std::size_t walk(Caller caller, std::span<std::uintptr_t> addresses);

private:
    const FrameRecipe& recipe_at(std::uintptr_t address);

    std::unordered_map<std::uintptr_t, FrameRecipe> recipes_;
    std::array<std::pair<std::uintptr_t, FrameRecipe>, 512> recent_{};
};

} // namespace barrier::platform
