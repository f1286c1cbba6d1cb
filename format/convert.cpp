#include "format/convert.h"

#include <strings.h>

#include "format/atomic_file.h"
#include "format/chunk_file.h"
#include "format/text_form.h"
#include "format/trace_reader.h"

namespace barrier {
namespace {

std::uint64_t copy_records(RecordSource& source, RecordSink& sink) {
    std::uint64_t count = 0;
    for (; const std::optional<Record> record = source.next(); ++count) {
        sink.write(*record);
    }
    sink.flush();
    return count;
}

} // namespace

Conversion convert_trace(const std::filesystem::path& input, const std::filesystem::path& output) {
    // The reader validates, but it also reorders, so the copy takes a pass of its own.
    TraceReader reader(input);
    AtomicFile file(output);
    while (reader.next() != nullptr) {
    }
    Conversion result{.text = strcasecmp(output.extension().c_str(), ".json") == 0,
                      .complete = reader.complete()};
    const std::unique_ptr<RecordSource> source = open_records(input);
    if (result.text) {
        const std::unique_ptr<TextFormSink> sink = create_text_form(file.temporary());
        result.records = copy_records(*source, *sink);
        sink->finish();
    } else {
        result.records =
            copy_records(*source, *create_chunk_file(file.temporary(), Compression::Small));
    }
    file.commit();
    return result;
}

} // namespace barrier
