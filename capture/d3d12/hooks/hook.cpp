#include "capture/d3d12/hooks/hook.h"

#include <shared_mutex>

#include "platform/module.h"

namespace barrier::interposer {
namespace {

thread_local int nesting_depth = 0;

struct Replaced {
    std::shared_mutex mutex;
    std::unordered_map<void**, void*> by_place;
};

Replaced& replaced() {
    static auto* const all = new Replaced;
    return *all;
}

std::string module_of(void* function) {
    return platform::locate_in_module(reinterpret_cast<std::uintptr_t>(function)).module;
}

} // namespace

Nesting::Nesting() : is_nested(nesting_depth++ != 0) {}
Nesting::~Nesting() { --nesting_depth; }

void* install_thunk(void** place, void* thunk) {
    void* const present = *place;
    if (present == thunk) {
        return nullptr;
    }
    const std::unique_lock lock(replaced().mutex);
    void*& original = replaced().by_place[place];
    // The runtime may rewrite its table. An overlay that has hooked it since calls us already.
    if (original != nullptr && original != present && module_of(original) != module_of(present)) {
        return nullptr;
    }
    original = present;
    if (!platform::patch_pointer(place, thunk)) {
        throw Unavailable("the system refuses to let Direct3D 12's calls be observed");
    }
    return present;
}

void* replaced_at(void** place, void* otherwise) {
    const std::shared_lock lock(replaced().mutex);
    const auto found = replaced().by_place.find(place);
    return found != replaced().by_place.end() ? found->second : otherwise;
}

void observe_object(const void* native, const platform::Caller& caller,
                    const std::function<void(Object&)>& body) noexcept {
    const auto held = Registry::get().lock();
    const std::shared_ptr<Object> object = shared(Registry::get().find<Object>(native));
    if (!object || object->capture->has_ended()) {
        return;
    }
    Capture& capture = *object->capture;
    try {
        capture.caller = caller;
        body(*object);
    } catch (const std::exception&) {
        capture.give_up();
    }
    if (capture.has_ended() && capture.has_all_frames()) {
        capture.settings.exit_if_asked();
    }
}

} // namespace barrier::interposer
