#include "format/file/atomic_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include <fmt/core.h>

#include "format/error.h"
#include "platform/files.h"
#include "platform/paths.h"

namespace barrier {
namespace {

[[noreturn]] void fail(const std::filesystem::path& target, std::string_view cause) {
    throw BadInput(fmt::format("{}: can't write: {}", platform::to_utf8(target), cause));
}

/// Renaming would replace a link or a device itself.
std::filesystem::path replaceable_file(std::filesystem::path target) {
    std::error_code error;
    if (std::filesystem::is_symlink(target, error) && std::filesystem::exists(target, error)) {
        target = std::filesystem::weakly_canonical(target, error);
    }
    if (std::filesystem::exists(target, error) &&
        !std::filesystem::is_regular_file(target, error)) {
        fail(target, "it is not a regular file");
    }
    return target;
}

} // namespace

AtomicFile::AtomicFile(std::filesystem::path target)
    : target_(replaceable_file(std::move(target))),
      temporary_(target_.parent_path() /
                 fmt::format(".barrier-{:08x}.tmp", std::random_device()())) {
    if (!std::ofstream(temporary())) {
        fail(target_, std::strerror(errno));
    }
}

void AtomicFile::commit() {
    std::error_code error;
    if (const auto old = std::filesystem::status(target_, error); std::filesystem::exists(old)) {
        // After a power cut, a file that was renamed before its bytes reached the disk may be
        // empty.
        if (const std::error_code unsynced = platform::sync_to_disk(temporary())) {
            fail(target_, unsynced.message());
        }
        std::filesystem::permissions(temporary(), old.permissions(), error);
    }
    if (const std::error_code refused = platform::replace_file(temporary(), target_)) {
        fail(target_, refused.message());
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

void copy_file_atomically(const std::filesystem::path& source,
                          const std::filesystem::path& target) {
    AtomicFile file(target);
    // mingw-w64's copy_file takes any file that it would overwrite for the source itself.
    remove(file.temporary());
    copy_file(source, file.temporary());
    file.commit();
}

} // namespace barrier
