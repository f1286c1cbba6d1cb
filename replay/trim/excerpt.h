// A part of a trace, held in memory, from which anything can be taken away.
#pragma once

#include <map>

#include "format/io/trace_reader.h"
#include "sync/hazards/findings.h"

namespace barrier::replay {

struct ExcerptCommand {
    Command command;
    /// Counts the passes of a submission from 1; 0 outside them.
    std::uint32_t pass = 0;
    /// It is one of the hazard's two sides.
    bool is_party = false;
};

/// A record of the timeline. A submission's commands stand here, in place of its lists.
struct ExcerptStep {
    Record record;
    std::vector<ExcerptCommand> commands;
    /// It waits for something that never comes.
    bool is_stuck = false;
};

struct ExcerptTrace {
    std::vector<Record> records;
    /// Where the hazard's commands are now.
    std::vector<sync::Place> parties;
    std::uint64_t commands = 0;
};

/// It is about one hazard, and has no contents but those that hold device addresses.
class Excerpt {
public:
    Excerpt(TraceInfo info, const sync::Hazard& hazard) : info_(std::move(info)), hazard_(hazard) {}

    /// Takes a record from before the excerpt, or one of it.
    void skip(const Record& record, const Objects& objects);
    void add(const Record& record, const Objects& objects);

    /// The steps as a trace that stands alone: with only the objects that they name, resources in
    /// the state that their first use expects, and no wait whose signal is gone. Throws BadInput if
    /// that is no valid trace.
    [[nodiscard]] ExcerptTrace trace() const;

    std::vector<ExcerptStep> steps;
    /// Buffers and structures that a command may reach by their address, without naming them.
    std::vector<ObjectId> addressed;

private:
    struct Definition {
        std::uint64_t order;
        Record record;
    };

    bool take_definition(const Record& record);
    [[nodiscard]] std::vector<Record> definitions_for(const std::vector<Record>& timeline) const;
    void restore_first_states(std::vector<Record>& records, std::size_t timeline_start) const;

    TraceInfo info_;
    const sync::Hazard& hazard_;
    std::map<ObjectId, Definition> definitions_;
    std::uint64_t defined_ = 0;
    std::uint32_t last_id_ = 0;
};

} // namespace barrier::replay
