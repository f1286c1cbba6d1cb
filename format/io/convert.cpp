#include "format/io/convert.h"

#include "format/io/trace_output.h"
#include "format/io/trace_reader.h"

namespace barrier {

Conversion convert_trace(const std::filesystem::path& input, const std::filesystem::path& output) {
    // The reader validates, but it also reorders, so the copy takes a pass of its own.
    std::optional<TraceReader> reader(input);
    TraceOutput file(output);
    while (reader->next() != nullptr) {
    }
    Conversion result{.text = file.is_text(), .complete = reader->complete()};
    // Windows may refuse to replace an input that is still open.
    reader.reset();
    for (const auto source = open_records(input);
         const std::optional<Record> record = source->next(); ++result.records) {
        file.write(*record);
    }
    file.commit();
    return result;
}

} // namespace barrier
