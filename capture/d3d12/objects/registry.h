// The program's objects by their pointers, for all devices.
#pragma once

#include <mutex>

#include "capture/d3d12/objects/capture.h"

namespace barrier::interposer {

class Registry {
public:
    /// It is never destroyed, since a program may release objects in its exit handlers.
    static Registry& get();

    /// Every other function needs this. It first forgets the objects that have died.
    [[nodiscard]] std::unique_lock<std::mutex> lock();

    /// Follows an object for as long as it lives, without holding a reference to it.
    template <class T> T& add(void* native, const std::shared_ptr<Capture>& capture) {
        const auto state = std::make_shared<T>();
        state->capture = capture;
        add(native, state);
        return *state;
    }

    /// Null if it is unknown, or of another kind.
    template <class T> [[nodiscard]] T* find(const void* native) const {
        const auto found = objects_.find(native);
        return found != objects_.end() ? dynamic_cast<T*>(found->second.get()) : nullptr;
    }

    /// Throws BadInput instead, and also for an object that the trace can't have.
    template <class T> [[nodiscard]] T& need(const void* native) const {
        T* const state = find<T>(native);
        if (state == nullptr || !state->fault.empty()) {
            unsupported(state != nullptr ? state->fault
                                         : "an object that was made in an unknown way");
        }
        return *state;
    }

    /// For the end of the process. It takes the lock by itself, unless another thread died with it.
    void finish_all() noexcept;

private:
    struct Mourner;

    void add(void* native, std::shared_ptr<Object> state);
    void forget(const void* native);

    std::mutex mutex_;
    std::unordered_map<const void*, std::shared_ptr<Object>> objects_;
    /// The runtime may destroy an object on any thread and under its own locks.
    std::mutex deaths_mutex_;
    std::vector<const void*> deaths_;
};

template <class T> std::shared_ptr<T> shared(T* state) {
    return state != nullptr ? std::static_pointer_cast<T>(state->shared_from_this()) : nullptr;
}

} // namespace barrier::interposer
