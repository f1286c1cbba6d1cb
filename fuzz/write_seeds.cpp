// write_seeds FOLDER TRACE... fills a folder for each fuzzer, from the traces and from generated
// programs.
#include <algorithm>

#include "format/file/chunk_codec.h"
#include "format/io/trace_output.h"
#include "format/io/trace_reader.h"
#include "tests/support/scenario/generator.h"

namespace barrier {
namespace {

template <class T> void write_values(const std::filesystem::path& file, std::span<const T> values) {
    write_file_atomically(file,
                          {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

void write_seeds(const std::filesystem::path& folder, const std::string& name,
                 const std::vector<Record>& records) {
    TraceOutput binary(folder / "file" / name);
    TraceOutput text(folder / "text" / (name + ".json"));
    ChunkEncoder chunk;
    for (const Record& record : records) {
        binary.write(record);
        text.write(record);
        chunk.add(record);
        if (const auto* shader = std::get_if<Shader>(&record)) {
            // Shaders of one size are nearly always one shader.
            write_values(folder / "shader" / std::to_string(shader->spirv.size()),
                         std::span(shader->spirv));
        }
    }
    binary.commit();
    text.commit();
    write_values(folder / "records" / name, chunk.finish());
}

} // namespace
} // namespace barrier

int main(int argc, char** argv) {
    using namespace barrier;
    const std::vector<std::filesystem::path> arguments(argv + 1, argv + argc);
    for (const char* fuzzer : {"file", "records", "shader", "text"}) {
        std::filesystem::create_directories(arguments.at(0) / fuzzer);
    }
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
        write_seeds(arguments[0], "program-" + std::to_string(seed),
                    generate_program(seed, {.barriers = Barriers::Faulty, .steps = 2 + seed / 4}));
    }
    for (const std::filesystem::path& trace : std::span(arguments).subspan(1)) {
        std::vector<Record> records;
        const std::unique_ptr<RecordSource> source = open_records(trace);
        while (std::optional<Record> record = source->next()) {
            records.push_back(std::move(*record));
        }
        write_seeds(arguments[0], trace.stem(), records);
    }
}
