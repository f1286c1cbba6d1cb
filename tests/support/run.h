#pragma once

#include <string>
#include <vector>

namespace barrier {

struct RunResult {
    /// The exit status, or 128 plus the signal that ended the program.
    int status = 0;
    std::string out;
    std::string err;
};

/// Runs a program, found through PATH, with no input. `environment` adds NAME=VALUE settings.
RunResult run_program(const std::vector<std::string>& command,
                      const std::vector<std::string>& environment = {});

/// The barrier-tool of this build. The test's target must depend on it.
std::string tool_path();

RunResult run_tool(std::vector<std::string> arguments,
                   const std::vector<std::string>& environment = {});

} // namespace barrier
