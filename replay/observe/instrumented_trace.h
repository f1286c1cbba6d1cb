// A trace with instrumented shaders, and with outputs that bring back what those saw. It is an
// ordinary trace, so a backend needs to know nothing of observing.
#pragma once

#include "replay/observe/facts.h"
#include "replay/observe/fetch_copies.h"
#include "replay/observe/mark_table.h"
#include "replay/outputs/output.h"

namespace barrier::replay {

/// The table of marks was too small, and a larger one is allowed.
struct TableTooSmall : std::exception {};

class InstrumentedTrace final : public RecordSource {
public:
    struct Room {
        std::uint32_t entries = 0;
        /// Otherwise the commands that fill the table count as not observed.
        bool may_grow = false;
    };

    InstrumentedTrace(TraceReader trace, const sync::Preview& preview, Room room,
                      sync::Observations& observations);

    std::optional<Record> next() override;

    /// Give it each output of the replay in order. Returns whether that is one of the program's.
    bool take(const OutputData& output);

private:
    using Handler = std::function<void(std::span<const std::uint8_t>)>;
    /// A submission while it is rewritten.
    struct Rewrite {
        std::vector<Command> commands;
        SubmissionFacts facts;
        std::shared_ptr<FetchCopies> copies = std::make_shared<FetchCopies>();
        std::vector<std::size_t> probed;
        std::size_t pass_start = 0;
        std::vector<std::pair<std::size_t, Command>> inserted;
    };

    void pass_on(const Record& record);
    void pass_on(Retire retire);
    void pass_on(Submission submission);
    void retire_lost_addresses();
    void follow_event(EventId event, bool is_set);
    void rewrite(const Command& command, std::vector<sync::ObservedCommand>& results,
                 Rewrite& work);
    /// Returns the objects that it defines.
    std::vector<ObjectId> bind_marks(Rewrite& work);
    void read_back(BufferId buffer, std::uint64_t bytes, Handler handler);
    /// Waits for all work, and reads what that left.
    void collect(bool is_last);

    TraceReader trace_;
    const Objects& objects_;
    const sync::Suspects& suspects_;
    Room room_;
    sync::Observations& observations_;
    NewRecords records_;
    BindGroupLayoutId marks_layout_;
    ProbedPipelines pipelines_;
    bool has_ended_ = false;

    /// Null while no command needs one.
    std::shared_ptr<MarkTable> table_;
    BufferId table_buffer_{};
    std::vector<std::pair<BufferId, std::shared_ptr<FetchCopies>>> copies_;
    std::map<QueueId, std::uint64_t> in_flight_;
    /// One for each output to come; an empty one for those of the program.
    std::deque<Handler> handlers_;

    std::set<EventId> set_events_;
    /// Work waits for these, so the host can't wait for the work yet.
    std::set<EventId> awaited_events_;
    Objects::AddressMap addressed_;
    std::set<ObjectId> retired_early_;
};

} // namespace barrier::replay
