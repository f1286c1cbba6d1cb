#include "format/file/atomic_file.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <random>

#include <fcntl.h>
#include <unistd.h>

#include <fmt/core.h>

#include "format/error.h"

namespace barrier {
namespace {

[[noreturn]] void fail(const std::filesystem::path& target, std::string_view cause) {
    throw BadInput(fmt::format("{}: can't write: {}", target.string(), cause));
}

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

void on_signal(int signal) {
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

/// After a power cut, a file that was renamed before its bytes reached the disk may be empty.
bool reaches_disk(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    const bool written = fsync(descriptor) == 0 || errno == EINVAL;
    return close(descriptor) == 0 && written;
}

} // namespace

AtomicFile::AtomicFile(std::filesystem::path target) : target_(std::move(target)) {
    std::error_code error;
    // Renaming would replace a link or a device itself.
    if (std::filesystem::is_symlink(target_, error) && std::filesystem::exists(target_, error)) {
        target_ = std::filesystem::weakly_canonical(target_, error);
    }
    if (std::filesystem::exists(target_, error) &&
        !std::filesystem::is_regular_file(target_, error)) {
        fail(target_, "it is not a regular file");
    }
    temporary_ = target_.parent_path() / fmt::format(".barrier-{:08x}.tmp", std::random_device()());
    if (Unfinished* slot = exchange_unfinished(nullptr, temporary_.c_str())) {
        slot->owner = getpid();
    }
    if (!std::ofstream(temporary_)) {
        exchange_unfinished(temporary_.c_str(), nullptr);
        fail(target_, std::strerror(errno));
    }
}

AtomicFile::~AtomicFile() {
    std::error_code ignored;
    std::filesystem::remove(temporary_, ignored);
    exchange_unfinished(temporary_.c_str(), nullptr);
}

void AtomicFile::commit() {
    std::error_code error;
    if (const auto old = std::filesystem::status(target_, error); std::filesystem::exists(old)) {
        if (!reaches_disk(temporary_)) {
            fail(target_, std::strerror(errno));
        }
        std::filesystem::permissions(temporary_, old.permissions(), error);
    }
    std::filesystem::rename(temporary_, target_, error);
    if (error) {
        fail(target_, error.message());
    }
}

void write_file_atomically(const std::filesystem::path& target, std::string_view bytes) {
    AtomicFile file(target);
    std::ofstream stream(file.temporary(), std::ios::binary);
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    stream.close();
    if (!stream) {
        fail(target, std::strerror(errno));
    }
    file.commit();
}

void remove_temporaries_on_signals() {
    for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXFSZ}) {
        // As under nohup, a signal that is ignored stays so.
        if (std::signal(signal, on_signal) == SIG_IGN) {
            std::signal(signal, SIG_IGN);
        }
    }
}

} // namespace barrier
