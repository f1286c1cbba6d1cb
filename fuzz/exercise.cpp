#include "fuzz/exercise.h"

#include <sys/mman.h>
#include <unistd.h>

#include "format/error.h"
#include "sync/check.h"

namespace barrier::fuzz {

void exercise(const sync::OpenInput& open, std::size_t variant) {
    MemorySink optimized;
    try {
        TraceReader reader = open();
        sync::check(reader);
        sync::optimize(open, optimized, {.fix = variant % 3 == 1, .reorder = variant % 3 == 2});
    } catch (const BadInput&) {
        return;
    }
    TraceReader result(std::move(optimized.records));
    while (result.next() != nullptr) {
    }
}

std::filesystem::path as_file(std::span<const std::uint8_t> bytes) {
    static const int file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 ||
        pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
        throw std::runtime_error("can't write the input to a file");
    }
    return "/proc/self/fd/" + std::to_string(file);
}

} // namespace barrier::fuzz
