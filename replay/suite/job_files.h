// A job's task and result as JSON files. Both ends are one build, so the form has no version.
#pragma once

#include <filesystem>
#include <optional>

#include "platform/system.h"
#include "replay/suite/job.h"

namespace barrier::replay {

struct JobRequest {
    /// Who waits for the result.
    platform::ProcessId parent{};
    Task task;
    std::filesystem::path result_file;
};

/// Both throw Unavailable, naming the file, if it can't be written.
void write_request(const std::filesystem::path& file, JobRequest request);
void write_result(const std::filesystem::path& file, JobResult result);

/// Throws BadInput, naming the file.
JobRequest read_request(const std::filesystem::path& file);

/// Nothing if the file is missing or not whole.
std::optional<JobResult> read_result(const std::filesystem::path& file);

} // namespace barrier::replay
