#include "platform/temporaries.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include <sys/mman.h>
#include <unistd.h>

#include "platform/error.h"

namespace barrier::platform {
namespace {

/// What a signal handler can read without a lock. A forked child must leave its parent's alone.
struct Unfinished {
    std::atomic<const char*> path;
    std::atomic<pid_t> owner;
};
Unfinished unfinished[16];

Unfinished* exchange_unfinished(const char* from, const char* to) {
    for (Unfinished& slot : unfinished) {
        if (const char* expected = from; slot.path.compare_exchange_strong(expected, to)) {
            return &slot;
        }
    }
    return nullptr;
}

void remove_unfinished(int signal) {
    if (signal == SIGXFSZ) {
        return;
    }
    for (const Unfinished& slot : unfinished) {
        if (const char* path = slot.path; path != nullptr && slot.owner == getpid()) {
            unlink(path);
        }
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

std::filesystem::path make_temporary_folder(const std::string& prefix) {
    std::string name = absolute(std::filesystem::temp_directory_path()) / (prefix + "XXXXXX");
    if (mkdtemp(name.data()) == nullptr) {
        throw SystemError(name, errno);
    }
    return name;
}

std::filesystem::path file_in_memory(std::span<const std::uint8_t> bytes) {
    static const int file = memfd_create("bytes", MFD_CLOEXEC);
    if (ftruncate(file, 0) != 0 ||
        pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
        throw SystemError("can't write a file in memory", errno);
    }
    return "/proc/self/fd/" + std::to_string(file);
}

TemporaryPath::TemporaryPath(std::filesystem::path path) : path_(std::move(path)) {
    if (Unfinished* slot = exchange_unfinished(nullptr, path_.c_str())) {
        slot->owner = getpid();
    }
}

TemporaryPath::~TemporaryPath() {
    unlink(path_.c_str());
    exchange_unfinished(path_.c_str(), nullptr);
}

void remove_temporaries_on_signals() {
    for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXFSZ}) {
        // As under nohup, a signal that is ignored stays so.
        if (std::signal(signal, remove_unfinished) == SIG_IGN) {
            std::signal(signal, SIG_IGN);
        }
    }
}

} // namespace barrier::platform
