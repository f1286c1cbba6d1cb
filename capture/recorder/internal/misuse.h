// Errors of the caller. The code that finds one gives the cause, and the public call adds its site.
#pragma once

#include <fmt/core.h>

#include "capture/recorder/site.h"
#include "format/error.h"

namespace barrier::recording {

template <class... T> [[noreturn]] void misuse(fmt::format_string<T...> cause, T&&... values) {
    throw BadInput(fmt::format(cause, std::forward<T>(values)...));
}

inline std::string message_at(const Site& site, std::string_view cause) {
    return site.stack != 0 ? std::string(cause)
                           : fmt::format("{}:{}: {}", site.file, site.line, cause);
}

[[noreturn]] inline void misuse_at(const Site& site, std::string_view cause) {
    throw BadInput(message_at(site, cause));
}

/// Runs the body of a public call.
template <class F> decltype(auto) at(const Site& site, F&& body) {
    try {
        return body();
    } catch (const BadInput& error) {
        misuse_at(site, error.what());
    }
}

} // namespace barrier::recording
