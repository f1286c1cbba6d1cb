// The input is a binary trace.
#include <cstring>

#include <xxhash.h>

#include "fuzz/exercise.h"
#include "platform/temporaries.h"

namespace {

/// Makes the checks of docs/trace-format.md hold, as someone who means harm would.
void seal(std::vector<std::uint8_t>& file) {
    std::uint32_t header[4];
    std::uint64_t number = 0;
    for (std::size_t at = 0; at + sizeof header <= file.size(); ++number) {
        std::memcpy(header, &file[at], sizeof header);
        const std::size_t payload = number == 0 ? 0 : header[0];
        if (number != 0 && payload <= file.size() - at - sizeof header) {
            header[2] = XXH3_64bits(file.data() + at + sizeof header, payload);
        }
        header[3] = XXH3_64bits_withSeed(header, 12, number);
        std::memcpy(&file[at], header, sizeof header);
        at += sizeof header + payload;
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace barrier;
    std::vector<std::uint8_t> bytes(data, data + size);
    seal(bytes);
    const std::filesystem::path file = platform::file_in_memory(bytes);
    fuzz::exercise([&] { return TraceReader(file); }, size);
    return 0;
}
