#pragma once

#include <memory>

#include "format/file/atomic_file.h"
#include "format/file/chunk_file.h"
#include "format/record_stream.h"

namespace barrier {

/// A trace that a command writes: text if its name ends in .json, else binary. It appears whole, at
/// commit(), or not at all. A failure throws BadInput that names it.
class TraceOutput final : public RecordSink {
public:
    explicit TraceOutput(const std::filesystem::path& target,
                         Compression compression = Compression::Small);

    void write(const Record& record) override;

    /// Ends the writing, and returns where the trace can be read until commit().
    const std::filesystem::path& close();
    void commit();

    [[nodiscard]] bool is_text() const { return is_text_; }

private:
    template <class F> void naming_the_target(F work);

    std::string name_;
    bool is_text_;
    AtomicFile file_;
    std::unique_ptr<RecordSink> sink_;
};

} // namespace barrier
