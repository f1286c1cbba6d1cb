#pragma once

#include <functional>
#include <memory>

#include "format/record_stream.h"

namespace barrier {

/// Lets a function see or change each record on its way to a reader. Errors in a text trace still
/// get their line.
class FilteredSource final : public RecordSource {
public:
    FilteredSource(std::unique_ptr<RecordSource> inner, std::function<void(Record&)> filter)
        : inner_(std::move(inner)), filter_(std::move(filter)) {}

    std::optional<Record> next() override {
        std::optional<Record> record = inner_->next();
        if (record) {
            filter_(*record);
        }
        return record;
    }

    [[nodiscard]] const RecordSource& inner() const { return *inner_; }

private:
    std::unique_ptr<RecordSource> inner_;
    std::function<void(Record&)> filter_;
};

} // namespace barrier
