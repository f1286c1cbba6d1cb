#include "platform/files.h"

#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

namespace barrier::platform {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

sigset_t size_signal() {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGXFSZ);
    return only;
}

} // namespace

std::FILE* open_to_read(const std::filesystem::path& file) {
    return std::fopen(file.c_str(), "rbe");
}

std::FILE* open_to_write(const std::filesystem::path& file) {
    return std::fopen(file.c_str(), "wbe");
}

std::FILE* open_nameless_file() { return std::tmpfile(); }

bool seek(std::FILE* file, std::uint64_t offset) {
    return fseeko(file, static_cast<off_t>(offset), SEEK_SET) == 0;
}

std::error_code replace_file(const std::filesystem::path& from, const std::filesystem::path& to) {
    return std::rename(from.c_str(), to.c_str()) == 0 ? std::error_code() : last_error();
}

std::error_code create_new_file(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        return last_error();
    }
    close(descriptor);
    return {};
}

std::error_code sync_to_disk(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return last_error();
    }
    // Some file systems have no way to do it.
    const bool written = fsync(descriptor) == 0 || errno == EINVAL;
    return close(descriptor) == 0 && written ? std::error_code() : last_error();
}

FileInUse::FileInUse(const std::filesystem::path& file)
    : handle_(open(file.c_str(), O_RDWR | O_CLOEXEC)) {
    flock(static_cast<int>(handle_), LOCK_EX);
}

FileInUse::~FileInUse() {
    // Closing alone would leave the lock to a child that was forked meanwhile.
    flock(static_cast<int>(handle_), LOCK_UN);
    close(static_cast<int>(handle_));
}

bool is_in_use(const std::filesystem::path& file) {
    const int handle = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    const bool is_locked = flock(handle, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(handle);
    return is_locked;
}

bool file_size_is_limited() {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void SizeLimitGuard::begin() {
    const sigset_t blocked = size_signal();
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    was_guarded_ = sigismember(&before, SIGXFSZ) == 1;
}

void SizeLimitGuard::end() const {
    const sigset_t blocked = size_signal();
    const timespec no_wait{};
    sigtimedwait(&blocked, nullptr, &no_wait);
    if (!was_guarded_) {
        pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
    }
}

} // namespace barrier::platform
