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
        : SystemError(what, std::error_code(number, std::generic_category())) {}
    SystemError(const std::string& what, std::error_code error)
        : std::runtime_error(what + ": " + error.message()) {}
};

} // namespace barrier::platform
