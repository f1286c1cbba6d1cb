// A key that the user may press in any window.
#pragma once

#include <memory>

namespace barrier::platform {

/// Takes F12 from all programs of the X display for as long as it lives. Without a display or
/// libxcb, it is never pressed.
class HotKey {
public:
    HotKey();
    HotKey(const HotKey&) = delete;
    HotKey& operator=(const HotKey&) = delete;
    ~HotKey();

    /// Since the last call.
    bool was_pressed();

private:
    struct Connection;
    std::unique_ptr<Connection> connection_;
};

} // namespace barrier::platform
