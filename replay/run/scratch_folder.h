#pragma once

#include <filesystem>

#include <sys/types.h>

namespace barrier::replay {

/// A new folder among the temporary files. It is removed with all that it holds, even if this
/// process is killed.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    void start_sweeper();

    std::filesystem::path path_;
    pid_t sweeper_ = 0;
    int lifeline_ = -1;
};

} // namespace barrier::replay
