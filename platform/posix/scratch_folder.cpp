#include "platform/scratch_folder.h"

#include <csignal>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/posix/arguments.h"
#include "platform/temporaries.h"

namespace barrier::platform {

/// A signal handler can't walk a folder, so another process waits for the end of a pipe that only
/// this one and its descendants hold. If it can't be started, a kill leaves the folder behind.
class ScratchFolder::Sweeper {
public:
    explicit Sweeper(const std::filesystem::path& folder) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            return;
        }
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
        const std::vector<std::string> command = {"/bin/sh", "-c", R"(read -r _; rm -rf -- "$0")",
                                                  folder};
        const std::vector<char*> words = argument_vector(command);
        if (posix_spawn(&process_, words[0], &actions, &attributes, words.data(), environ) != 0) {
            process_ = 0;
        }
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&actions);
        // Children inherit this copy, since they may be writing into the folder.
        constexpr int above_those_of_scripts = 10;
        lifeline_ = fcntl(ends[1], F_DUPFD, above_those_of_scripts);
        close(ends[0]);
        if (lifeline_ >= 0) {
            close(ends[1]);
        } else {
            lifeline_ = ends[1];
        }
    }
    Sweeper(const Sweeper&) = delete;
    Sweeper& operator=(const Sweeper&) = delete;

    ~Sweeper() {
        if (process_ != 0 && waitpid(process_, nullptr, WNOHANG) == 0) {
            kill(process_, SIGKILL);
            waitpid(process_, nullptr, 0);
        }
        close(lifeline_);
    }

private:
    pid_t process_ = 0;
    int lifeline_ = -1;
};

ScratchFolder::ScratchFolder()
    : path_(make_temporary_folder("barrier-")), sweeper_(std::make_unique<Sweeper>(path_)) {}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace barrier::platform
