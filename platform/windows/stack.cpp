#include "platform/stack.h"

#include <algorithm>

#include "platform/windows/api.h"

namespace barrier::platform {

// Windows' own walk keeps within the thread's stack. It starts here, below our own frames.
std::size_t StackWalker::walk(Caller caller, std::span<std::uintptr_t> addresses) {
    constexpr std::size_t most_own_frames = 16;
    std::array<void*, 64> all{};
    const auto wanted =
        static_cast<DWORD>(std::min(all.size(), most_own_frames + addresses.size()));
    const std::span found(all.data(), RtlCaptureStackBackTrace(0, wanted, all.data(), nullptr));
    auto next = std::ranges::find(found, reinterpret_cast<void*>(caller.address));
    std::size_t count = 0;
    if (next == found.end() && caller.address != 0 && !addresses.empty()) {
        addresses[count++] = caller.address;
    }
    for (; next != found.end() && count < addresses.size(); ++next) {
        addresses[count++] = reinterpret_cast<std::uintptr_t>(*next);
    }
    return count;
}

} // namespace barrier::platform
