// The traces of one program, read with their symbols.
#pragma once

#include <deque>

#include "report/symbols/symbols.h"
#include "sync/check.h"

namespace barrier::report {

/// From 1, both included.
using FrameRange = std::pair<std::uint64_t, std::uint64_t>;

struct CheckRequest {
    /// See sync::FrameChoice. Of several traces, those that end earlier are taken whole.
    std::optional<FrameRange> reported;
    std::optional<FrameRange> budgeted;
    bool hazards_only = false;
    std::vector<std::string> wrappers;
    /// Nothing else of the caller's runs meanwhile, so it may use another core.
    bool runs_alone = false;
};

class TraceSet {
public:
    explicit TraceSet(std::vector<std::filesystem::path> files);

    [[nodiscard]] Symbols& first() { return symbols_.front(); }

    sync::Examination examine(const CheckRequest& request);
    /// Gets each trace with its findings, to judge those anew.
    using Observer =
        std::function<void(const OpenInput&, const sync::CheckOptions&, sync::Findings&)>;
    /// The results of all traces as one.
    sync::CheckResult check(const CheckRequest& request, const Observer& observe = {});

    void warn_of_newer_modules() const;

private:
    [[nodiscard]] std::vector<sync::FrameChoice> choices(const CheckRequest& request) const;

    std::vector<std::filesystem::path> files_;
    std::deque<Symbols> symbols_;
};

} // namespace barrier::report
