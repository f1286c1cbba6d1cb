#include "report/symbols/trace_set.h"

#include <algorithm>

#include "format/io/frame_reader.h"
#include "platform/system.h"

namespace barrier::report {
namespace {

std::uint64_t last_frame_of(const std::filesystem::path& file, FrameRule rule) {
    FrameReader reader(file, rule);
    while (reader.next_up_to(UINT64_MAX) != nullptr) {
    }
    return reader.trace.info().first_frame - 1 + reader.whole_frames();
}

} // namespace

TraceSet::TraceSet(std::vector<std::filesystem::path> files) : files_(std::move(files)) {
    for (const std::filesystem::path& file : files_) {
        symbols_.emplace_back(file);
    }
}

std::vector<sync::FrameChoice> TraceSet::choices(const CheckRequest& request) const {
    if (!request.reported && !request.budgeted) {
        return {};
    }
    std::vector<FrameRule> rules;
    std::vector<std::uint64_t> lengths;
    for (const std::filesystem::path& file : files_) {
        rules.push_back(frame_rule_of(file));
        lengths.push_back(files_.size() > 1 ? last_frame_of(file, rules.back()) : 0);
    }
    std::vector<sync::FrameChoice> chosen;
    for (std::size_t index = 0; index < files_.size(); ++index) {
        const auto frames = [&](const std::optional<FrameRange>& range) {
            const bool applies = range && (lengths[index] >= range->first ||
                                           lengths[index] == std::ranges::max(lengths));
            return applies ? std::optional(
                                 sync::CheckedFrames{rules[index], range->first, range->second})
                           : std::nullopt;
        };
        chosen.push_back({frames(request.reported), frames(request.budgeted)});
    }
    return chosen;
}

sync::Examination TraceSet::examine(const CheckRequest& request) {
    std::vector<OpenInput> inputs;
    for (Symbols& symbols : symbols_) {
        inputs.emplace_back([&symbols] { return symbols.open(); });
    }
    sync::CheckOptions options{choices(request), request.hazards_only, request.wrappers};
    if (request.runs_alone && platform::usable_cores() > 1) {
        // A shorter trace is proved in a moment anyway.
        options.early_proof = 4096;
    }
    return sync::examine(inputs, options);
}

sync::CheckResult TraceSet::check(const CheckRequest& request, const Observer& observe) {
    std::vector<sync::CheckResult> results = examine(request).results;
    if (observe) {
        std::vector<sync::FrameChoice> frames = choices(request);
        frames.resize(results.size());
        for (std::size_t index = 0; index < results.size(); ++index) {
            observe([&] { return symbols_[index].open(); },
                    {{frames[index]}, request.hazards_only, request.wrappers},
                    results[index].findings);
        }
    }
    sync::CheckResult all = std::move(results.front());
    for (sync::CheckResult& other : std::span(results).subspan(1)) {
        const auto add = [&](auto list) {
            std::ranges::move(other.findings.*list, std::back_inserter(all.findings.*list));
        };
        add(&sync::Findings::hazards);
        add(&sync::Findings::warnings);
        add(&sync::Findings::unanalyzed);
        if (other.busiest.barrier_calls > all.busiest.barrier_calls) {
            all.busiest = std::move(other.busiest);
        }
        all.is_cut_off |= other.is_cut_off;
        all.is_stuck |= other.is_stuck;
    }
    return all;
}

void TraceSet::warn_of_newer_modules() const {
    for (const Symbols& symbols : symbols_) {
        report::warn_of_newer_modules(symbols);
    }
}

} // namespace barrier::report
