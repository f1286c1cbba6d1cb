// Writes a trace again, with the submissions that the optimizer planned.
#pragma once

#include "format/objects.h"
#include "format/trace_builder.h"
#include "sync/plan/plan.h"

namespace barrier::sync {

/// Recorded traces keep their ids up to here, and leave the rest to rewritten command lists.
inline constexpr std::uint32_t last_input_id = 1U << 31U;

class PlanWriter {
public:
    /// Its command lists get ids above `last_id`; the input's lists are left out.
    PlanWriter(RecordSink& output, const TraceInfo& info, const Objects& objects,
               std::uint32_t last_id);

    /// Any record but a submission, a TraceInfo or an End.
    void pass_on(const Record& record);
    void write(Submission submission, const Plan& plan);
    /// Writes a submission with these commands in place of its own.
    void write(Submission submission, std::vector<CommandList> lists);
    BindGroupId share(BindGroup group) { return builder_.share(std::move(group)); }
    void write_unchanged(const Submission& submission);
    /// Writes the records that never ran as they are, and ends the trace unless it was cut off.
    void finish(const std::vector<Record>& stuck, bool complete);
    void flush() { builder_.flush(); }

private:
    const Objects& objects_;
    TraceBuilder builder_;
};

} // namespace barrier::sync
