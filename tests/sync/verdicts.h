// The checker's and the optimizer's results, in forms that a test can state in one line.
#pragma once

#include <set>

#include <gmock/gmock.h>

#include "report/trace/listing.h"
#include "tests/support/advised.h"
#include "tests/support/scenario/scenario.h"

namespace barrier::sync {

inline void PrintTo(const Place& place, std::ostream* out) {
    *out << "submission " << place.serial << ", command " << place.command;
}

inline void PrintTo(const Scope& scope, std::ostream* out) {
    *out << to_string(scope.stages) << " / " << to_string(scope.access);
}

inline std::string listing(const std::vector<Record>& records) {
    TraceReader trace(records);
    std::string text;
    report::list_trace(trace, FrameRule::Presents, false,
                       [&](const std::string& line) { text += line + "\n"; });
    return text;
}

inline Findings findings(const std::vector<Record>& records) { return findings_of(records); }

inline Findings findings(Scenario& frame) { return findings(frame.records()); }

inline const std::string clean;

/// Each kind on each resource once, sorted: "read-after-write a, write-after-read b".
inline std::string in_short(const std::vector<Hazard>& found) {
    std::set<std::string> entries;
    for (const Hazard& hazard : found) {
        entries.insert(std::string(kind_name(hazard.kind)) + " " + hazard.resource);
    }
    std::string text;
    for (const std::string& entry : entries) {
        text += (text.empty() ? "" : ", ") + entry;
    }
    return text;
}

inline std::string hazards(const std::vector<Record>& records) {
    return in_short(findings(records).hazards);
}

inline std::string hazards(Scenario& frame) { return hazards(frame.records()); }

/// The hazards, then "warning: " and the warnings, then "not analyzed". Clean means no list has
/// any.
inline std::string verdict(const std::vector<Record>& records) {
    const Findings found = findings(records);
    std::string text = in_short(found.hazards);
    const auto add = [&](const std::string& part) { text += (text.empty() ? "" : "; ") + part; };
    if (!found.warnings.empty()) {
        add("warning: " + in_short(found.warnings));
    }
    if (!found.unanalyzed.empty()) {
        add("not analyzed");
    }
    return text;
}

inline std::string verdict(Scenario& frame) { return verdict(frame.records()); }

inline Hazard only_hazard(Scenario& frame) {
    const std::vector<Hazard> found = findings(frame).hazards;
    EXPECT_EQ(found.size(), 1U) << hazards(frame);
    return found.empty() ? Hazard{} : found.front();
}

inline Scope source_of(const Dependency& masks) { return {masks.src_stages, masks.src_access}; }
inline Scope destination_of(const Dependency& masks) {
    return {masks.dst_stages, masks.dst_access};
}

} // namespace barrier::sync
