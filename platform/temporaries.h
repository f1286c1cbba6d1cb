// Files and folders that are needed only for a while.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace barrier::platform {

/// A new, private folder among the temporary files, whose name starts so. Throws SystemError.
std::filesystem::path make_temporary_folder(const std::string& prefix);

/// A name that opens as these bytes until the next call, and costs no disk. Throws SystemError.
/// Only for the fuzzers, and not on Windows.
std::filesystem::path file_in_memory(std::span<const std::uint8_t> bytes);

/// Whatever file has this path is removed with this object, or when the process is asked to stop.
class TemporaryPath {
public:
    explicit TemporaryPath(std::filesystem::path path);
    TemporaryPath(const TemporaryPath&) = delete;
    TemporaryPath& operator=(const TemporaryPath&) = delete;
    ~TemporaryPath();

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

/// For a program's main(): a signal that asks it to stop then removes each TemporaryPath, and a
/// limit on file sizes fails the write instead of ending the process.
void remove_temporaries_on_signals();

} // namespace barrier::platform
