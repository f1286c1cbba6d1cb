#include "sync/check.h"

#include "format/commands.h"
#include "sync/advice/attribution.h"
#include "sync/advice/changes.h"
#include "sync/advice/fixes.h"
#include "sync/advice/joins.h"
#include "sync/advice/narrowing.h"
#include "sync/advice/patterns.h"
#include "sync/early_trial.h"

namespace barrier::sync {
namespace {

class CallCounter final : public CheckListener {
public:
    FrameTally* tally = nullptr;

private:
    void on_command(const Command& command, std::span<const Use> /*uses*/, bool /*opaque*/,
                    const Origin& origin) override {
        if (barrier_call(command) != nullptr) {
            tally->count_call(origin);
        }
    }
};

/// With `may_give_up` it does so at a hazard whose fix needs gather().
std::optional<CheckResult> follow(TraceReader& trace, const FrameChoice& frames, Wrappers& wrappers,
                                  const MakeRefiner& refiner, bool may_give_up) {
    CallCounter counter;
    Checker checker(trace.objects(), trace.info(), &counter, refiner);
    FrameTally tally(frames, trace.info(), checker.log(), checker.parties());
    counter.tally = &tally;
    while (const Record* record = trace.next()) {
        tally.begin(*record);
        checker.take(*record, trace.late_writes());
        if (may_give_up && checker.log().hazard_count() != 0 &&
            needs_sites(checker.log().newest())) {
            return std::nullopt;
        }
    }
    tally.end();
    checker.finish(trace.stuck());
    wrappers.learn(checker.parties().all());
    return tally.result(trace);
}

/// Guesses the changes each time that the commands have doubled, and keeps a trial of them running.
struct Guesser {
    void guess(const Origin& now, const PartyTable& parties, const OpenInput& open,
               Wrappers wrappers, CallLog& log) {
        due = std::uint64_t{raw(now.id)} * 2;
        wrappers.learn(parties.all());
        // A trace this long most likely has a second frame.
        const bool has_seen_a_seam = std::exchange(log.has_seen_a_seam, true);
        Sites sites(log, wrappers);
        narrow(sites, log);
        join(sites, log);
        log.has_seen_a_seam = has_seen_a_seam;
        std::vector<Change> changes = changes_of(sites);
        if (changes.empty()) {
            trial.reset();
        } else if (!trial || !trial->tries(changes)) {
            trial.emplace(open, std::move(wrappers), std::move(changes));
        }
    }

