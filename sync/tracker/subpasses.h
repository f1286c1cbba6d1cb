// Which pass the tracker is in, and what each subpass of the current render pass has touched.
#pragma once

#include "sync/tracker/memory_state.h"
#include "sync/tracker/scope.h"

namespace barrier::sync {

class Subpasses {
public:
    void begin_submission() { subpasses_.clear(); }
    void begin(const BeginPass& pass, Time now);
    /// Returns whether it was a subpass that ended.
    bool end(Time now);

    /// Counts passes and subpasses from 1. A resumed pass keeps its number.
    [[nodiscard]] std::uint32_t pass() const { return pass_; }

    /// Whether an access to the cell would be the current subpass's first.
    [[nodiscard]] bool is_new_to(const Cell& cell) const {
        return in_subpass_ &&
               (cell.accesses.empty() || cell.accesses.back().time < subpasses_.back().begin);
    }
    void touch(ObjectId resource, Span span) {
        subpasses_.back().touched.emplace_back(resource, span);
    }

    /// Marks the accesses of one subpass that a dependency from it covers.
    void apply(std::size_t source, const Scopes& scope, MemoryState& memory) const;

private:
    struct Subpass {
        Time begin = 0;
        Time end = 0;
        std::vector<std::pair<ObjectId, Span>> touched;
    };

    std::uint32_t pass_ = 0;
    bool in_subpass_ = false;
    std::vector<Subpass> subpasses_;
};

} // namespace barrier::sync
