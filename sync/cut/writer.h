#pragma once

#include "format/record_stream.h"
#include "sync/cut/plan.h"

namespace barrier::sync {

/// Writes a trace that starts at a cut. The earlier work gives way to host writes of what it left.
/// Images are created in the layouts that they had, so the result needs no submission of its own.
class CutWriter {
public:
    /// Writes all that comes before the contents.
    CutWriter(const CutPlan& plan, RecordSink& sink);

    /// `bytes` is null in a trace without contents.
    void write_contents(const Output& fetch, std::vector<std::uint8_t>* bytes);

    /// Takes a record from after the cut.
    void write(Record record, const Objects& objects);

private:
    void restore_layouts(Image& image);
    void restore_value(Semaphore& semaphore);
    void restore_host_state(const Record& record);
    std::vector<CommandListId> openings_for(const Submission& submission, const Objects& objects);
    std::vector<Command> empty_queries_for(const Submission& submission, const Objects& objects);
    CommandListId write_list(std::string name, std::vector<Command> commands);
    void mend_second_halves(Submission& submission, const Objects& objects);

    const CutPlan& plan_;
    const StateAtCut& state_;
    RecordSink& sink_;
    std::uint32_t last_id_;
    std::map<ImageId, Image> images_;
    /// Twins go by the first of them, here and in the transitions.
    std::map<ImageId, Layout> first_layouts_;
    /// What must still run ahead of the first submission that names the object.
    std::map<ImageId, std::vector<Dependency>> transitions_;
    std::map<QueryPoolId, RangeSet> queries_;
    CommandListId rebuilds_{};
    std::vector<Dependency> first_halves_;
    /// Binary semaphores whose signal came before the cut; their first wait is dropped.
    std::set<SemaphoreId> signalled_;
};

} // namespace barrier::sync
