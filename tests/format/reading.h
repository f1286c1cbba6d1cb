// What the tests of this folder share.
#pragma once

#include <gmock/gmock.h>

#include "format/error.h"
#include "format/io/trace_reader.h"
#include "tests/support/sample_trace.h"
#include "tests/support/temp_folder.h"

namespace barrier {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using Records = std::vector<Record>;

/// The records as they are stored, not validated.
inline Records stored_records(const std::filesystem::path& file) {
    Records records;
    const std::unique_ptr<RecordSource> source = open_records(file);
    while (std::optional<Record> record = source->next()) {
        records.push_back(std::move(*record));
    }
    return records;
}

inline Records read_all(TraceReader& reader) {
    Records records;
    while (const Record* record = reader.next()) {
        records.push_back(*record);
    }
    return records;
}

/// The message with which a file or records are refused; empty if they read to their end.
template <class Input> std::string refusal(const Input& input) {
    try {
        TraceReader reader(input);
        read_all(reader);
        return {};
    } catch (const BadInput& error) {
        return error.what();
    }
}

inline Records after_sample_objects(const Records& more) {
    Records records = sample::objects();
    records.insert(records.end(), more.begin(), more.end());
    return records;
}

template <class T> std::vector<T> only(const Records& records) {
    std::vector<T> found;
    for (const Record& record : records) {
        if (const T* match = std::get_if<T>(&record)) {
            found.push_back(*match);
        }
    }
    return found;
}

template <Id I> constexpr I free_id(std::uint32_t index = 0) {
    return static_cast<I>(sample::first_free_id + index);
}

} // namespace barrier
