// Turns plans into advice for each call site that holds for every time the site ran.
#pragma once

#include "sync/advice/advice.h"
#include "sync/advice/barrier_fate.h"
#include "sync/advice/site_outcome.h"
#include "sync/hazards/party_table.h"
#include "sync/rewrite/shared_layouts.h"

namespace barrier::sync {

class Adviser {
public:
    Adviser(const Objects& objects, const PartyTable& parties)
        : objects_(objects), parties_(parties) {}

    void add(const Plan& plan, std::span<const SharedLayout> shared, Dialect dialect);

    /// Ranked by the calls that each piece saves.
    [[nodiscard]] std::vector<Advice> finish() const;

private:
    /// What a wrapper's runs differ in: the work on both sides, and what the call names.
    struct CaseKey {
        /// Numbers for names.
        std::uint32_t after = 0;
        std::uint32_t before = 0;
        std::uint32_t resource = 0;
        std::array<std::uint32_t, 7> range_and_layouts{};
        auto operator<=>(const CaseKey&) const = default; // NOLINT(modernize-use-nullptr)
    };
    struct Case {
        Origin first;
        Occasion when;
        SiteOutcome outcome;
    };
    struct Site {
        Origin first;
        Dialect dialect{};
        std::map<CaseKey, Case> cases;
        SiteOutcome other_cases; ///< past the most that are told apart
    };
    /// A party, and the kind of advice that a run of it starts from.
    using SiteKey = std::pair<PartyId, AdviceKind>;

    SiteOutcome& outcome(const Plan& plan, std::uint32_t command, AdviceKind kind, Dialect dialect);
    void add_planned(SiteOutcome& outcome, const Plan& plan, const Position& position,
                     const Barrier* written, Dialect dialect) const;
    void add_further_gains(const Plan& plan, std::span<const SharedLayout> shared, Dialect dialect);
    void find_neighbours(const Plan& plan);
    std::uint32_t name_number(const std::string& name);
    std::uint32_t work_number(PartyId party);

    void advise(const SiteKey& key, const Site& site, std::vector<Advice>& advice) const;
    [[nodiscard]] Advice advice_for(const SiteKey& key, const Site& site,
                                    const SiteOutcome& outcome) const;

    const Objects& objects_;
    const PartyTable& parties_;
    std::map<SiteKey, Site> sites_;
    std::map<std::pair<SiteKey, std::string>, Advice> further_gains_;
    std::vector<std::uint64_t> runs_; ///< by party
    std::map<std::string, std::uint32_t, std::less<>> names_;
    std::vector<std::uint32_t> work_numbers_; ///< by party
    /// For each gap of the current plan, the parties of the nearest work on both sides.
    std::vector<std::pair<PartyId, PartyId>> neighbours_;
};

} // namespace barrier::sync
