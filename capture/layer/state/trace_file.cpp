#include "capture/layer/state/trace_file.h"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include "capture/layer/state/variables.h"
#include "format/error.h"
#include "format/file/chunk_file.h"
#include "format/reflect.h"

namespace barrier::layer {
namespace {

std::string variable_or(const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
}

/// The list of a run's traces, locked against the run's other processes. It may not exist.
class Journal {
public:
    explicit Journal(const std::string& path)
        : file_(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)) {
        flock(file_, LOCK_EX);
    }
    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal() {
        flock(file_, LOCK_UN);
        close(file_);
    }

    [[nodiscard]] bool exists_and_is_empty() const { return lseek(file_, 0, SEEK_END) == 0; }

    void add(char mark, const std::string& trace) const {
        dprintf(file_, "%c%d %s%c", mark, getpid(), trace.c_str(), '\0');
    }

private:
    int file_;
};

/// Creates the first of t.fbs, t-2.fbs, t-3.fbs... that doesn't exist.
std::string claim_free_name(const std::filesystem::path& wanted) {
    for (int number = 1;; ++number) {
        std::filesystem::path path = wanted;
        if (number > 1) {
            path.replace_filename(fmt::format("{}-{}{}", wanted.stem().string(), number,
                                              wanted.extension().string()));
        }
        const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file >= 0) {
            close(file);
            return path;
        }
        if (errno != EEXIST) {
            throw BadInput(fmt::format("{}: {}", path.string(), std::strerror(errno)));
        }
    }
}

/// Under `ulimit -f`, a write past the limit raises a signal that would kill the program.
class SizeSignalGuard {
public:
    explicit SizeSignalGuard(bool needed) : needed_(needed) {
        if (needed_) {
            sigemptyset(&blocked_);
            sigaddset(&blocked_, SIGXFSZ);
            pthread_sigmask(SIG_BLOCK, &blocked_, &before_);
        }
    }
    SizeSignalGuard(const SizeSignalGuard&) = delete;
    SizeSignalGuard& operator=(const SizeSignalGuard&) = delete;
    ~SizeSignalGuard() {
        if (needed_) {
            const timespec no_wait{};
            sigtimedwait(&blocked_, nullptr, &no_wait);
            pthread_sigmask(SIG_SETMASK, &before_, nullptr);
        }
    }

private:
    bool needed_;
    sigset_t blocked_;
    sigset_t before_;
};

} // namespace

Settings Settings::from_environment() {
    const std::string file = variable_or(file_variable, "capture.fbs");
    // The program may change its directory before it submits anything.
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(file, error);
    return {
        .file = error ? file : absolute.string(),
        .journal = variable_or(journal_variable, ""),
        .frames = std::strtoull(variable_or(frames_variable, "0").c_str(), nullptr, 10),
        .contents = variable_or(contents_variable, "1") != "0",
        .hide = variable_or(hide_variable, "1") != "0",
        .hash_frames = variable_or(hash_frames_variable, "0") != "0",
    };
}

TraceFile::TraceFile(Settings settings, FrameRule rule)
    : settings_(std::move(settings)), frames_(rule) {
    rlimit limit{};
    size_is_limited_ = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

TraceFile::~TraceFile() {
    const SizeSignalGuard guard(size_is_limited_);
    file_.reset();
    if (!path_.empty()) {
        Journal(settings_.journal).add(journal_closed, path_);
    }
}

void TraceFile::write(const Record& record) {
    remember(record);
    if (has_ended_) {
        return;
    }
    if (settings_.frames != 0 && frames_.frame_of(record) > settings_.frames) {
        store(End{});
    } else {
        frames_.take(record);
        store(record);
    }
}

void TraceFile::store(const Record& record) {
    const SizeSignalGuard guard(size_is_limited_);
    has_ended_ = std::holds_alternative<End>(record);
    if (!file_ &&
        (std::holds_alternative<Submission>(record) || std::holds_alternative<Blob>(record) ||
         std::holds_alternative<CommandList>(record))) {
        open();
    }
    if (file_) {
        file_->write(record);
    } else {
        early_records_.push_back(record);
    }
}

void TraceFile::flush() {
    const SizeSignalGuard guard(size_is_limited_);
    if (file_) {
        file_->flush();
    }
}

void TraceFile::open() {
    {
        const Journal journal(settings_.journal);
        path_ = journal.exists_and_is_empty() ? settings_.file : claim_free_name(settings_.file);
        journal.add(journal_opened, path_);
        file_ = create_chunk_file(path_);
    }
    for (const Record& record : std::exchange(early_records_, {})) {
        file_->write(record);
    }
}

void TraceFile::remember(const Record& record) {
    if (const auto* retire = std::get_if<Retire>(&record)) {
        std::vector<ObjectId> known = retire->objects;
        std::erase_if(known, [&](ObjectId id) { return !objects_.is_nameable(id); });
        const Retire dead{objects_.retire(known)};
        use_finder_.take(dead);
        objects_.erase(dead.objects);
    } else if (!std::holds_alternative<Blob>(record) &&
               !std::holds_alternative<CommandList>(record) &&
               defined_id(record) != ObjectId::None) {
        objects_.add(record, references(record));
    }
}

} // namespace barrier::layer
