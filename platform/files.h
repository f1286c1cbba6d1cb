// What the standard library can't do with files.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace barrier::platform {

/// As bytes, and closed to the programs that this one starts. A failure gives null and sets errno.
std::FILE* open_to_read(const std::filesystem::path& file);
std::FILE* open_to_write(const std::filesystem::path& file);

/// To write and read. It has no name, and goes away however the process ends.
std::FILE* open_nameless_file();
/// Also beyond 2 GiB.
[[nodiscard]] bool seek(std::FILE* file, std::uint64_t offset);

/// In one step, also where the old file is being read.
[[nodiscard]] std::error_code replace_file(const std::filesystem::path& from,
                                           const std::filesystem::path& to);

/// Makes an empty file. Of several processes that try one name, all but one get `file_exists`.
[[nodiscard]] std::error_code create_new_file(const std::filesystem::path& file);

/// Returns once the file's bytes would survive a power cut.
[[nodiscard]] std::error_code sync_to_disk(const std::filesystem::path& file);

/// Tells other processes that a file is still being written, until this or its process ends.
class FileInUse {
public:
    explicit FileInUse(const std::filesystem::path& file);
    FileInUse(const FileInUse&) = delete;
    FileInUse& operator=(const FileInUse&) = delete;
    ~FileInUse();

private:
    std::intptr_t handle_;
};

bool is_in_use(const std::filesystem::path& file);

/// Whether this process has a limit on the size of files, as under `ulimit -f`.
bool file_size_is_limited();

/// While it lives, a write of this thread past that limit fails instead of ending the process. It
/// changes no signal handler, so it suits a guest in another's program.
class SizeLimitGuard {
public:
    /// Pass what file_size_is_limited() said: without a limit, a guard costs no call.
    explicit SizeLimitGuard(bool is_limited) : is_limited_(is_limited) {
        if (is_limited_) {
            begin();
        }
    }
    SizeLimitGuard(const SizeLimitGuard&) = delete;
    SizeLimitGuard& operator=(const SizeLimitGuard&) = delete;
    ~SizeLimitGuard() {
        if (is_limited_) {
            end();
        }
    }

private:
    void begin();
    void end() const;

    bool is_limited_;
    bool was_guarded_ = false;
};

} // namespace barrier::platform
