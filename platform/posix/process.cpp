#include "platform/process.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <uv.h>

#include "platform/error.h"
#include "platform/files.h"
#include "platform/posix/arguments.h"

namespace barrier::platform {
namespace {

/// libuv points into it until both of its handles are closed.
struct Child {
    std::size_t tag = 0;
    bool is_isolated = false;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    uv_process_t process{};
    uv_timer_t timer{};
    int open_handles = 2;
    bool is_running = false;
    bool is_wanted = false;
    bool is_overdue = false;
    Ending ending;

    void kill() const { uv_kill(is_isolated ? -process.pid : process.pid, SIGKILL); }

    void close() {
        const auto count = [](uv_handle_t* handle) {
            --static_cast<Child*>(handle->data)->open_handles;
        };
        uv_close(reinterpret_cast<uv_handle_t*>(&process), count);
        uv_close(reinterpret_cast<uv_handle_t*>(&timer), count);
    }
};

void on_child_exit(uv_process_t* process, std::int64_t status, int signal) {
    Child& child = *static_cast<Child*>(process->data);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - child.start;
    // One that ended by itself while nobody was waiting may look overdue.
    child.ending = {static_cast<int>(status), signal, child.is_overdue && signal == SIGKILL,
                    time.count()};
    child.is_running = false;
    if (child.is_isolated) {
        child.kill();
    }
    child.close();
}

void on_time_limit(uv_timer_t* timer) {
    Child& child = *static_cast<Child*>(timer->data);
    child.is_overdue = true;
    child.kill();
}

/// libuv aborts if a descriptor of its own gets the number of a standard stream. A stand-in can't
/// be written, just as the closed stream couldn't.
void fill_closed_streams() {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

/// libuv learns of endings by this signal, which our own parent may have left blocked.
void unblock_child_signal() {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGCHLD);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
}

/// Where one of a child's streams goes.
class Destination {
public:
    Destination(const std::filesystem::path& file, int otherwise) : descriptor_(otherwise) {
        if (!file.empty()) {
            file_.reset(open_to_write(file));
            if (!file_) {
                throw SystemError(file, errno);
            }
            descriptor_ = fileno(file_.get());
        }
    }

    [[nodiscard]] int descriptor() const { return descriptor_; }

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    int descriptor_;
};

} // namespace

struct ProcessPool::State {
    uv_loop_t loop{};
    std::list<Child> children;
};

ProcessPool::ProcessPool() : state_(std::make_unique<State>()) {
    fill_closed_streams();
    unblock_child_signal();
    if (const int error = uv_loop_init(&state_->loop); error != 0) {
        throw SystemError("can't start a process", -error);
    }
}

ProcessPool::~ProcessPool() {
    for (const Child& child : state_->children) {
        if (child.is_running) {
            child.kill();
        }
    }
    uv_run(&state_->loop, UV_RUN_DEFAULT);
    uv_loop_close(&state_->loop);
}

void ProcessPool::start(const Program& program, std::size_t tag) {
    const Destination output(program.output, STDERR_FILENO);
    const Destination errors(program.errors, output.descriptor());
    uv_stdio_container_t streams[] = {{UV_IGNORE, {}},
                                      {UV_INHERIT_FD, {.fd = output.descriptor()}},
                                      {UV_INHERIT_FD, {.fd = errors.descriptor()}}};
    std::vector<char*> words = argument_vector(program.command);
    const uv_process_options_t options{
        .exit_cb = on_child_exit,
        .file = words[0],
        .args = words.data(),
        .cwd = program.folder.empty() ? nullptr : program.folder.c_str(),
        .flags = program.is_isolated ? unsigned{UV_PROCESS_DETACHED} : 0U,
        .stdio_count = static_cast<int>(std::size(streams)),
        .stdio = streams};

    Child& child = state_->children.emplace_back();
    child.tag = tag;
    child.is_isolated = program.is_isolated;
    child.process.data = child.timer.data = &child;
    uv_timer_init(&state_->loop, &child.timer);
    if (const int error = uv_spawn(&state_->loop, &child.process, &options); error != 0) {
        child.close();
        throw SystemError(program.command[0] + ": can't start it", -error);
    }
    child.is_running = child.is_wanted = true;
    if (program.time_limit) {
        uv_update_time(&state_->loop);
        uv_timer_start(&child.timer, on_time_limit, program.time_limit->count(), 0);
    }
}

std::size_t ProcessPool::size() const {
    return std::count_if(state_->children.begin(), state_->children.end(),
                         [](const Child& child) { return child.is_wanted; });
}

std::pair<std::size_t, Ending> ProcessPool::wait_for_one() {
    std::list<Child>& children = state_->children;
    for (;; uv_run(&state_->loop, UV_RUN_ONCE)) {
        const auto ended = std::find_if(children.begin(), children.end(), [](const Child& child) {
            return child.is_wanted && child.open_handles == 0;
        });
        if (ended != children.end()) {
            const std::pair result(ended->tag, ended->ending);
            children.erase(ended);
            return result;
        }
    }
}

Ending run_to_end(const Program& program) {
    ProcessPool pool;
    pool.start(program, 0);
    return pool.wait_for_one().second;
}

void end_with_parent(ProcessId parent) {
    // However it was started, the group that it kills is its own.
    setpgid(0, 0);
    std::signal(SIGHUP, [](int) { kill(0, SIGKILL); });
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    if (ProcessId{getppid()} != parent) {
        std::raise(SIGHUP);
    }
}

std::string signal_description(int signal) { return strsignal(signal); }

} // namespace barrier::platform
