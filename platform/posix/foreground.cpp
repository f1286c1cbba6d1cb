// Without libuv, which would change the program: it resets the signals that nohup has ignored, and
// can't tell the terminal's Ctrl-C, which the program has got already, from another's.
#include "platform/foreground.h"

#include <chrono>
#include <csignal>
#include <optional>
#include <utility>

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/error.h"
#include "platform/posix/arguments.h"
#include "platform/posix/hot_key.h"
#include "platform/system.h"

namespace barrier::platform {
namespace {

bool asks_to_stop(int signal) { return signal == SIGINT || signal == SIGTERM || signal == SIGHUP; }

pid_t start_with_mask(const std::vector<std::string>& command, const sigset_t& mask) {
    const std::vector<char*> words = argument_vector(command);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], nullptr, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        throw SystemError(command[0] + ": can't start it", error);
    }
    return child;
}

class Watcher {
public:
    explicit Watcher(const ForegroundWatch& watch) : watch_(watch) {
        if (watch.on_trigger) {
            key_.emplace();
        }
    }

    int next_signal(const sigset_t& handled, siginfo_t& info) const {
        constexpr timespec tick{0, 20'000'000};
        return key_ || watch_.is_done ? sigtimedwait(&handled, &info, &tick)
                                      : sigwaitinfo(&handled, &info);
    }

    void take(int signal, pid_t child) {
        using namespace std::chrono_literals;
        if (key_ && (signal == SIGUSR1 || key_->was_pressed())) {
            key_.reset();
            watch_.on_trigger();
        }
        const auto now = std::chrono::steady_clock::now();
        if (!done_since_ && watch_.is_done && watch_.is_done()) {
            done_since_ = now;
        }
        if (done_since_ && now - *done_since_ > (has_asked_ ? 4s : 1s)) {
            kill(child, std::exchange(has_asked_, true) ? SIGKILL : SIGTERM);
        }
    }

private:
    const ForegroundWatch& watch_;
    std::optional<HotKey> key_;
    std::optional<std::chrono::steady_clock::time_point> done_since_;
    bool has_asked_ = false;
};

} // namespace

ForegroundEnding run_in_foreground(const std::vector<std::string>& command,
                                   const ForegroundWatch& watch) {
    sigset_t handled;
    sigset_t original;
    sigemptyset(&handled);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD}) {
        sigaddset(&handled, signal);
    }
    if (watch.on_trigger) {
        sigaddset(&handled, SIGUSR1);
    }
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &handled, &original);

    Watcher watcher(watch);
    const pid_t child = start_with_mask(command, original);
    int status = 0;
    bool was_asked = false;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        const int signal = watcher.next_signal(handled, info);
        watcher.take(signal, child);
        if (signal > 0 && signal != SIGCHLD && signal != SIGUSR1) {
            was_asked |= asks_to_stop(signal);
            // The terminal sends its signals to the program as well.
            if (info.si_code != SI_KERNEL) {
                kill(child, signal);
            }
        }
    }
    if (watch.is_done && watch.is_done()) {
        return {.was_stopped = true};
    }
    if (WIFSIGNALED(status)) {
        return {.signal = WTERMSIG(status), .was_stopped = asks_to_stop(WTERMSIG(status))};
    }
    return {.status = WEXITSTATUS(status), .was_stopped = was_asked};
}

std::string trigger_advice() {
    return "at F12, or at `kill -USR1 " + std::to_string(getpid()) + '`';
}

void interpose(const std::filesystem::path& library) {
    const auto prepend = [](const char* name, const std::string& value) {
        const std::string old = variable_or(name, "");
        set_variable(name, old.empty() ? value : value + ':' + old);
    };
    // LD_PRELOAD is split at spaces too, and LD_LIBRARY_PATH is not.
    prepend("LD_LIBRARY_PATH", library.parent_path());
    prepend("LD_PRELOAD", library.filename());
}

void die_of(int signal) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    raise(signal);
    _exit(128 + signal);
}

} // namespace barrier::platform
