#include "sync/hazards/queries.h"

#include <bit>

namespace barrier::sync {

void Queries::write(QueryPoolId pool, std::uint64_t first, std::uint64_t count, QueueId queue) {
    written_[pool].assign({first, first + count});
    // Its own queue doesn't get past the wait.
    if (const auto wait = waits_.find(pool); wait != waits_.end() && wait->second.queue != queue) {
        wait->second.missing.erase({first, first + count});
        if (wait->second.missing.empty()) {
            waits_.erase(wait);
        }
    }
}

void Queries::command(const Command& command, QueueId queue, const Origin& origin) {
    const auto copy_results = [&](const CopyQueryResults& copy) {
        Wait wait{queue, origin};
        written_[copy.pool].for_each_gap({copy.first, std::uint64_t{copy.first} + copy.count},
                                         [&](Span gap) { wait.missing.assign(gap); });
        if (any(copy.flags & QueryResult::Wait) && !wait.missing.empty() && !is_blind_) {
            waits_.try_emplace(copy.pool, std::move(wait));
        }
    };
    std::visit(
        Overloaded{
            [&](const BeginPass& pass) { views_ = std::max(std::popcount(pass.view_mask), 1); },
            [&](const EndPass&) { views_ = 1; },
            [&](const ResetQueries& reset) {
                written_[reset.pool].erase({reset.first, std::uint64_t{reset.first} + reset.count});
            },
            [&](const EndQuery& end) { write(end.pool, end.query, views_, queue); },
            [&](const WriteTimestamp& stamp) { write(stamp.pool, stamp.query, views_, queue); },
            [&](const QueryStructures& sizes) {
                write(sizes.pool, sizes.first, sizes.structures.size(), queue);
            },
            [&](const Unsupported&) { is_blind_ = true; }, copy_results,
            [](const auto& /*no query*/) {}},
        command.op);
}

void Queries::host(const Record& record) {
    if (const auto* reset = std::get_if<HostResetQueries>(&record)) {
        written_[reset->pool].erase({reset->first, std::uint64_t{reset->first} + reset->count});
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            written_.erase(static_cast<QueryPoolId>(id));
        }
    }
    is_blind_ = is_blind_ || std::holds_alternative<Unsupported>(record);
}

std::vector<Fault> Queries::finish() const {
    std::vector<Fault> faults;
    faults.reserve(waits_.size());
    for (const auto& [pool, wait] : waits_) {
        faults.push_back({.kind = HazardKind::Deadlock,
                          .object = object_id(pool),
                          .later = wait.origin,
                          .cause = "it waits for the results of queries that nothing writes",
                          .fix = "copy only the queries that were written, or ask for their "
                                 "availability and don't wait"});
    }
    return faults;
}

} // namespace barrier::sync
