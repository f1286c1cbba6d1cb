#include "sync/advice/proof.h"

#include <fmt/core.h>

#include "format/commands.h"

namespace barrier::sync {
namespace {

class Comparison final : public CheckListener {
public:
    Comparison(const Recorded& trace, Trial& trial) : before_(trace), trial_(trial) {}

    void begin(const Objects& objects, const Submission& submission, const EditedSubmission& edited,
               StepId id) {
        for (auto& [edit, runs] : runs_) {
            runs.last = runs.coming.empty() ? runs.last : runs.coming.back();
            runs.coming.clear();
        }
        std::size_t index = 0;
        for_each_command(objects, submission, [&](const Command& command) {
            if (const Edit* edit = edited.notes[index++].edit) {
                Runs& runs = runs_[edit];
                runs.coming.push_back(id + static_cast<std::uint32_t>(index));
                for (const Dependency& entry : std::get<Barrier>(command.op).dependencies) {
                    runs.resources.insert(resource_of(entry));
                }
            }
        });
    }

private:
    struct Runs {
        StepId last{};
        std::deque<StepId> coming;
        std::set<ObjectId> resources;
    };

    void on_conflict(const Conflict& conflict) override {
        if (conflict.ordering.is_sure()) {
            return;
        }
        const Pair pair = Pair::of(conflict);
        if (!before_.has_no_better(pair)) {
            blame(pair);
        }
    }

    /// Those between the two that name the resource or all memory, and without any, all between.
    void blame(const Pair& pair) {
        std::vector<const Edit*> between;
        std::vector<const Edit*> near;
        for (auto& [edit, runs] : runs_) {
            for (; !runs.coming.empty() && runs.coming.front() <= pair.later;
                 runs.coming.pop_front()) {
                runs.last = runs.coming.front();
            }
            if (runs.last >= pair.earlier) {
                between.push_back(edit);
                near.insert(near.end(),
                            runs.resources.contains(pair.resource) ||
                                    runs.resources.contains(ObjectId::None)
                                ? 1
                                : 0,
                            edit);
            }
        }
        for (const Edit* edit : near.empty() ? between : near) {
            trial_.blamed.insert(edit->site);
        }
        trial_.has_lost_a_pair = true;
    }

    const Recorded& before_;
    Trial& trial_;
    std::map<const Edit*, Runs> runs_;
};

} // namespace

bool Recorded::has_no_better(const Pair& pair) const {
    const auto [first, last] =
        std::equal_range(open_pairs.begin(), open_pairs.end(), pair,
                         [](const Pair& a, const Pair& b) { return a.later < b.later; });
    return std::any_of(first, last, [&](const Pair& input) {
        return input.earlier == pair.earlier && input.resource == pair.resource &&
               input.span.overlaps(pair.span) && pair.is_no_worse_than(input);
    });
}

Trial try_changes(const Recorded& trace, const Wrappers& wrappers, std::span<const Change> changes,
                  bool compare) {
    Trial trial;
    TraceReader reader = trace.open();
    Comparison comparison(trace, trial);
    Checker checker(reader.objects(), reader.info(), compare ? &comparison : nullptr,
                    trace.refiner);
    Editor editor(reader.objects(), wrappers, changes);
    while (const Record* record = reader.next()) {
        const auto* submission = std::get_if<Submission>(record);
        const EditedSubmission* edited =
            submission != nullptr ? &editor.apply(*submission) : nullptr;
        if (edited != nullptr && compare) {
            comparison.begin(reader.objects(), *submission, *edited, checker.next_id());
        }
        for (std::size_t index = 0; edited != nullptr && !compare && index < edited->notes.size();
             ++index) {
            if (const Edit* edit = edited->notes[index].edit) {
                ++trial.runs[{edit->site, edit->action}];
            }
        }
        checker.take(*record, reader.late_writes(),
                     edited != nullptr ? &edited->commands : nullptr);
    }
    checker.finish(reader.stuck());
    checker.log().move_into(trial.findings);
    wrappers.mark(trial.findings);
    return trial;
}

std::string cause_key(const Hazard& hazard) {
    const auto key = [](const Party& party) {
        return party.stack.empty() ? party.what : site_key(party);
    };
    return fmt::format("{}\n{}\n{}\n{}", kind_name(hazard.kind), hazard.is_warning,
                       key(hazard.earlier), key(hazard.later));
}

std::vector<const Hazard*> new_findings(const Findings& before, const Findings& after,
                                        bool warnings) {
    std::map<std::string, std::uint64_t> known;
    for (const auto* list : {&before.hazards, &before.warnings}) {
        for (const Hazard& hazard : *list) {
            known[cause_key(hazard)] += hazard.count;
        }
    }
    std::vector<const Hazard*> found;
    for (const auto* list : {&after.hazards, &after.warnings}) {
        for (const Hazard& hazard : *list) {
            std::uint64_t& left = known[cause_key(hazard)];
            if (hazard.count > left && (warnings || !hazard.is_warning)) {
                found.push_back(&hazard);
            }
            left -= std::min(left, hazard.count);
        }
    }
    return found;
}

} // namespace barrier::sync
