#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace barrier::platform {

/// The system refused something, such as a process or a temporary folder.
class SystemError : public std::runtime_error {
public:
    /// `number` is a value of errno.
    SystemError(const std::string& what, int number)
        : std::runtime_error(what + ": " + std::generic_category().message(number)) {}
};

} // namespace barrier::platform