    std::uint64_t due = UINT64_MAX;
    std::optional<EarlyTrial> trial;
};

/// As follow(), and notes what each barrier call is needed for.
CheckResult gather(Recorded& recorded, const FrameChoice& frames, Wrappers& wrappers, CallLog& log,
                   Guesser& guesser) {
    TraceReader trace = recorded.open();
    Lookahead lookahead;
    Survey survey(trace.objects(), trace.info(), lookahead, false);
    Attribution attribution(trace.objects(), trace.info().contract, survey, lookahead.pins, log);
    FrameTally tally(frames, trace.info(), survey.log(), survey.parties());
    Plan plan;
    while (const Record* record = trace.next()) {
        tally.begin(*record);
        if (const auto* submission = std::get_if<Submission>(record)) {
            plan.clear();
            const Origin origin = survey.submission(*record, trace.late_writes(), plan);
            attribution.submission(*submission, origin, plan, tally.is_budgeted());
            for (std::size_t index = 0; index < plan.steps.size(); ++index) {
                if (barrier_call(*plan.commands[index]) != nullptr) {
                    tally.count_call(plan.steps[index].origin);
                }
            }
            if (raw(origin.id) >= guesser.due) {
                guesser.guess(origin, survey.parties(), recorded.open, wrappers, log);
            }
        } else {
            attribution.host(*record, survey.host(*record));
        }
        std::ranges::copy_if(survey.pairs(), std::back_inserter(recorded.open_pairs),
                             [](const Pair& pair) { return !pair.ordering.is_sure(); });
    }
    tally.end();
    survey.finish(trace.stuck());
    attribution.finish();
    wrappers.learn(survey.parties().all());
    CheckResult result = tally.result(trace);
    log.has_seen_a_seam |= result.frames > 1 || trace.info().contract == Contract::Isolated;
    return result;
}

/// The sites to leave alone, for the changes to hold in every trace. Nothing if they hold.
std::optional<std::set<std::string>> objections(std::span<const Recorded> traces,
                                                const Wrappers& wrappers,
                                                std::span<const Change> changes,
                                                std::optional<EarlyTrial>& early) {
    std::optional<std::set<std::string>> sites;
    if (early && early->proves(traces.front(), wrappers, changes)) {
        return sites;
    }
    for (const Recorded& trace : changes.empty() ? std::span<const Recorded>() : traces) {
        Trial trial = try_changes(trace, wrappers, changes, true);
        const std::vector<const Hazard*> added = new_findings(trace.findings, trial.findings, true);
        if (!trial.has_lost_a_pair && added.empty()) {
            continue;
        }
        for (const Hazard* hazard : trial.has_lost_a_pair ? std::vector<const Hazard*>() : added) {
            trial.blamed.insert({site_key(hazard->earlier), site_key(hazard->later)});
        }
        (sites ? *sites : sites.emplace()).merge(trial.blamed);
    }
    return sites;
}

/// Pins each site that a failed proof blames, and plans again.
Sites tuned(const Sites& written, const CallLog& log, std::span<const Recorded> traces,
            const Wrappers& wrappers, std::optional<EarlyTrial>& early) {
    constexpr int most_rounds = 8;
    Sites start = written;
    for (int round = 1;; ++round) {
        Sites sites = start;
        narrow(sites, log);
        // A join makes its call stronger for some pairs, so the others are proved without it.
        const bool has_chains = std::ranges::any_of(
            sites.all, [](const Site& site) { return site.call.pin == Pin::Chain; });
        const std::vector<Change> narrowed = changes_of(sites);
        join(sites, log);
        const bool has_joins =
            std::ranges::any_of(sites.all, [](const Site& site) { return site.host.has_value(); });
        auto blamed =
            has_joins && has_chains ? objections(traces, wrappers, narrowed, early) : std::nullopt;
        blamed = blamed ? blamed : objections(traces, wrappers, changes_of(sites), early);
        if (!blamed) {
            return sites;
        }
        const bool is_known =
            round < most_rounds && std::ranges::any_of(sites.all, [&](const Site& site) {
                return site.is_edited && blamed->contains(site.key);
            });
        for (std::size_t index = 0; index < sites.all.size(); ++index) {
            if (sites.all[index].is_edited &&
                (!is_known || blamed->contains(sites.all[index].key))) {
                start.all[index].call.pin = Pin::Chain;
            }
        }
    }
}

bool has_any(const Findings& findings, bool (*is_such)(const Hazard&)) {
    return std::ranges::any_of(findings.hazards, is_such) ||
           std::ranges::any_of(findings.warnings, is_such);
}

bool has_remedy(const Hazard& hazard) { return hazard.remedy.has_value(); }

void mark_wrappers(CheckResult& result, const Wrappers& wrappers) {
    wrappers.mark(result.findings);
    for (auto& [party, count] : result.busiest.callers) {
        wrappers.mark(party);
    }
}

} // namespace

CheckResult find_hazards(TraceReader& trace, const FrameChoice& frames) {
    Wrappers wrappers;
    CheckResult result = follow(trace, frames, wrappers, {}, false).value_or(CheckResult());
    mark_wrappers(result, wrappers);
    return result;
}

Examination examine(std::span<const OpenInput> traces, const CheckOptions& options) {
    Examination all{.wrappers = Wrappers(options.wrappers)};
    std::vector<FrameChoice> frames = options.frames;
    frames.resize(traces.size());
    std::optional<CheckResult> followed;
    if (options.hazards_only && traces.size() == 1) {
        TraceReader trace = traces.front()();
        followed = follow(trace, frames.front(), all.wrappers, options.refiner, !options.refiner);
        if (followed && !has_any(followed->findings, has_remedy)) {
            mark_wrappers(all.results.emplace_back(std::move(*followed)), all.wrappers);
            return all;
        }
    }
    CallLog log;
    std::vector<Recorded> recorded;
    Guesser guesser;
    if (options.early_proof && traces.size() == 1 && !options.hazards_only) {
        guesser.due = *options.early_proof;
    }
    // Fixes are proved in all frames, so the reported ones don't tell what they need.
    const bool gathers =
        !followed || frames.front().reported || has_any(followed->findings, needs_sites);
    for (std::size_t index = 0; index < traces.size(); ++index) {
        Recorded& trace = recorded.emplace_back(Recorded{traces[index]});
        all.results.push_back(gathers ? gather(trace, frames[index], all.wrappers, log, guesser)
                                      : CheckResult());
    }
    if (followed) {
        all.results.front() = std::move(*followed);
        recorded.front().refiner = options.refiner;
    }
    for (std::size_t index = 0; index < traces.size(); ++index) {
        mark_wrappers(all.results[index], all.wrappers);
        recorded[index].findings =
            frames[index].reported ? try_changes(recorded[index], all.wrappers, {}, false).findings
                                   : all.results[index].findings;
    }
    const Sites written(log, all.wrappers);
    all.advice.changes = prove_fixes(recorded, written, all.wrappers);
    for (std::size_t index = 0; index < traces.size(); ++index) {
        if (frames[index].reported) {
            copy_fixes(recorded[index].findings, all.results[index].findings);
        } else {
            all.results[index].findings = recorded[index].findings;
        }
    }
    if (options.hazards_only) {
        return all;
    }
    Sites untouched = written;
    for (const Change& fix : all.advice.changes) {
        if (const auto site = untouched.by_key.find(fix.edits.front().site);
            site != untouched.by_key.end()) {
            untouched.all[site->second].call.pin = Pin::Hazard;
        }
    }
    const Sites sites = tuned(untouched, log, recorded, all.wrappers, guesser.trial);
    std::ranges::move(changes_of(sites), std::back_inserter(all.advice.changes));
    std::vector<Waste>& waste = all.results.front().findings.waste;
    waste = waste_of(sites, all.advice.changes);
    add_patterns(sites, all.advice, waste);
    all.advice.saw_one_frame = !log.has_seen_a_seam;
    return all;
}

} // namespace barrier::sync
