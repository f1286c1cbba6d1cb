#include "platform/temporaries.h"

#include <mutex>
#include <random>
#include <set>

#include "platform/error.h"
#include "platform/paths.h"
#include "platform/scratch_folder.h"
#include "platform/windows/api.h"

namespace barrier::platform {
namespace {

struct Unfinished {
    std::mutex mutex;
    std::set<const std::filesystem::path*> paths;
};

/// Never destroyed, as Ctrl-C may come while the process exits.
Unfinished& unfinished() {
    static auto* const all = new Unfinished;
    return *all;
}

void set_unfinished(const std::filesystem::path& path, bool is) {
    const std::scoped_lock lock(unfinished().mutex);
    if (is) {
        unfinished().paths.insert(&path);
    } else {
        unfinished().paths.erase(&path);
    }
}

/// Runs on a thread of its own. The next handler ends the process.
BOOL WINAPI remove_unfinished(DWORD /*event*/) {
    const std::scoped_lock lock(unfinished().mutex);
    for (const std::filesystem::path* path : unfinished().paths) {
        std::error_code ignored;
        remove_all(*path, ignored);
    }
    return FALSE;
}

} // namespace

std::filesystem::path make_temporary_folder(const std::string& prefix) {
    for (std::random_device dice;;) {
        std::filesystem::path folder =
            std::filesystem::temp_directory_path() / from_utf8(prefix + std::to_string(dice()));
        if (CreateDirectoryW(folder.c_str(), nullptr) != 0) {
            return folder;
        }
        if (const std::error_code error = last_error(); error != std::errc::file_exists) {
            throw SystemError(to_utf8(folder), error);
        }
    }
}

TemporaryPath::TemporaryPath(std::filesystem::path path) : path_(std::move(path)) {
    set_unfinished(path_, true);
}

TemporaryPath::~TemporaryPath() {
    DeleteFileW(path_.c_str());
    set_unfinished(path_, false);
}

void remove_temporaries_on_signals() { SetConsoleCtrlHandler(remove_unfinished, TRUE); }

/// Ctrl-C's handler can walk a folder itself.
class ScratchFolder::Sweeper {};

ScratchFolder::ScratchFolder() : path_(make_temporary_folder("barrier-")) {
    set_unfinished(path_, true);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
    set_unfinished(path_, false);
}

} // namespace barrier::platform
