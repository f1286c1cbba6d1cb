// Where in a submission a barrier can stand.
#pragma once

#include "format/trace.h"

namespace barrier::sync {

/// Gap g lies before command g. A gap is closed inside a pass, between a render pass and its own
/// barriers, and between a suspended pass and its resumption.
class Gaps {
public:
    Gaps() = default;
    explicit Gaps(std::span<const Command* const> commands);

    /// The last open gap before a command, and the first one after it.
    [[nodiscard]] std::uint32_t before(std::uint32_t command) const { return before_[command]; }
    [[nodiscard]] std::uint32_t after(std::uint32_t command) const { return after_[command]; }

    [[nodiscard]] bool stands_alone(std::uint32_t command) const {
        return before(command) == command && after(command) == command + 1;
    }

private:
    std::vector<std::uint32_t> before_;
    std::vector<std::uint32_t> after_;
};

} // namespace barrier::sync
