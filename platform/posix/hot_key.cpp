// libxcb is loaded on demand, so that the tool runs on machines without it.
#include "platform/posix/hot_key.h"

#include <cstdint>
#include <cstdlib>

#include <dlfcn.h>

namespace barrier::platform {
namespace {

constexpr std::uint8_t f12_key_code = 96;
constexpr std::uint16_t any_modifier = 1U << 15U;
constexpr std::uint8_t without_freezing = 1;
constexpr std::uint8_t key_press_event = 2;

struct ScreenIterator {
    const std::uint32_t* root_window;
    int remaining;
    int index;
};

} // namespace

struct HotKey::Connection {
    template <class Result, class... Arguments>
    Result call(const char* name, Arguments... arguments) const {
        return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))(arguments...);
    }

    void* library = dlopen("libxcb.so.1", RTLD_NOW);
    void* display = nullptr;
};

HotKey::HotKey() : connection_(std::make_unique<Connection>()) {
    Connection& xcb = *connection_;
    if (xcb.library == nullptr) {
        return;
    }
    xcb.display = xcb.call<void*, const char*, int*>("xcb_connect", nullptr, nullptr);
    if (xcb.call<int>("xcb_connection_has_error", xcb.display) == 0) {
        const auto screen = xcb.call<ScreenIterator>(
            "xcb_setup_roots_iterator", xcb.call<const void*>("xcb_get_setup", xcb.display));
        xcb.call<unsigned>("xcb_grab_key", xcb.display, std::uint8_t{0}, *screen.root_window,
                           any_modifier, f12_key_code, without_freezing, without_freezing);
        xcb.call<int>("xcb_flush", xcb.display);
    }
}

HotKey::~HotKey() {
    if (connection_->display != nullptr) {
        connection_->call<void>("xcb_disconnect", connection_->display);
    }
}

bool HotKey::was_pressed() {
    bool pressed = false;
    while (auto* event =
               connection_->display != nullptr
                   ? connection_->call<std::uint8_t*>("xcb_poll_for_event", connection_->display)
                   : nullptr) {
        pressed = pressed || *event == key_press_event;
        std::free(event);
    }
    return pressed;
}

} // namespace barrier::platform
