// Applies edits to the commands of a trace, as their program would then record them.
#pragma once

#include <deque>

#include "format/io/trace_reader.h"
#include "sync/advice/advice.h"
#include "sync/hazards/party_table.h"
#include "sync/hazards/wrappers.h"

namespace barrier::sync {

struct EditedSubmission {
    std::vector<const Command*> commands;
    struct Note {
        std::uint32_t list = 0;
        const Edit* edit = nullptr;
        /// An empty barrier stands in its place, so that the other commands keep their numbers.
        bool is_gone = false;
    };
    std::vector<Note> notes; ///< one for each command
};

class Editor {
public:
    /// All of these must outlive it.
    Editor(const Objects& objects, const Wrappers& wrappers, std::span<const Change> changes);

    /// Give it every submission in order. Valid until the next call.
    const EditedSubmission& apply(const Submission& submission);

private:
    using Edits = std::vector<const Edit*>;

    const Edits& edits_at(const Command& command, QueueId queue, std::uint32_t index);
    Barrier& own_copy(std::size_t index);
    void replace(std::size_t index, const Edit& edit);
    void move(std::size_t index, const Edit& edit);
    void insert(const std::vector<std::pair<std::uint32_t, const Edit*>>& insertions);

    const Objects& objects_;
    const Wrappers& wrappers_;
    PartyTable parties_;
    std::map<std::string, Edits> by_site_;
    std::vector<const Edits*> by_party_;
    EditedSubmission result_;
    std::deque<Command> made_;
    std::vector<Command*> copies_;
};

/// The trace with the changes applied. The wrappers and the changes must outlive it.
std::unique_ptr<RecordSource> edited(TraceReader trace, const Wrappers& wrappers,
                                     std::span<const Change> changes);

} // namespace barrier::sync
