// A trace's findings and advice, and the trace with some of that advice taken.
#pragma once

#include "sync/advice/editor.h"
#include "sync/check.h"

namespace barrier {

/// `source` is a file or a list of records.
sync::Examination examined(const auto& source) {
    const OpenInput open = [&] { return TraceReader(source); };
    return sync::examine({&open, 1});
}

sync::Findings findings_of(const auto& source) { return examined(source).results.front().findings; }

inline std::vector<Record> applied(const std::vector<Record>& records,
                                   const sync::Wrappers& wrappers,
                                   std::span<const sync::Change> changes) {
    std::vector<Record> result;
    const auto source = sync::edited(TraceReader(records), wrappers, changes);
    while (std::optional<Record> record = source->next()) {
        result.push_back(std::move(*record));
    }
    return result;
}

inline std::string joined(const sync::CodeLines& code) {
    std::string text;
    for (const std::string& line : code) {
        text += line + '\n';
    }
    return text;
}

} // namespace barrier
