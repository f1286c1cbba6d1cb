// Turns plans into advice for each call site that holds for every time the site ran.
#pragma once

#include <set>

#include "sync/actors.h"
#include "sync/barrier_fate.h"
#include "sync/optimize.h"

namespace barrier {

class Adviser {
public:
    Adviser(const Objects& objects, const Actors& actors) : objects_(objects), actors_(actors) {}

    void add(const Plan& plan, Dialect dialect);

    /// Ranked by the calls that each piece saves.
    [[nodiscard]] std::vector<Advice> finish() const;

private:
    struct Site {
        Origin first;
        std::uint64_t runs = 0;
        std::uint64_t kept = 0;
        std::uint64_t pinned = 0;
        std::uint64_t added = 0; ///< new calls before a command that is no barrier
        bool changed = false;
        std::set<std::uint32_t> merged_into;
        std::vector<std::string> code;
        std::vector<Barrier> recent; ///< whose code has been written already
    };

    Site& site(const Origin& origin);
    void add_code(Site& site, const Barrier& barrier, Dialect dialect);
    [[nodiscard]] std::string text_for(const Site& site) const;

    const Objects& objects_;
    const Actors& actors_;
    std::map<std::uint32_t, Site> sites_;
};

} // namespace barrier
