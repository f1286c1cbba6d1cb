#include "capture/d3d12/objects/registry.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace barrier::interposer {
namespace {

constexpr GUID mourner_key = {
    0x6b1c5f0e, 0x3d52, 0x4a77, {0x9b, 0x21, 0x5e, 0x0c, 0x84, 0xd7, 0x13, 0xa9}};

} // namespace

/// An IUnknown among an object's private data, which the runtime releases with the object.
struct Registry::Mourner {
    struct Methods {
        HRESULT(STDMETHODCALLTYPE* query)(Mourner*, const GUID*, void**);
        ULONG(STDMETHODCALLTYPE* add_reference)(Mourner*);
        ULONG(STDMETHODCALLTYPE* release)(Mourner*);
    };

    static HRESULT STDMETHODCALLTYPE query(Mourner* /*self*/, const GUID* /*iid*/, void** out) {
        *out = nullptr;
        return E_NOINTERFACE;
    }
    static ULONG STDMETHODCALLTYPE add_reference(Mourner* self) { return ++self->references; }
    static ULONG STDMETHODCALLTYPE release(Mourner* self) {
        const ULONG left = --self->references;
        if (left == 0) {
            const std::unique_ptr<Mourner> last(self);
            const std::scoped_lock lock(get().deaths_mutex_);
            get().deaths_.push_back(self->native);
        }
        return left;
    }

    const Methods* methods;
    const void* native;
    std::atomic<ULONG> references = 0;
};

Registry& Registry::get() {
    static auto* const registry = new Registry;
    return *registry;
}

std::unique_lock<std::mutex> Registry::lock() {
    std::unique_lock held(mutex_);
    std::unique_lock deaths_held(deaths_mutex_);
    const std::vector<const void*> dead = std::exchange(deaths_, {});
    deaths_held.unlock();
    std::ranges::for_each(dead, [&](const void* native) { forget(native); });
    return held;
}

void Registry::add(void* native, std::shared_ptr<Object> state) {
    static constexpr Mourner::Methods methods{Mourner::query, Mourner::add_reference,
                                              Mourner::release};
    // A runtime may hand out an object that it has already, as for equal root signatures.
    if (objects_.contains(native)) {
        forget(native);
    } else {
        std::unique_ptr<Mourner> mourner(new Mourner{&methods, native});
        if (SUCCEEDED(BARRIER_COM(static_cast<ID3D12Object*>(native), SetPrivateDataInterface,
                                  mourner_key, reinterpret_cast<IUnknown*>(mourner.get())))) {
            std::ignore = mourner.release();
        }
    }
    objects_[native] = std::move(state);
}

void Registry::forget(const void* native) {
    const auto node = objects_.extract(native);
    Capture* const capture = node ? node.mapped()->capture.get() : nullptr;
    try {
        if (capture != nullptr && !capture->has_ended()) {
            capture->remove(*node.mapped());
        }
    } catch (const std::exception&) {
        capture->give_up();
    }
}

void Registry::finish_all() noexcept {
    for (int attempt = 0; attempt < 1000; ++attempt) {
        if (const std::unique_lock held(mutex_, std::try_to_lock); held) {
            for (const auto& [native, state] : objects_) {
                try {
                    if (state->capture->process == platform::own_process()) {
                        state->capture->finish();
                    }
                } catch (const std::exception&) {
                    state->capture->give_up();
                }
            }
            return;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

} // namespace barrier::interposer
