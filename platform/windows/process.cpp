#include "platform/process.h"

#include <algorithm>
#include <cstdio>
#include <list>

#include "platform/error.h"
#include "platform/paths.h"
#include "platform/windows/launch.h"

namespace barrier::platform {
namespace {

using Clock = std::chrono::steady_clock;

struct Child {
    void kill() const {
        if (job) {
            TerminateJobObject(job.get(), 1);
        }
        TerminateProcess(process.get(), 1);
        WaitForSingleObject(process.get(), INFINITE);
    }

    std::size_t tag = 0;
    Handle job;
    Handle process;
    std::optional<std::chrono::milliseconds> time_limit;
    Clock::time_point start = Clock::now();
};

/// Its processes end when its last handle is closed, as it is when this process dies. None of them
/// waits in a dialog after a crash.
Handle mortal_job() {
    Handle job = own(CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if (!job || SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                        sizeof limits) == 0) {
        throw SystemError("can't start a process", last_error());
    }
    return job;
}

/// Null for no path.
Handle file_for_stream(const std::filesystem::path& file) {
    Handle opened =
        file.empty() ? nullptr : open_shared(file.c_str(), GENERIC_WRITE, CREATE_ALWAYS);
    if (const std::error_code error = last_error(); !opened && !file.empty()) {
        throw SystemError(to_utf8(file), error);
    }
    return opened;
}

} // namespace

struct ProcessPool::State {
    std::list<Child> children;
};

ProcessPool::ProcessPool() : state_(std::make_unique<State>()) {}

ProcessPool::~ProcessPool() { std::ranges::for_each(state_->children, &Child::kill); }

void ProcessPool::start(const Program& program, std::size_t tag) {
    const Handle nothing = open_shared(L"NUL", GENERIC_READ, OPEN_EXISTING);
    const Handle output_file = file_for_stream(program.output);
    const Handle errors_file = file_for_stream(program.errors);
    HANDLE output = output_file ? output_file.get() : GetStdHandle(STD_ERROR_HANDLE);
    Handle job = program.is_isolated ? mortal_job() : nullptr;
    Handle process = launch({program.command,
                             program.folder,
                             {nothing.get(), output, errors_file ? errors_file.get() : output},
                             job.get()});
    state_->children.push_back({tag, std::move(job), std::move(process), program.time_limit});
}

std::size_t ProcessPool::size() const { return state_->children.size(); }

std::pair<std::size_t, Ending> ProcessPool::wait_for_one() {
    constexpr DWORD tick_milliseconds = 20;
    for (std::list<Child>& children = state_->children;;) {
        std::vector<HANDLE> running;
        for (auto child = children.begin(); child != children.end(); ++child) {
            const std::chrono::duration<double> time = Clock::now() - child->start;
            const bool has_ended = WaitForSingleObject(child->process.get(), 0) == WAIT_OBJECT_0;
            if (has_ended || (child->time_limit && time > *child->time_limit)) {
                child->kill();
                const auto [status, exception] = status_and_exception(child->process.get());
                const std::pair result(child->tag,
                                       Ending{status, exception, !has_ended, time.count()});
                children.erase(child);
                return result;
            }
            running.push_back(child->process.get());
        }
        WaitForMultipleObjects(std::min<DWORD>(running.size(), MAXIMUM_WAIT_OBJECTS),
                               running.data(), FALSE, tick_milliseconds);
    }
}

Ending run_to_end(const Program& program) {
    ProcessPool pool;
    pool.start(program, 0);
    return pool.wait_for_one().second;
}

// The parent's job has seen to that.
void end_with_parent(ProcessId /*parent*/) {}

std::string signal_description(int signal) {
    constexpr std::pair<DWORD, const char*> names[] = {
        {STATUS_ACCESS_VIOLATION, "Access violation"}, {STATUS_STACK_OVERFLOW, "Stack overflow"},
        {STATUS_CONTROL_C_EXIT, "Interrupt"},          {STATUS_BREAKPOINT, "Breakpoint"},
        {STATUS_DLL_NOT_FOUND, "A DLL is missing"},    {STATUS_STACK_BUFFER_OVERRUN, "Aborted"}};
    for (const auto& [code, name] : names) {
        if (code == static_cast<DWORD>(signal)) {
            return name;
        }
    }
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), "Exception 0x%08x", static_cast<unsigned>(signal));
    return text.data();
}

} // namespace barrier::platform
