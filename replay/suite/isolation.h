#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace barrier::replay {

enum class Outcome { Passed, Failed, CantRun, Crashed, TimedOut, Skipped, FailedAsExpected };

struct JobResult {
    Outcome outcome = Outcome::Passed;
    /// Lines that say why; a job that passed may have notes. Untrusted text.
    std::string message;
    /// Whatever else the job hands back.
    std::vector<std::string> parts;
    double seconds = 0;
};

struct Job {
    std::function<JobResult()> run;
    std::chrono::seconds time_limit;
};

/// Runs each job in a process of its own, and `at_once` of them at a time, so that a crash or a
/// hang costs one job. Whatever a job has started ends with it. An exception fails the job;
/// Unavailable means that it can't run. `on_done` gets the job's index and runs in this process,
/// which must have no other threads or children.
void run_isolated(const std::vector<Job>& jobs, std::size_t at_once,
                  const std::function<void(std::size_t, JobResult)>& on_done);

} // namespace barrier::replay
