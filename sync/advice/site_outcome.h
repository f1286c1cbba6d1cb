// What one barrier call must become to serve several runs of its call site.
#pragma once

#include <set>

#include "sync/dialects/barrier_code.h"
#include "sync/tracker/past_access.h"

namespace barrier::sync {

class SiteOutcome {
public:
    /// Each of these counts one run. `written` is null where the program has no call yet.
    void add_deleted();
    void add_pinned();
    void add_planned(const Barrier* written, std::span<const Dependency> planned,
                     const Objects& objects);
    void add(const SiteOutcome& other);

    [[nodiscard]] std::uint64_t runs() const { return deleted_ + pinned_ + planned_; }
    [[nodiscard]] std::uint64_t deleted() const { return deleted_; }
    [[nodiscard]] std::uint64_t pinned() const { return pinned_; }

    /// Whether one way of writing the call is right for every run. Masks can be joined, but a
    /// transition has to be there in all runs or in none.
    [[nodiscard]] bool is_uniform() const;
    [[nodiscard]] std::vector<std::string> code(Dialect dialect) const;

    bool changed = false;          ///< some planned run differs from what was written
    std::set<PartyId> merged_into; ///< the parties that took over its job

private:
    static constexpr std::int32_t not_own = -1;

    struct Line {
        NamedDependency named;
        /// Which dependency of the written call had this resource in every run.
        std::int32_t own = not_own;
        bool same_resource = true;
    };

    static bool join(Line& line, const Dependency& dependency, std::int32_t own,
                     bool same_resource);
    void add_global(const Dependency& dependency);

    std::uint64_t deleted_ = 0;
    std::uint64_t pinned_ = 0;
    std::uint64_t planned_ = 0;
    bool conflicts_ = false;
    std::vector<Dependency> globals_;
    std::vector<Line> lines_; ///< on a resource
};

} // namespace barrier::sync
