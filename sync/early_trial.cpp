#include "sync/early_trial.h"

namespace barrier::sync {
namespace {

struct OpenPairs final : CheckListener {
    void on_conflict(const Conflict& conflict) override {
        if (!conflict.ordering.is_sure()) {
            all.push_back(Pair::of(conflict));
        }
    }

    std::vector<Pair> all;
};

/// All that the Editor reads of edits that insert nothing, by site.
auto effects_of(std::span<const Change> changes) {
    std::map<std::string, std::tuple<EditAction, std::vector<EntryEdit>, bool, std::string, bool>>
        effects;
    for (const Change& change : changes) {
        for (const Edit& edit : change.edits) {
            effects[edit.site] = {edit.action, edit.entries, edit.widens, edit.host,
                                  edit.moves_down};
        }
    }
    return effects;
}

} // namespace

EarlyTrial::EarlyTrial(OpenInput open, Wrappers wrappers, std::vector<Change> changes)
    : wrappers_(std::move(wrappers)), changes_(std::move(changes)),
      outcome_(std::async(std::launch::async, &EarlyTrial::follow, this, std::move(open))) {}

EarlyTrial::Outcome EarlyTrial::follow(const OpenInput& open) const {
    TraceReader reader = open();
    OpenPairs pairs;
    Checker checker(reader.objects(), reader.info(), &pairs);
    Editor editor(reader.objects(), wrappers_, changes_);
    while (const Record* record = is_abandoned_ ? nullptr : reader.next()) {
        const auto* submission = std::get_if<Submission>(record);
        checker.take(*record, reader.late_writes(),
                     submission != nullptr ? &editor.apply(*submission).commands : nullptr);
    }
    checker.finish(reader.stuck());
    const std::span<const Party> parties = checker.parties().all();
    Outcome outcome{.open_pairs = std::move(pairs.all),
                    .parties = {parties.begin(), parties.end()}};
    checker.log().move_into(outcome.findings);
    return outcome;
}

bool EarlyTrial::tries(std::span<const Change> changes) const {
    return effects_of(changes) == effects_of(changes_);
}

/// The rest of the trace may have shown that a function is a wrapper, or that it is none.
bool EarlyTrial::edits_alike(const Wrappers& wrappers, std::span<const Party> parties) const {
    const auto effects = effects_of(changes_);
    const auto edited_site = [&](Party party, const Wrappers& known) {
        known.mark(party);
        return effects.find(site_key(party));
    };
    return std::ranges::all_of(parties, [&](const Party& party) {
        return edited_site(party, wrappers) == edited_site(party, wrappers_);
    });
}

bool EarlyTrial::proves(const Recorded& trace, const Wrappers& wrappers,
                        std::span<const Change> changes) {
    if (!tries(changes)) {
        return false;
    }
    const Outcome& outcome = outcome_.get();
    Findings findings = outcome.findings;
    wrappers.mark(findings);
    return edits_alike(wrappers, outcome.parties) &&
           std::ranges::all_of(outcome.open_pairs,
                               [&](const Pair& pair) { return trace.has_no_better(pair); }) &&
           new_findings(trace.findings, findings, true).empty();
}

} // namespace barrier::sync
