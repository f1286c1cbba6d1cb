// Applies changes to a trace, and holds the result against the trace as it was recorded.
#pragma once

#include "sync/advice/editor.h"
#include "sync/plan/survey.h"

namespace barrier::sync {

/// A trace, and what it has as it was recorded.
struct Recorded {
    OpenInput open;
    /// The pairs that are not surely safe, by their later access.
    std::vector<Pair> open_pairs;
    Findings findings;
    MakeRefiner refiner;

    /// Whether a pair that is open after an edit was just as open before.
    [[nodiscard]] bool has_no_better(const Pair& pair) const;
};

struct Trial {
    /// With their wrappers marked.
    Findings findings;
    bool has_lost_a_pair = false; ///< its order, or its visibility
    /// The edited sites near those.
    std::set<std::string> blamed;
    /// How often each edit took effect, by its site.
    std::map<std::pair<std::string, EditAction>, std::uint64_t> runs;
};

/// Pairs are compared only with `compare`, which needs changes that insert nothing.
Trial try_changes(const Recorded& trace, const Wrappers& wrappers, std::span<const Change> changes,
                  bool compare);

/// What stays the same of a finding when a barrier near it is edited.
std::string cause_key(const Hazard& hazard);

/// The hazards, and with `warnings` those too, that the trace did not have.
std::vector<const Hazard*> new_findings(const Findings& before, const Findings& after,
                                        bool warnings);

} // namespace barrier::sync
