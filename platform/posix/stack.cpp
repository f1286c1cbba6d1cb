#include "platform/stack.h"

#include <cerrno>

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/posix/unwind_tables.h"

namespace barrier::platform {
namespace {

constexpr std::uintptr_t smallest_page = 4096;
constexpr std::size_t most_recipes = 1 << 16;

struct StackBounds {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
};

StackBounds bounds_of_own_stack() {
    pthread_attr_t attributes;
    void* begin = nullptr;
    std::size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &begin, &size);
        pthread_attr_destroy(&attributes);
    }
    return {reinterpret_cast<std::uintptr_t>(begin),
            reinterpret_cast<std::uintptr_t>(begin) + size};
}

/// The kernel reads a signal mask before it refuses the request, and every sandbox allows the call.
bool kernel_can_read(std::uintptr_t address) {
    const int error = errno;
    const bool can =
        syscall(SYS_rt_sigprocmask, -1, address, nullptr, sizeof address) != 0 && errno == EINVAL;
    errno = error;
    return can;
}

/// The words above a stack pointer.
class StackWords {
public:
    explicit StackWords(std::uintptr_t stack_pointer) : lowest_(stack_pointer) {
        thread_local const StackBounds own = bounds_of_own_stack();
        // A fiber's stack has no known end, so there each page is tried.
        is_own_ = stack_pointer >= own.begin && stack_pointer < own.end;
        readable_ = is_own_ ? StackBounds{stack_pointer, own.end} : StackBounds{};
    }

    /// 0 if there is none.
    __attribute__((no_sanitize("address", "thread"))) std::uintptr_t at(std::uintptr_t address) {
        if (address < lowest_ || address % sizeof address != 0) {
            return 0;
        }
        if (address < readable_.begin || address >= readable_.end) {
            if (is_own_ || !kernel_can_read(address)) {
                return 0;
            }
            readable_.begin = address - address % smallest_page;
            readable_.end = readable_.begin + smallest_page;
        }
        return *reinterpret_cast<const std::uintptr_t*>(address);
    }

private:
    std::uintptr_t lowest_;
    bool is_own_;
    StackBounds readable_;
};

Caller caller_of(const Caller& callee, const FrameRecipe& recipe, StackWords& words) {
    Caller caller{.frame_pointer = callee.frame_pointer};
    switch (recipe.base) {
    case FrameRecipe::Unknown: break;
    case FrameRecipe::AboveStackPointer:
        caller.stack_pointer = callee.stack_pointer + recipe.base_offset;
        break;
    case FrameRecipe::AboveFramePointer:
        caller.stack_pointer = callee.frame_pointer + recipe.base_offset;
        break;
    case FrameRecipe::StoredInFrame:
        caller.stack_pointer = words.at(callee.frame_pointer + recipe.base_offset);
        break;
    }
    if (caller.stack_pointer <= callee.stack_pointer) {
        return {};
    }
    caller.address = words.at(caller.stack_pointer - sizeof caller.address);
    switch (recipe.saved) {
    case FrameRecipe::Unchanged: break;
    case FrameRecipe::Lost: caller.frame_pointer = 0; break;
    case FrameRecipe::BelowCaller:
        caller.frame_pointer = words.at(caller.stack_pointer + recipe.saved_offset);
        break;
    case FrameRecipe::InFrame:
        caller.frame_pointer = words.at(callee.frame_pointer + recipe.saved_offset);
        break;
    }
    return caller;
}

} // namespace

const FrameRecipe& StackWalker::recipe_at(std::uintptr_t address) {
    auto& [recent_address, recent] = recent_[address % recent_.size()];
    if (recent_address != address) {
        if (recipes_.size() > most_recipes) {
            recipes_.clear();
        }
        const auto [entry, is_new] = recipes_.try_emplace(address);
        if (is_new) {
            entry->second = find_frame_recipe(address);
        }
        recent_address = address;
        recent = entry->second;
    }
    return recent;
}

std::size_t StackWalker::walk(Caller caller, std::span<std::uintptr_t> addresses) {
    StackWords words(caller.stack_pointer);
    std::size_t count = 0;
    while (caller.address != 0 && count < addresses.size()) {
        addresses[count++] = caller.address;
        if (count < addresses.size()) {
            caller = caller_of(caller, recipe_at(caller.address), words);
        }
    }
    return count;
}

} // namespace barrier::platform
