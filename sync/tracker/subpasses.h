// Which pass the tracker is in, and what the current render pass has touched. A pass that stands
// alone counts as a render pass of one subpass.
#pragma once

#include "sync/tracker/memory_state.h"
#include "sync/tracker/scope.h"

namespace barrier::sync {

class Subpasses {
public:
    void begin_submission();
    void begin(const BeginPass& pass, Time now);
    void end(Time now);

    /// Subpasses are numbered from 1 through the whole trace. A resumed pass keeps its number.
    [[nodiscard]] std::uint32_t pass() const { return pass_; }
    [[nodiscard]] std::uint32_t open_pass() const { return is_open_ ? pass_ : 0; }
    [[nodiscard]] std::uint32_t first_of_render_pass() const { return first_; }
    [[nodiscard]] bool has_views() const { return has_views_; }
    [[nodiscard]] Time pass_start() const { return times_.back().begin; }
    [[nodiscard]] Time render_pass_start() const { return times_.front().begin; }

    /// Whether an access to the cell would be the first since the subpass began or had a barrier.
    [[nodiscard]] bool is_new_to(const Cell& cell) const {
        return is_open_ && (cell.accesses.empty() || cell.accesses.back().time < last_break_);
    }
    void touch(ObjectId resource, Span span) { touched_.emplace_back(resource, span); }

    /// Narrows a subpass dependency, or a dependency of a barrier that stands inside a pass.
    void limit(const Dependency& dependency, Limits& limits) const;

    /// Marks the accesses in the render pass that a dependency from one subpass covers.
    void apply(const Dependency& dependency, std::uint32_t source, const Scopes& scope,
               MemoryState& memory);

private:
    struct Times {
        Time begin = 0;
        Time end = UINT32_MAX;
    };

    /// How much of `touched_` the last two barriers with these masks had before them.
    struct Repeat {
        Dependency masks;
        std::array<std::size_t, 2> seen{};
    };

    std::size_t first_to_visit(const Dependency& dependency);

    std::uint32_t pass_ = 0;
    std::uint32_t first_ = 0;
    bool is_open_ = false;
    bool has_views_ = false;
    Time last_break_ = 0;
    std::vector<Times> times_;
    std::vector<std::pair<ObjectId, Span>> touched_;
    std::vector<Repeat> repeats_;
};

} // namespace barrier::sync
