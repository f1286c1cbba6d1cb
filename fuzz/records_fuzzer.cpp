// The input is one unpacked chunk that holds a whole trace. Most mutations keep it a valid
// FlatBuffer, and so reach validation and analysis.
#include <cstdlib>
#include <cstring>

#include "format/error.h"
#include "format/file/chunk_codec.h"
#include "format/io/trace_output.h"
#include "fuzz/exercise.h"
#include "fuzz/mutate_records.h"

using namespace barrier;

namespace {

std::vector<Record> decoded(const std::uint8_t* data, std::size_t size) {
    std::vector<Record> records;
    try {
        for (Entry& entry : decode_chunk({data, size}).records) {
            records.push_back(std::move(entry.record));
        }
    } catch (const BadInput&) {
        return {};
    }
    return records;
}

} // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
    std::vector<Record> records = seed % 16 == 0 ? std::vector<Record>() : decoded(data, size);
    if (records.empty()) {
        return LLVMFuzzerMutate(data, size, room);
    }
    fuzz::mutate_records(records, seed);
    ChunkEncoder encoder;
    for (const Record& record : records) {
        encoder.add(record);
    }
    const std::span<const std::uint8_t> bytes = encoder.finish();
    if (bytes.size() > room) {
        return size;
    }
    std::memcpy(data, bytes.data(), bytes.size());
    return bytes.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::vector<Record> records = decoded(data, size);
    if (const char* path = std::getenv("BARRIER_FUZZ_SAVE")) {
        TraceOutput file(path);
        for (const Record& record : records) {
            file.write(record);
        }
        file.commit();
    }
    fuzz::exercise([&] { return TraceReader(records); }, size / 8);
    return 0;
}
