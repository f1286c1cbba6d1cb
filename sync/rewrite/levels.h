// Sorts a submission's work into levels, such that nothing in a level conflicts.
#pragma once

#include "sync/tracker/memory_state.h"

namespace barrier::sync {

class Levels {
public:
    explicit Levels(const Objects& objects) : memory_(objects) {}

    /// Places a piece of work in the lowest level after all that it conflicts with, and returns
    /// that level. A transition is made by the barrier before its level, so work can share that.
    std::uint32_t add(std::span<const Use> uses, bool is_transition);

    /// The next piece of work stays after all so far, and before all that follow.
    void hold_next_in_place() { holds_next_ = true; }

private:
    /// The lowest levels that the next access can have.
    struct MinimumLevels {
        std::uint32_t read = 0;
        std::uint32_t write = 0;
        std::uint32_t transition = 0;
        bool operator==(const MinimumLevels&) const = default;
    };
    /// The same for a range of a heap, which only one image, or the buffers, can use at a time.
    struct Tenancy {
        ObjectId tenant{};
        std::uint32_t own = 0;
        std::uint32_t others = 0;
        bool operator==(const Tenancy&) const = default;
    };

    template <class OnFloors, class OnTenancy>
    void visit(const Use& use, OnFloors on_floors, OnTenancy on_tenancy);

    bool holds_next_ = false;
    std::uint32_t lowest_ = 0;
    std::uint32_t highest_ = 0;
    MemoryState memory_; ///< only for where each resource lies
    std::map<const void*, IntervalMap<MinimumLevels>> floors_;
    std::map<const HeapState*, IntervalMap<Tenancy>> tenancies_;
};

} // namespace barrier::sync
