#include "tests/support/run.h"

#include "platform/process.h"
#include "tests/support/temp_folder.h"

namespace barrier {

RunResult run_program(const std::vector<std::string>& command,
                      const std::vector<std::string>& environment) {
#ifdef _WIN32
    const std::vector<std::string>& words = command;
    if (!environment.empty()) {
        throw std::logic_error("Windows has no env");
    }
#else
    std::vector<std::string> words = {"env"};
    words.insert(words.end(), environment.begin(), environment.end());
    words.insert(words.end(), command.begin(), command.end());
#endif
    const TempFolder folder;
    const std::filesystem::path out = folder / "out";
    const std::filesystem::path err = folder / "err";
    const platform::Ending ending =
        platform::run_to_end({.command = words, .output = out, .errors = err});
    return {ending.signal != 0 ? 128 + ending.signal : ending.status, read_file(out),
            read_file(err)};
}

std::string tool_path() { return BARRIER_TOOL; }

RunResult run_tool(std::vector<std::string> arguments,
                   const std::vector<std::string>& environment) {
    arguments.insert(arguments.begin(), tool_path());
    return run_program(arguments, environment);
}

} // namespace barrier
