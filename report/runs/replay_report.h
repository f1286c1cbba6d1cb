// What `replay` and `devices` print.
#pragma once

#include "replay/run/repeats.h"
#include "report/common/json.h"

namespace barrier::report {

struct ReplayReport {
    replay::ReplayResult result;
    /// The file of each output, if they were written.
    std::vector<std::string> files;
    /// How many runs were compared.
    std::uint64_t runs = 1;
    std::optional<replay::Instability> instability;
    std::optional<replay::Timing> timing;

    /// Waits that the missing end of a cut-off trace might have met are no finding.
    /// See replay::unfaithful_output().
    std::optional<std::string> unfaithful;

    [[nodiscard]] bool has_finding() const {
        return !result.messages.empty() || instability || unfaithful || !result.stuck.empty() ||
               !result.unsupported.empty();
    }
};

std::string replay_text(const ReplayReport& report);
Json replay_json(const ReplayReport& report);

std::string devices_text(std::span<const backends::DeviceInfo> devices);
Json devices_json(std::span<const backends::DeviceInfo> devices);

} // namespace barrier::report
