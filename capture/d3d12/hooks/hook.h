// Puts a function of ours into an object's table of methods. The program keeps the runtime's own
// objects, so DXGI, vendors' libraries and overlays take them as ever.
#pragma once

#include <atomic>
#include <cstring>

#include "capture/d3d12/objects/registry.h"

namespace barrier::interposer {

/// While one lives, the calls of this thread are the runtime's or ours, and are not observed.
class Nesting {
public:
    Nesting();
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting();

    const bool is_nested;
};

/// Returns what was there, or null if it was there already.
void* install_thunk(void** place, void* thunk);
/// What install_thunk replaced there.
void* replaced_at(void** place, void* otherwise);

/// Runs `body` under the lock if the object is known and its trace goes on. Nothing that fails in
/// it reaches the program.
void observe_object(const void* native, const platform::Caller& caller,
                    const std::function<void(Object&)>& body) noexcept;

template <class State, class F>
void observe(const void* native, const platform::Caller& caller, F&& body) {
    observe_object(native, caller, [&](Object& object) {
        if (auto* const state = dynamic_cast<State*>(&object)) {
            body(*state);
        }
    });
}

template <auto Method, class Around> struct Hook;

template <class Table, class Result, class Self, class... Arguments,
          Result (STDMETHODCALLTYPE* Table::*Method)(Self*, Arguments...), class Around>
struct Hook<Method, Around> {
    static void** place_in(void* object) {
        Table* table = nullptr;
        std::memcpy(&table, object, sizeof(void*));
        return reinterpret_cast<void**>(&(table->*Method));
    }

    static Result STDMETHODCALLTYPE thunk(Self* self, Arguments... arguments) {
        const auto original =
            reinterpret_cast<decltype(&thunk)>(replaced_at(place_in(self), last_replaced));
        const Nesting nesting;
        if (nesting.is_nested) {
            return original(self, arguments...);
        }
        const auto call = [&] { return original(self, arguments...); };
        return Around{}(BARRIER_CALLER(), call, self, arguments...);
    }

    /// For a table that the runtime has copied from one of ours.
    static inline std::atomic<void*> last_replaced;
};

/// `Around` is a lambda without captures. It takes the caller, a function that makes the real call,
/// the object and the arguments. Does nothing to a null object.
template <auto Method, class Around> void hook_around(void* object, Around /*observer*/) {
    using This = Hook<Method, Around>;
    if (object != nullptr) {
        if (void* replaced =
                install_thunk(This::place_in(object), reinterpret_cast<void*>(&This::thunk))) {
            This::last_replaced = replaced;
        }
    }
}

/// The observer takes the object's state and the arguments.
template <auto Method, class State, class F> void hook_before(void* object, F /*observer*/) {
    hook_around<Method>(object, [](const platform::Caller& caller, auto call, void* self,
                                   const auto&... arguments) {
        observe<State>(self, caller, [&](State& state) { F{}(state, arguments...); });
        return call();
    });
}

/// The same, once the call has returned S_OK. One that was only asked whether it could make
/// something returns S_FALSE.
template <auto Method, class State, class F> void hook_success(void* object, F /*observer*/) {
    hook_around<Method>(object, [](const platform::Caller& caller, auto call, void* self,
                                   const auto&... arguments) {
        const HRESULT result = call();
        if (result == S_OK) {
            observe<State>(self, caller, [&](State& state) { F{}(state, arguments...); });
        }
        return result;
    });
}

/// Keeps the cause in the object if `describe` finds something that the trace can't have.
template <class F> void noting_fault(std::string& fault, F&& describe) {
    try {
        describe();
    } catch (const BadInput& error) {
        fault = error.what();
    }
}

// Each hooks one kind of object. They need the lock.
void hook_device(ID3D12Device* device);
void hook_descriptors(ID3D12Device* device);
void hook_pipelines(ID3D12Device* device);
void hook_names(void* object);
void hook_list(void* list);
void hook_queue(ID3D12CommandQueue* queue);
void hook_fence(ID3D12Fence* fence);
void hook_resource(ID3D12Resource* resource);

template <class T> T& add_child(const Object& maker, void* native) {
    hook_names(native);
    return Registry::get().add<T>(native, maker.capture);
}

/// The last argument of every call that makes something.
template <class... Arguments> void* made_by(const Arguments&... arguments) {
    void** const out = std::get<sizeof...(arguments) - 1>(std::tie(arguments...));
    return out != nullptr ? *out : nullptr;
}

/// What a descriptor holds now, or one so many further on.
SharedView view_at(const Capture& capture, D3D12_CPU_DESCRIPTOR_HANDLE handle,
                   std::size_t further = 0);

/// After a list is made or reset.
void start_list(ListState& list, ID3D12PipelineState* pipeline);

/// Follows a resource from now on.
ResourceState& add_resource(const std::shared_ptr<Capture>& capture, void* native,
                            bool is_presentable = false);

/// Of the text that the runtime's WCHARs hold, up to a zero or `most` of them.
std::string text_of(const void* letters, std::size_t unit_bytes, std::size_t most);

} // namespace barrier::interposer
