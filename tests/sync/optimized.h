#pragma once

#include "sync/optimize.h"
#include "tests/sync/verdicts.h"

namespace barrier::sync {

/// A trace after optimize(), with the views of it that the tests need.
struct Optimized {
    explicit Optimized(const std::vector<Record>& input, const OptimizeOptions& options = {}) {
        MemorySink sink;
        result = optimize([&] { return TraceReader(input); }, sink, options);
        records = std::move(sink.records);
        TraceReader trace(records);
        while (const Record* record = trace.next()) {
            if (const auto* submission = std::get_if<Submission>(record)) {
                outline += outline.empty() ? "" : " ; ";
                for_each_command(trace.objects(), *submission,
                                 [&](const Command& command) { add(command); });
            }
        }
    }

    explicit Optimized(Scenario& frame, const OptimizeOptions& options = {})
        : Optimized(frame.records(), options) {}

    /// Whether some dependency names at least these two scopes.
    [[nodiscard]] bool has(Scope from, Scope to) const {
        const auto names = [&](const Dependency& masks) {
            return (source_of(masks) | from) == source_of(masks) &&
                   (destination_of(masks) | to) == destination_of(masks);
        };
        return std::any_of(barriers.begin(), barriers.end(), [&](const auto& call) {
            return std::any_of(call.begin(), call.end(), names);
        });
    }

    OptimizeResult result;
    std::vector<Record> records;
    std::vector<Command> commands;
    std::vector<std::vector<Dependency>> barriers;
    /// '|' for a barrier, 'D' for a dispatch, 'T' for a transfer and 'd' for a draw, with each pass
    /// in brackets and " ; " between submissions.
    std::string outline;

private:
    void add(const Command& command) {
        commands.push_back(command);
        outline += std::visit(
            Overloaded{[&](const Barrier& barrier) {
                           barriers.push_back(barrier.dependencies);
                           return '|';
                       },
                       [](const Dispatch&) { return 'D'; }, [](const Draw&) { return 'd'; },
                       [](const BeginPass&) { return '['; }, [](const EndPass&) { return ']'; },
                       [](const Unsupported&) { return '?'; }, [](const auto&) { return 'T'; }},
            command.op);
    }
};

} // namespace barrier::sync
