// Runs every trace under a folder as a test case.
#pragma once

#include "replay/diff.h"
#include "replay/isolation.h"

namespace barrier {

struct SuiteOptions {
    ReplayOptions replay;
    /// Against the goldens. The optimized trace must always give exactly the same outputs.
    Tolerance tolerance;
    /// Write the goldens first.
    bool update = false;
    /// This run takes every `shards`th case, starting with number `shard`, which counts from 1.
    std::size_t shard = 1;
    std::size_t shards = 1;
    std::chrono::seconds time_limit{300};
    /// A case's heat maps go into a folder of its name in here. Empty: nowhere.
    std::filesystem::path heat_maps;
};

struct SuiteCase {
    /// The trace's path within the suite.
    std::string name;
    JobResult result;
};

/// A case passes if its trace has no hazard, its outputs equal those in the folder NAME.goldens,
/// and its optimized form gives the same outputs. The cases come back sorted by name. A folder
/// without traces throws BadInput.
std::vector<SuiteCase> run_suite(const std::filesystem::path& folder, const SuiteOptions& options,
                                 const std::function<void(const SuiteCase&)>& on_done);

} // namespace barrier
