#include "report/common/terminal.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

#include <fmt/core.h>

#include "platform/system.h"

namespace barrier::report {
namespace {

using ProgressClock = std::chrono::steady_clock;

/// Quick work shows no bar, and a bar is not drawn faster than it can be read.
ProgressClock::time_point next_bar = ProgressClock::now() + std::chrono::milliseconds(500);
bool bar_is_shown = false;

} // namespace

std::string tinted(std::string_view text, Tint tint) {
    constexpr int codes[] = {32, 31, 33};
    if (!platform::is_terminal(platform::Stream::Output) ||
        !platform::variable_or("NO_COLOR", "").empty()) {
        return std::string(text);
    }
    return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<int>(tint)], text);
}

void show_progress(std::string_view what, std::uint64_t done, std::uint64_t total) {
    static const bool wanted = platform::is_terminal(platform::Stream::Errors);
    if (!wanted || total == 0 || ProgressClock::now() < next_bar) {
        return;
    }
    next_bar = ProgressClock::now() + std::chrono::milliseconds(100);
    const std::uint64_t percent = std::min(done, total) * 100 / total;
    std::fflush(stdout);
    fmt::print(stderr, "\r[{:.<20}] {:3}% {}\x1b[K", std::string(percent / 5, '#'), percent, what);
    bar_is_shown = true;
}

void clear_progress() {
    if (bar_is_shown) {
        std::fputs("\r\x1b[K", stderr);
        bar_is_shown = false;
        next_bar = ProgressClock::now();
    }
}

} // namespace barrier::report
