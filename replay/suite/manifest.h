// A suite's optional suite.json. docs/suite.md describes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "replay/diff/tolerance.h"

namespace barrier::replay {

inline constexpr const char* manifest_name = "suite.json";

struct CaseSettings {
    Tolerance tolerance;
    std::optional<std::uint64_t> max_barrier_calls;
    std::optional<std::uint64_t> max_waste;
    /// The frames that those two count, both included.
    std::uint64_t first_budget_frame = 1;
    std::uint64_t last_budget_frame = UINT64_MAX;
    bool strict = false;
    /// Empty: none.
    std::filesystem::path baseline;
    /// Empty: all.
    std::vector<std::string> backends;
    /// If there are any, the case must fail, and only for reasons that hold one of these texts.
    std::vector<std::string> expected_failures;
    bool may_skip = false;
    std::uint64_t timeout = 300;
};

/// A case whose trace is recorded on each run.
struct CaseProgram {
    std::vector<std::string> command;
    /// Otherwise it writes the trace by itself, to ${TRACE}.
    bool under_layer = false;
    std::uint64_t frames = 0; ///< 0: all
    bool is_d3d12 = false;
};

/// Whether a name equals the pattern, or matches its `*`, `?` and `[...]`.
bool matches_pattern(const std::string& name, const std::string& pattern);

class Manifest {
public:
    /// A folder without one gives the defaults. Throws BadInput, naming the file and the key.
    explicit Manifest(const std::filesystem::path& folder);

    /// A pattern that matches no case is a typing error, and throws BadInput.
    void require_matches(const std::set<std::string>& cases) const;

    /// `device` is its name and driver. Where it or the backend is empty, the rules that depend on
    /// that are left out.
    [[nodiscard]] CaseSettings settings(const std::string& name, const std::string& backend = {},
                                        const std::string& device = {}) const;

    std::map<std::string, CaseProgram> programs;

    struct Rule {
        std::vector<std::string> cases{"*"};
        std::string when_backend;
        std::string when_device;
        std::vector<std::function<void(CaseSettings&)>> changes;
    };

private:
    std::filesystem::path file_;
    std::vector<Rule> rules_;
};

} // namespace barrier::replay
