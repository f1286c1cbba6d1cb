#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace barrier {

enum class Outcome { Passed, Failed, CantRun, Crashed, TimedOut };

struct JobResult {
    Outcome outcome = Outcome::Passed;
    /// Lines that say why; a job that passed may have notes. Untrusted text.
    std::string message;
    double seconds = 0;
};

/// Runs `job(0)` to `job(count - 1)`, each in a process of its own and several at once, so that a
/// crash or a hang costs one job. An exception fails the job; Unavailable means that it can't run.
/// `on_done` runs in this process, which must have no other threads or children.
void run_isolated(std::size_t count, std::chrono::seconds time_limit,
                  const std::function<JobResult(std::size_t)>& job,
                  const std::function<void(std::size_t, JobResult)>& on_done);

} // namespace barrier
