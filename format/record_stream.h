// Where records come from and go to: a file, or memory.
#pragma once

#include <optional>
#include <utility>

#include "format/trace.h"

namespace barrier {

/// Records in the order they were written, not yet validated.
class RecordSource {
public:
    virtual ~RecordSource() = default;
    /// Nothing at the end, also where the source was cut off. Throws BadInput if it is damaged;
    /// the message gives the cause, and the caller adds the file.
    virtual std::optional<Record> next() = 0;
};

class RecordSink {
public:
    virtual ~RecordSink() = default;
    virtual void write(const Record& record) = 0;
    /// Afterwards, all that was written survives the death of this process.
    virtual void flush() {}
};

class MemorySource final : public RecordSource {
public:
    explicit MemorySource(std::vector<Record> records) : records_(std::move(records)) {}

    std::optional<Record> next() override {
        if (position_ == records_.size()) {
            return std::nullopt;
        }
        return std::move(records_[position_++]);
    }

private:
    std::vector<Record> records_;
    std::size_t position_ = 0;
};

struct MemorySink final : RecordSink {
    void write(const Record& record) override { records.push_back(record); }

    std::vector<Record> records;
};

} // namespace barrier
