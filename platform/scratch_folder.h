#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace barrier::platform {

/// A new folder among the temporary files, removed with all that it holds. If this process is
/// killed, that happens once the programs that it started have ended too; on Windows, only at
/// Ctrl-C.
class ScratchFolder {
public:
    /// Throws SystemError.
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

private:
    class Sweeper;

    std::filesystem::path path_;
    std::unique_ptr<Sweeper> sweeper_;
};

} // namespace barrier::platform
