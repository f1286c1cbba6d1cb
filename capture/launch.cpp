#include "capture/launch.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/layer/state/variables.h"
#include "format/error.h"
#include "format/file/atomic_file.h"
#include "format/file/chunk_file.h"
#include "format/frames.h"

namespace barrier {
namespace {

namespace fs = std::filesystem;

fs::path manifest_folder() {
    const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    fs::path folder = prefix / "share/vulkan/explicit_layer.d";
    for (const fs::path& part :
         {folder / "VkLayer_barrier_capture.json", prefix / "lib/libVkLayer_barrier_capture.so"}) {
        if (!fs::exists(part)) {
            throw Unavailable(fmt::format("the capture layer is missing: {}", part.string()));
        }
    }
    return folder;
}

void prepend_to_variable(const char* name, std::string value) {
    if (const char* old = std::getenv(name); old != nullptr && *old != '\0') {
        value = fmt::format("{}:{}", value, old);
    }
    setenv(name, value.c_str(), 1);
}

void set_up_environment(const LaunchOptions& options, const fs::path& journal) {
    // The loader ignores the additional path when the other one is set.
    prepend_to_variable(std::getenv("VK_LAYER_PATH") != nullptr ? "VK_LAYER_PATH"
                                                                : "VK_ADD_LAYER_PATH",
                        manifest_folder());
    prepend_to_variable("VK_INSTANCE_LAYERS", layer::layer_name);
    setenv(layer::file_variable, fs::absolute(options.trace).c_str(), 1);
    setenv(layer::journal_variable, journal.c_str(), 1);
    setenv(layer::frames_variable, std::to_string(options.frames).c_str(), 1);
    setenv(layer::contents_variable, options.contents ? "1" : "0", 1);
    setenv(layer::hide_variable, options.hide ? "1" : "0", 1);
    setenv(layer::hash_frames_variable, options.hash_frames ? "1" : "0", 1);
}

bool asks_to_stop(int signal) { return signal == SIGINT || signal == SIGTERM || signal == SIGHUP; }

struct Ending {
    int status = 0;
    bool was_asked_to_stop = false;
};

/// The signals stay blocked afterwards, so that a second Ctrl-C doesn't interrupt the tidying up.
Ending run_program(std::vector<std::string> command) {
    sigset_t handled;
    sigset_t original;
    sigemptyset(&handled);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD}) {
        sigaddset(&handled, signal);
    }
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &handled, &original);

    std::vector<char*> words(command.size() + 1);
    std::transform(command.begin(), command.end(), words.begin(),
                   [](std::string& word) { return word.data(); });
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &original);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], nullptr, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        throw BadInput(fmt::format("{}: can't start it: {}", command[0], std::strerror(error)));
    }
    Ending ending;
    while (waitpid(child, &ending.status, WNOHANG) == 0) {
        siginfo_t info;
        if (const int signal = sigwaitinfo(&handled, &info); signal > 0 && signal != SIGCHLD) {
            ending.was_asked_to_stop |= asks_to_stop(signal);
            // The terminal sends its signals to the program as well.
            if (info.si_code != SI_KERNEL) {
                kill(child, signal);
            }
        }
    }
    return ending;
}

struct JournalEntry {
    fs::path trace;
    pid_t writer;
    bool closed;
};

std::vector<JournalEntry> read_journal(const fs::path& path) {
    std::vector<JournalEntry> entries;
    std::ifstream file(path);
    char mark = 0;
    pid_t writer = 0;
    for (std::string trace; file >> mark >> writer && std::getline(file.ignore(), trace, '\0');) {
        if (mark == layer::journal_opened) {
            entries.push_back({trace, writer, false});
        }
        for (JournalEntry& entry : entries) {
            entry.closed |= mark == layer::journal_closed && entry.trace == trace;
        }
    }
    return entries;
}

/// How many records the first frames take, if the trace never presents and has more frames than
/// that. The layer can't tell that a program which enables swapchains will never present.
std::optional<std::uint64_t> records_of_frames(const fs::path& trace, std::uint64_t frames) {
    const auto source = open_chunk_file(trace);
    FrameCounters counters;
    std::uint64_t kept = 0;
    bool has_more = false;
    while (const std::optional<Record> record = source->next()) {
        counters.take(*record);
        if (counters.rule() == FrameRule::Presents) {
            return std::nullopt;
        }
        if (counters.under(FrameRule::HostWaits).frame() <= frames) {
            ++kept;
        } else {
            has_more = has_more || !std::holds_alternative<End>(*record);
        }
    }
    return has_more ? std::optional(kept) : std::nullopt;
}

/// Makes a whole trace of the first records.
void end_after(const fs::path& trace, std::uint64_t records) {
    AtomicFile whole(trace);
    {
        const auto source = open_chunk_file(trace);
        const auto sink = create_chunk_file(whole.temporary());
        std::uint64_t copied = 0;
        for (std::optional<Record> record; copied < records && (record = source->next());
             ++copied) {
            if (std::holds_alternative<End>(*record)) {
                return;
            }
            sink->write(*record);
        }
        if (copied == 0) {
            return;
        }
        sink->write(End{});
    }
    whole.commit();
}

void tidy_up(const JournalEntry& entry, std::uint64_t frames, bool ended_orderly) {
    if (!entry.closed && kill(entry.writer, 0) == 0) {
        return;
    }
    try {
        if (const auto records =
                frames > 0 ? records_of_frames(entry.trace, frames) : std::nullopt) {
            end_after(entry.trace, *records);
        } else if (ended_orderly && !entry.closed) {
            // A program that is told to stop, or calls _exit, runs none of the layer's code on its
            // way out. Nothing that it submitted is missing.
            end_after(entry.trace, UINT64_MAX);
        }
    } catch (const BadInput&) {
        // The trace stays as the program left it.
    }
}

} // namespace

LaunchResult launch_under_capture(const LaunchOptions& options) {
    // Beside the trace, which also shows that the trace can be written before the program starts.
    const AtomicFile journal(options.trace);
    set_up_environment(options, fs::absolute(journal.temporary()));
    const Ending ending = run_program(options.command);

    LaunchResult result;
    if (WIFSIGNALED(ending.status)) {
        result.signal = WTERMSIG(ending.status);
    } else {
        result.exit_status = WEXITSTATUS(ending.status);
    }
    const bool orderly = result.signal != 0 ? asks_to_stop(result.signal)
                                            : result.exit_status == 0 || ending.was_asked_to_stop;
    for (const JournalEntry& entry : read_journal(journal.temporary())) {
        result.traces.push_back(entry.trace);
        tidy_up(entry, options.frames, orderly);
    }
    return result;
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

} // namespace barrier
