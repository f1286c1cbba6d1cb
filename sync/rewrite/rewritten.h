// A trace with its submissions rewritten from their plans, for the optimizer to take again.
#pragma once

#include "format/io/trace_reader.h"
#include "sync/plan/analysis.h"
#include "sync/plan/writer.h"

namespace barrier::sync {

/// Hands out what is written into it, a few records at a time.
class RefilledSource : public RecordSource {
public:
    std::optional<Record> next() final {
        while (position_ == ready.records.size() && has_more_) {
            ready.records.clear();
            position_ = 0;
            has_more_ = refill();
        }
        if (position_ == ready.records.size()) {
            return std::nullopt;
        }
        return std::move(ready.records[position_++]);
    }

protected:
    /// Returns false once it has written the last record.
    virtual bool refill() = 0;

    MemorySink ready;

private:
    std::size_t position_ = 0;
    bool has_more_ = true;
};

/// What a run of the optimizer ended with. From it, one pass gives the same plans again.
struct Settled {
    Goal goal{};
    Lookahead lookahead;
    std::uint32_t last_id = last_input_id; ///< the ids above it are free
};

struct Planned {
    const Submission& submission;
    StepId id; ///< the submission's
    Plan& plan;
    const Objects& objects;
    const Lookahead& lookahead;
};

using Rewrite = void (*)(const Planned& planned, PlanWriter& writer);

TraceReader rewritten(TraceReader trace, Settled settled, Rewrite rewrite);

} // namespace barrier::sync
