#include "replay/suite/isolation.h"

#include <optional>
#include <utility>

#include "format/error.h"
#include "platform/error.h"
#include "platform/paths.h"
#include "platform/process.h"
#include "platform/scratch_folder.h"
#include "platform/system.h"
#include "replay/suite/job_files.h"

namespace barrier::replay {
namespace {

JobResult result_of(const Job& job, const platform::Ending& ending,
                    const std::filesystem::path& file) {
    if (ending.timed_out) {
        return {Outcome::TimedOut,
                "it ran past the time limit of " + std::to_string(job.time_limit.count()) + " s"};
    }
    if (ending.signal != 0) {
        return {Outcome::Crashed, "it crashed: " + platform::signal_description(ending.signal)};
    }
    std::optional<JobResult> result = read_result(file);
    if (!result || ending.status != 0) {
        return {Outcome::Crashed, "it ended early, with status " + std::to_string(ending.status)};
    }
    return std::move(*result);
}

} // namespace

void run_isolated(const std::vector<std::string>& worker, const std::vector<Job>& jobs,
                  std::size_t at_once, const std::function<void(std::size_t, JobResult)>& on_done) {
    // Unlike a pipe, a file never makes a worker wait, and nothing that a driver prints gets in.
    const platform::ScratchFolder files;
    const auto result_file = [&](std::size_t index) {
        return files / (std::to_string(index) + "-result.json");
    };
    platform::ProcessPool running;
    for (std::size_t next = 0; next < jobs.size() || running.size() != 0;) {
        if (next < jobs.size() && running.size() < at_once) {
            const std::filesystem::path request = files / (std::to_string(next) + ".json");
            write_request(request, {platform::own_process(), jobs[next].task, result_file(next)});
            platform::Program program{
                .command = worker, .is_isolated = true, .time_limit = jobs[next].time_limit};
            program.command.push_back(platform::to_utf8(request));
            running.start(program, next++);
            continue;
        }
        const auto [index, ending] = running.wait_for_one();
        JobResult result = result_of(jobs[index], ending, result_file(index));
        result.seconds = ending.seconds;
        remove(result_file(index));
        on_done(index, std::move(result));
    }
}

void serve_job(const std::filesystem::path& file,
               const std::function<JobResult(const Task&)>& run) {
    const JobRequest request = read_request(file);
    platform::end_with_parent(request.parent);
    JobResult result;
    try {
        result = run(request.task);
    } catch (const Unavailable& error) {
        result = {Outcome::CantRun, error.what()};
    } catch (const platform::SystemError& error) {
        result = {Outcome::CantRun, error.what()};
    } catch (const std::exception& error) {
        result = {Outcome::Failed, error.what()};
    }
    write_result(request.result_file, std::move(result));
}

} // namespace barrier::replay
