#include "platform/files.h"

#include <algorithm>
#include <cerrno>
#include <random>
#include <vector>

#include <fcntl.h>
#include <io.h>

#include "platform/windows/api.h"

namespace barrier::platform {
namespace {

std::FILE* as_stream(Handle file, const char* mode) {
    if (!file) {
        const std::error_condition cause = last_error().default_error_condition();
        errno = cause.category() == std::generic_category() ? cause.value() : EIO;
        return nullptr;
    }
    const int descriptor =
        _open_osfhandle(reinterpret_cast<std::intptr_t>(file.release()), _O_BINARY | _O_NOINHERIT);
    return descriptor < 0 ? nullptr : _fdopen(descriptor, mode);
}

/// Locks keep out readers and writers here, so the locked byte lies beyond the end of any file.
bool lock(HANDLE file, DWORD flags) {
    OVERLAPPED place{};
    place.OffsetHigh = 0x7fffffff;
    return LockFileEx(file, flags, 0, 1, 0, &place) != 0;
}

/// Since Windows 10, and on NTFS, a file that is open can be replaced so.
bool replace_open_file(const std::filesystem::path& from, const std::wstring& to) {
    constexpr auto file_rename_info_ex = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
    constexpr DWORD replacing_as_posix_does = 3;
    std::vector<FILE_RENAME_INFO> info(2 + sizeof(wchar_t) * to.size() / sizeof(FILE_RENAME_INFO));
    *reinterpret_cast<DWORD*>(info.data()) = replacing_as_posix_does;
    info[0].FileNameLength = static_cast<DWORD>(sizeof(wchar_t) * to.size());
    std::ranges::copy(to, &info[0].FileName[0]);
    const Handle file = open_shared(from.c_str(), DELETE, OPEN_EXISTING);
    return file && SetFileInformationByHandle(file.get(), file_rename_info_ex, info.data(),
                                              static_cast<DWORD>(info.size() * sizeof info[0]));
}

} // namespace

std::FILE* open_to_read(const std::filesystem::path& file) {
    return as_stream(open_shared(file.c_str(), GENERIC_READ, OPEN_EXISTING), "rb");
}

std::FILE* open_to_write(const std::filesystem::path& file) {
    return as_stream(open_shared(file.c_str(), GENERIC_WRITE, CREATE_ALWAYS), "wb");
}

// The C library's tmpfile writes into the root of the drive.
std::FILE* open_nameless_file() {
    const std::filesystem::path file = std::filesystem::temp_directory_path() /
                                       ("barrier-" + std::to_string(std::random_device()()));
    return as_stream(open_shared(file.c_str(), GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                                 FILE_FLAG_DELETE_ON_CLOSE),
                     "w+b");
}

bool seek(std::FILE* file, std::uint64_t offset) {
    return _fseeki64(file, static_cast<std::int64_t>(offset), SEEK_SET) == 0;
}

std::error_code replace_file(const std::filesystem::path& from, const std::filesystem::path& to) {
    // A virus scanner holds a new file for a moment.
    for (DWORD pause = 1;; pause *= 2) {
        if (MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) {
            return {};
        }
        const std::error_code error = last_error();
        if (replace_open_file(from, absolute(to).native())) {
            return {};
        }
        if (pause > 500 ||
            (error.value() != ERROR_ACCESS_DENIED && error.value() != ERROR_SHARING_VIOLATION)) {
            return error;
        }
        Sleep(pause);
    }
}

std::error_code create_new_file(const std::filesystem::path& file) {
    return open_shared(file.c_str(), GENERIC_WRITE, CREATE_NEW) ? std::error_code() : last_error();
}

std::error_code sync_to_disk(const std::filesystem::path& file) {
    const Handle opened = open_shared(file.c_str(), GENERIC_WRITE, OPEN_EXISTING);
    return opened && FlushFileBuffers(opened.get()) != 0 ? std::error_code() : last_error();
}

FileInUse::FileInUse(const std::filesystem::path& file)
    : handle_(reinterpret_cast<std::intptr_t>(
          open_shared(file.c_str(), GENERIC_WRITE, OPEN_EXISTING).release())) {
    lock(reinterpret_cast<HANDLE>(handle_), LOCKFILE_EXCLUSIVE_LOCK);
}

FileInUse::~FileInUse() { own(reinterpret_cast<HANDLE>(handle_)); }

bool is_in_use(const std::filesystem::path& file) {
    const Handle opened = open_shared(file.c_str(), GENERIC_READ, OPEN_EXISTING);
    return opened && !lock(opened.get(), LOCKFILE_FAIL_IMMEDIATELY);
}

// Windows has no such limit.
bool file_size_is_limited() { return false; }
void SizeLimitGuard::begin() {}
void SizeLimitGuard::end() const {}

} // namespace barrier::platform
