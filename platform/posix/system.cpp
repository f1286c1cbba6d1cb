#include "platform/system.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

namespace barrier::platform {

ProcessId own_process() { return ProcessId{getpid()}; }

std::vector<std::string> start_as_utf8(int argc, char** argv) { return {argv, argv + argc}; }

std::filesystem::path own_path() {
    std::error_code unknown;
    return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

std::optional<std::string> variable(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::string variable_or(const char* name, const std::string& otherwise) {
    const std::string value = variable(name).value_or("");
    return value.empty() ? otherwise : value;
}

void set_variable(const char* name, const std::optional<std::string>& value) {
    if (value) {
        setenv(name, value->c_str(), 1);
    } else {
        unsetenv(name);
    }
}

std::size_t usable_cores() {
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    return std::max(CPU_COUNT(&cores), 1);
}

void keep_freed_memory() {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

bool is_terminal(Stream stream) {
    return isatty(stream == Stream::Output ? STDOUT_FILENO : STDERR_FILENO) != 0 &&
           variable("TERM") != "dumb";
}

std::filesystem::path cache_folder() {
    const std::string home = variable_or("HOME", "");
    const std::filesystem::path all =
        variable_or("XDG_CACHE_HOME", home.empty() ? "" : home + "/.cache");
    return all.empty() ? all : all / "barrier-tool";
}

OutputToErrors::OutputToErrors() : output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

OutputToErrors::~OutputToErrors() {
    dup2(output_, STDOUT_FILENO);
    close(output_);
}

void zero_lazily(std::span<std::uint8_t> bytes) {
    std::uint8_t* const start = bytes.data();
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t head =
        std::min(bytes.size(), -reinterpret_cast<std::uintptr_t>(start) % page);
    std::size_t pages = (bytes.size() - head) / page * page;
    // The first call succeeds only on private anonymous memory, which the second then zeroes.
    if (pages == 0 || madvise(start + head, pages, MADV_FREE) != 0 ||
        madvise(start + head, pages, MADV_DONTNEED) != 0) {
        pages = 0;
    }
    std::memset(start, 0, head);
    std::memset(start + head + pages, 0, bytes.size() - head - pages);
}

} // namespace barrier::platform
