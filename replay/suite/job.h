// What a suite asks of another process, and what comes back.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "backends/common/backend.h"
#include "replay/diff/diff.h"
#include "replay/suite/manifest.h"

namespace barrier::replay {

/// Asks which device a replay gets.
struct DeviceProbe {
    std::string backend;
    /// As in ReplayOptions.
    std::string device;
};

/// What holds for all cases of a run.
struct CaseOptions {
    /// As in ReplayOptions.
    std::string device;
    /// The barrier-tool that runs cases and captures programs.
    std::filesystem::path tool;
    /// Write the goldens first.
    bool update = false;
    /// Accept all findings, and give the entries that a baseline needs for that.
    bool update_baseline = false;
    bool wants_sarif = false;
    /// A case's heat maps go into a folder of its name in here. Empty: nowhere.
    std::filesystem::path heat_maps;
    bool keep_evidence = false;
};

struct CasePlan {
    std::string name;
    std::filesystem::path suite;
    /// Nothing for a stored trace.
    std::optional<CaseProgram> program;
    CaseSettings settings;
    CaseOptions options;
    backends::DeviceInfo device;
    /// A folder of its own, which doesn't exist yet.
    std::filesystem::path scratch;

    /// What the names of its goldens and other files start with.
    [[nodiscard]] std::string file_name() const;
};

using Task = std::variant<DeviceProbe, CasePlan>;

enum class Outcome { Passed, Failed, CantRun, Crashed, TimedOut, Skipped, FailedAsExpected };

/// What a page shows of a case.
struct Evidence {
    /// A small PNG of its last picture.
    std::string thumbnail;
    /// The data of its trace's page, if its check fails.
    std::string timeline;
    std::vector<ShownDifference> differences;
};

/// What a case's check gives to the files that cover the whole suite.
struct CheckSummary {
    /// The check has seen all of the case's work.
    bool is_complete = false;
    std::uint64_t warnings = 0;
    std::uint64_t unanalyzed = 0;
    /// A JSON array of results.
    std::string sarif;
    std::vector<std::string> baseline_entries;
};

struct JobResult {
    Outcome outcome = Outcome::Passed;
    /// Lines that say why; a job that passed may have notes. Untrusted text.
    std::string message;
    /// Of a case.
    Evidence evidence;
    /// Of a probe that passed.
    std::optional<backends::DeviceInfo> device;
    double seconds = 0;
    CheckSummary check;
};

} // namespace barrier::replay
