#include "replay/run/scratch_folder.h"

#include <cerrno>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/error.h"

namespace barrier::replay {

ScratchFolder::ScratchFolder() {
    std::string name = absolute(std::filesystem::temp_directory_path()) / "barrier-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw Unavailable(name + ": " + std::strerror(errno));
    }
    path_ = name;
    start_sweeper();
}

/// A signal handler can't walk a folder, so another process waits for the end of a pipe that only
/// this one and its forks hold. If it can't be started, a kill leaves the folder behind.
void ScratchFolder::start_sweeper() {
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
    std::string words[] = {"/bin/sh", "-c", R"(read -r _; rm -rf -- "$0")", path_};
    char* const command[] = {words[0].data(), words[1].data(), words[2].data(), words[3].data(),
                             nullptr};
    if (posix_spawn(&sweeper_, command[0], &actions, &attributes, command, environ) != 0) {
        sweeper_ = 0;
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    lifeline_ = ends[1];
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
    if (sweeper_ != 0 && waitpid(sweeper_, nullptr, WNOHANG) == 0) {
        kill(sweeper_, SIGKILL);
        waitpid(sweeper_, nullptr, 0);
    }
    close(lifeline_);
}

} // namespace barrier::replay
