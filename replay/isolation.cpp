#include "replay/isolation.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <thread>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/error.h"

namespace barrier {
namespace {

using SteadyClock = std::chrono::steady_clock;

struct Child {
    std::size_t index;
    SteadyClock::time_point start;
    /// The outcome as a byte, then the message. Unlike a pipe, it never makes the child wait.
    std::unique_ptr<std::FILE, decltype(&std::fclose)> report;
};

[[noreturn]] void throw_system_error(const std::string& what) {
    throw Unavailable(what + ": " + std::strerror(errno));
}

[[noreturn]] void run_child(const Child& child, std::chrono::seconds time_limit,
                            const std::function<JobResult(std::size_t)>& job) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Whatever a driver prints must stay out of the results.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::signal(SIGALRM, SIG_DFL);
    alarm(time_limit.count());
    JobResult result;
    try {
        result = job(child.index);
    } catch (const Unavailable& error) {
        result = {Outcome::CantRun, error.what()};
    } catch (const std::exception& error) {
        result = {Outcome::Failed, error.what()};
    }
    std::FILE* const report = child.report.get();
    std::fputc(static_cast<int>(result.outcome), report);
    std::fwrite(result.message.data(), 1, result.message.size(), report);
    _exit(std::fflush(report));
}

JobResult result_of(const Child& child, int status, std::chrono::seconds time_limit) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        return {Outcome::TimedOut,
                "it ran past the time limit of " + std::to_string(time_limit.count()) + " s"};
    }
    if (WIFSIGNALED(status)) {
        return {Outcome::Crashed, std::string("it crashed: ") + strsignal(WTERMSIG(status))};
    }
    std::FILE* const report = child.report.get();
    std::rewind(report);
    const int outcome = std::fgetc(report);
    if (outcome == EOF || WEXITSTATUS(status) != 0) {
        return {Outcome::Crashed,
                "it ended early, with status " + std::to_string(WEXITSTATUS(status))};
    }
    JobResult result{static_cast<Outcome>(outcome)};
    for (int next = std::fgetc(report); next != EOF; next = std::fgetc(report)) {
        result.message += static_cast<char>(next);
    }
    return result;
}

} // namespace

void run_isolated(std::size_t count, std::chrono::seconds time_limit,
                  const std::function<JobResult(std::size_t)>& job,
                  const std::function<void(std::size_t, JobResult)>& on_done) {
    // Each job has a device of its own, and a machine has more cores than room for those.
    const std::size_t at_once = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    std::map<pid_t, Child> running;
    for (std::size_t next = 0; next < count || !running.empty();) {
        if (next < count && running.size() < at_once) {
            Child child{next++, SteadyClock::now(), {std::tmpfile(), std::fclose}};
            std::fflush(nullptr);
            const pid_t process = child.report ? fork() : -1;
            if (process == 0) {
                run_child(child, time_limit, job);
            }
            if (process < 0) {
                throw_system_error("can't start a process");
            }
            running.emplace(process, std::move(child));
            continue;
        }
        int status = 0;
        const pid_t process = wait(&status);
        if (process < 0 && errno != EINTR) {
            throw_system_error("can't wait for a process");
        }
        if (const auto ended = running.extract(process)) {
            const Child& child = ended.mapped();
            JobResult result = result_of(child, status, time_limit);
            result.seconds =
                std::chrono::duration<double>(SteadyClock::now() - child.start).count();
            on_done(child.index, std::move(result));
        }
    }
}

} // namespace barrier
