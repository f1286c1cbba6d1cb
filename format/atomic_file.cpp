#include "format/atomic_file.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include <fmt/core.h>

#include "format/error.h"

namespace barrier {
namespace {

[[noreturn]] void fail(const std::filesystem::path& target, std::string_view cause) {
    throw BadInput(fmt::format("{}: can't write: {}", target.string(), cause));
}

} // namespace

AtomicFile::AtomicFile(std::filesystem::path target) : target_(std::move(target)) {
    std::error_code error;
    // Renaming would replace a link or a device itself.
    if (std::filesystem::is_symlink(target_, error) && std::filesystem::exists(target_, error)) {
        target_ = std::filesystem::weakly_canonical(target_, error);
    }
    if (std::filesystem::exists(target_, error) &&
        !std::filesystem::is_regular_file(target_, error)) {
        fail(target_, "it is not a regular file");
    }
    temporary_ = target_.parent_path() / fmt::format(".barrier-{:08x}.tmp", std::random_device()());
    if (!std::ofstream(temporary_)) {
        fail(target_, std::strerror(errno));
    }
}

AtomicFile::~AtomicFile() {
    std::error_code ignored;
    std::filesystem::remove(temporary_, ignored);
}

void AtomicFile::commit() {
    std::error_code error;
    std::filesystem::rename(temporary_, target_, error);
    if (error) {
        fail(target_, error.message());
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

} // namespace barrier
