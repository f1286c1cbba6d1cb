// Runs each job in a process of its own, so that a crash or a hang costs one job.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "replay/suite/job.h"

namespace barrier::replay {

struct Job {
    Task task;
    std::chrono::seconds time_limit;
};

/// Starts `worker` for each job, `at_once` at a time, with one more word: a file for serve_job().
/// Whatever a job has started ends with it. `on_done` gets the job's index.
void run_isolated(const std::vector<std::string>& worker, const std::vector<Job>& jobs,
                  std::size_t at_once, const std::function<void(std::size_t, JobResult)>& on_done);

/// The worker's side. An exception from `run` fails the job; Unavailable means that it can't run.
void serve_job(const std::filesystem::path& file, const std::function<JobResult(const Task&)>& run);

} // namespace barrier::replay
