// Runs the traces under a folder, and the programs of its manifest, as test cases.
#pragma once

#include "replay/diff/diff.h"
#include "replay/suite/isolation.h"
#include "replay/suite/manifest.h"

namespace barrier::replay {

/// What checking a case's trace found.
struct CaseFindings {
    /// One for each reason to fail. Its further lines start with a space.
    std::vector<std::string> failures;
    /// Passed on to SuiteCase.
    std::string timeline;
};

struct SuiteOptions {
    /// Empty: for each case the first that the manifest lists, or else Vulkan.
    std::string backend;
    std::string device;
    /// Changes each case's settings after the manifest has.
    std::function<void(CaseSettings&)> override_settings;
    /// Symbols, baselines and the words for findings belong to reports, so the caller brings them.
    std::function<CaseFindings(const std::filesystem::path& trace, const CaseSettings&)> check;
    /// The barrier-tool that captures programs.
    std::filesystem::path tool;
    /// Write the goldens first.
    bool update = false;
    /// A case's name, or a pattern. Empty: all.
    std::string only;
    /// This run takes every `shards`th case, starting with number `shard`, which counts from 1.
    std::size_t shard = 1;
    std::size_t shards = 1;
    /// How many cases run at once. 0: one for each core, up to 8.
    std::size_t jobs = 0;
    /// A case's heat maps go into a folder of its name in here. Empty: nowhere.
    std::filesystem::path heat_maps;
    /// Fill the pictures of SuiteCase.
    bool keep_pictures = false;
};

struct SuiteCase {
    /// A trace's path within the suite, or a program's name in the manifest.
    std::string name;
    /// Only its backend is known if there was no device.
    backends::DeviceInfo device;
    JobResult result;
    /// A small PNG of its last picture.
    std::string thumbnail;
    std::vector<ShownDifference> differences;
    std::string timeline;
};

/// The names of the cases that a run would take, sorted. A suite without cases throws BadInput.
std::vector<std::string> list_suite(const std::filesystem::path& folder,
                                    const SuiteOptions& options);

/// A case passes if its trace passes the check, its outputs equal its goldens, and its optimized
/// form gives the same outputs. `on_done` gets each case as it ends, and how many there are.
std::vector<SuiteCase>
run_suite(const std::filesystem::path& folder, const SuiteOptions& options,
          const std::function<void(const SuiteCase&, std::size_t total)>& on_done);

} // namespace barrier::replay
