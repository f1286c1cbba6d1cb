// Runs other programs, with no input. Link barrier::process.
#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "platform/system.h"

namespace barrier::platform {

struct Program {
    /// The first word is found through PATH.
    std::vector<std::string> command;
    /// Where it runs. Empty: where this process does.
    std::filesystem::path folder;
    /// The file for what it prints. Empty: this process's standard error, to keep results clean.
    std::filesystem::path output;
    /// Empty: with its output.
    std::filesystem::path errors;
    /// Whatever it starts ends with it, and the terminal's Ctrl-C doesn't reach it. So it should
    /// call end_with_parent().
    bool is_isolated = false;
    std::optional<std::chrono::milliseconds> time_limit;
};

struct Ending {
    int status = 0;
    /// What killed it, or 0. On Windows, the code of an exception.
    int signal = 0;
    bool timed_out = false;
    double seconds = 0;
};

/// Programs that run at the same time. Those that are left are killed with it.
class ProcessPool {
public:
    ProcessPool();
    ProcessPool(const ProcessPool&) = delete;
    ProcessPool& operator=(const ProcessPool&) = delete;
    ~ProcessPool();

    /// Throws SystemError, naming the program, if it can't be started.
    void start(const Program& program, std::size_t tag);

    /// How many were started and not yet returned by wait_for_one().
    [[nodiscard]] std::size_t size() const;

    /// The tag and the ending of one that has ended. The pool must not be empty.
    std::pair<std::size_t, Ending> wait_for_one();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Starts a program as ProcessPool does, and waits for it.
Ending run_to_end(const Program& program);

/// For an isolated program: it and whatever it starts are killed once `parent` is gone, however
/// that came about.
void end_with_parent(ProcessId parent);

/// "Segmentation fault".
std::string signal_description(int signal);

} // namespace barrier::platform
