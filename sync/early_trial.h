// Proves the changes that the start of a long trace suggests on another core, while the rest is
// still being gathered. Frames mostly repeat, so the guess mostly holds, and saves a whole pass.
#pragma once

#include <atomic>
#include <future>

#include "sync/advice/proof.h"

namespace barrier::sync {

class EarlyTrial {
public:
    /// `open` is called on another thread.
    EarlyTrial(OpenInput open, Wrappers wrappers, std::vector<Change> changes);
    EarlyTrial(const EarlyTrial&) = delete;
    EarlyTrial& operator=(const EarlyTrial&) = delete;
    ~EarlyTrial() { is_abandoned_ = true; }

    /// Whether these changes make the same edits.
    [[nodiscard]] bool tries(std::span<const Change> changes) const;

    /// Waits for the end. True only if try_changes() would find nothing lost and nothing new.
    bool proves(const Recorded& trace, const Wrappers& wrappers, std::span<const Change> changes);

private:
    struct Outcome {
        Findings findings;
        std::vector<Pair> open_pairs;
        std::vector<Party> parties;
    };

    [[nodiscard]] Outcome follow(const OpenInput& open) const;
    [[nodiscard]] bool edits_alike(const Wrappers& wrappers, std::span<const Party> parties) const;

    Wrappers wrappers_;
    std::vector<Change> changes_;
    std::atomic<bool> is_abandoned_ = false;
    /// It comes last, as its destructor waits for the thread.
    std::shared_future<Outcome> outcome_;
};

} // namespace barrier::sync
