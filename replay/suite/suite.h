// Runs the traces under a folder, and the programs of its manifest, as test cases.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "replay/suite/case.h"
#include "replay/suite/job.h"

namespace barrier::replay {

/// The tool is started again with this subcommand for each job, and must call serve_suite_job().
inline constexpr const char* job_subcommand = "suite-job";

/// After a case's name, for its baseline where the manifest names none.
inline constexpr const char* baseline_suffix = ".accepted.txt";

struct SuiteOptions {
    /// Empty: for each case the first that the manifest lists, or else the default.
    std::string backend;
    /// Changes each case's settings after the manifest has.
    std::function<void(CaseSettings&)> override_settings;
    /// A case's name, or a pattern. Empty: all.
    std::string only;
    /// This run takes every `shards`th case, starting with number `shard`, which counts from 1.
    std::size_t shard = 1;
    std::size_t shards = 1;
    /// How many cases run at once. 0: one for each core, up to 8.
    std::size_t jobs = 0;
    CaseOptions cases;
};

struct SuiteCase {
    /// A trace's path within the suite, or a program's name in the manifest.
    std::string name;
    /// Only its backend is known if there was no device.
    backends::DeviceInfo device;
    JobResult result;
    /// Empty: none.
    std::filesystem::path baseline;
};

/// The names of the cases that a run would take, sorted. A suite without cases throws BadInput.
std::vector<std::string> list_suite(const std::filesystem::path& folder,
                                    const SuiteOptions& options);

/// A case passes if its trace passes the check, its outputs equal its goldens, and its optimized
/// form gives the same outputs. `on_done` gets each case as it ends, and how many there are.
std::vector<SuiteCase>
run_suite(const std::filesystem::path& folder, const SuiteOptions& options,
          const std::function<void(const SuiteCase&, std::size_t total)>& on_done);

/// Does the job in this file, in the process that run_suite() has started for it.
void serve_suite_job(const std::filesystem::path& file, const CaseCheck& check);

} // namespace barrier::replay
