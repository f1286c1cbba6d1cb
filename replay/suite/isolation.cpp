#include "replay/suite/isolation.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <memory>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/error.h"

namespace barrier::replay {
namespace {

using SteadyClock = std::chrono::steady_clock;

struct Child {
    std::size_t index;
    SteadyClock::time_point start;
    /// The outcome as a byte, then the message and the parts, each after its size. Unlike a pipe,
    /// it never makes the child wait.
    std::unique_ptr<std::FILE, decltype(&std::fclose)> report;
};

[[noreturn]] void throw_system_error(const std::string& what) {
    throw Unavailable(what + ": " + std::strerror(errno));
}

[[noreturn]] void run_child(const Child& child, const Job& job) {
    // A group of its own, which dies as one if the parent does.
    setpgid(0, 0);
    std::signal(SIGHUP, [](int) { kill(0, SIGKILL); });
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    std::signal(SIGTTOU, SIG_IGN);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    // Whatever a driver prints must stay out of the results.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::signal(SIGALRM, SIG_DFL);
    alarm(job.time_limit.count());
    JobResult result;
    try {
        result = job.run();
    } catch (const Unavailable& error) {
        result = {Outcome::CantRun, error.what()};
    } catch (const std::exception& error) {
        result = {Outcome::Failed, error.what()};
    }
    std::FILE* const report = child.report.get();
    std::fputc(static_cast<int>(result.outcome), report);
    result.parts.push_back(result.message);
    for (const std::string& part : result.parts) {
        const std::size_t size = part.size();
        std::fwrite(&size, sizeof size, 1, report);
        std::fwrite(part.data(), 1, size, report);
    }
    _exit(std::fflush(report) | std::ferror(report));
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
    JobResult result{static_cast<Outcome>(std::fgetc(report))};
    for (std::size_t size = 0; std::fread(&size, sizeof size, 1, report) == 1;) {
        std::string& part = result.parts.emplace_back(size, '\0');
        part.resize(std::fread(part.data(), 1, size, report));
    }
    if (result.parts.empty() || WEXITSTATUS(status) != 0) {
        return {Outcome::Crashed,
                "it ended early, with status " + std::to_string(WEXITSTATUS(status))};
    }
    result.message = std::move(result.parts.back());
    result.parts.pop_back();
    return result;
}

} // namespace

void run_isolated(const std::vector<Job>& jobs, std::size_t at_once,
                  const std::function<void(std::size_t, JobResult)>& on_done) {
    std::signal(SIGCHLD, SIG_DFL);
    std::map<pid_t, Child> running;
    for (std::size_t next = 0; next < jobs.size() || !running.empty();) {
        if (next < jobs.size() && running.size() < at_once) {
            Child child{next++, SteadyClock::now(), {std::tmpfile(), std::fclose}};
            std::fflush(nullptr);
            const pid_t process = child.report ? fork() : -1;
            if (process == 0) {
                run_child(child, jobs[child.index]);
            }
            if (process < 0) {
                throw_system_error("can't start a process");
            }
            running.emplace(process, std::move(child));
            continue;
        }
        siginfo_t ending{};
        if (waitid(P_ALL, 0, &ending, WEXITED | WNOWAIT) != 0) {
            if (errno == EINTR) {
                continue;
            }
            throw_system_error("can't wait for a process");
        }
        const auto ended = running.extract(ending.si_pid);
        // Until the child is reaped, its group's id can't pass to another process.
        if (ended) {
            kill(-ending.si_pid, SIGKILL);
        }
        int status = 0;
        waitpid(ending.si_pid, &status, 0);
        if (ended) {
            const Child& child = ended.mapped();
            JobResult result = result_of(child, status, jobs[child.index].time_limit);
            result.seconds =
                std::chrono::duration<double>(SteadyClock::now() - child.start).count();
            on_done(child.index, std::move(result));
        }
    }
}

} // namespace barrier::replay
