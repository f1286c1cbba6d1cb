#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "format/objects.h"
#include "format/record_stream.h"

namespace barrier {

/// Opens a binary or a text trace, by its content. Errors give the cause but not the file.
std::unique_ptr<RecordSource> open_records(const std::filesystem::path& path);

/// Streams a trace: validated, and in an order in which it can execute. Every error is a BadInput
/// that starts with the trace's name.
///
/// A submission or present is held back until the signals that it waits for have come, so no
/// consumer ever waits for a later record. A Retire lists the objects that die at that point, users
/// first; they can still be looked up while it is the current record.
class TraceReader {
public:
    explicit TraceReader(const std::filesystem::path& path);
    TraceReader(std::unique_ptr<RecordSource> source, std::string name);
    /// Reads records from memory.
    explicit TraceReader(std::vector<Record> records);
    TraceReader(TraceReader&& other) noexcept;
    ~TraceReader();

    /// The next record, valid until the next call; null at the end. TraceInfo and End are not
    /// among them.
    const Record* next();

    /// For a submission that was held back: the host writes that the program made after submitting
    /// it, which next() has therefore returned already.
    [[nodiscard]] std::span<const HostWrite> late_writes() const;

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const TraceInfo& info() const;
    [[nodiscard]] const Objects& objects() const;

    /// At the end: false if the trace was cut off.
    [[nodiscard]] bool complete() const;

    /// At the end: the submissions, presents and host waits that could never go on, because they
    /// wait for something that nothing signals. next() has not returned them.
    [[nodiscard]] std::vector<Record> stuck() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Gives a new reader of the same trace each time.
using OpenInput = std::function<TraceReader()>;

} // namespace barrier
