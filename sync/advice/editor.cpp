#include "sync/advice/editor.h"

#include "format/commands.h"
#include "sync/advice/sites.h"
#include "sync/plan/writer.h"
#include "sync/rewrite/rewritten.h"

namespace barrier::sync {
namespace {

/// The capture layer records Vulkan's global entries first.
void put_in_order(Barrier& barrier) {
    if (traits(barrier.dialect).is_vulkan) {
        std::stable_partition(barrier.dependencies.begin(), barrier.dependencies.end(), is_global);
    }
}

class EditedSource final : public RefilledSource {
public:
    EditedSource(TraceReader trace, const Wrappers& wrappers, std::span<const Change> changes)
        : trace_(std::move(trace)), editor_(trace_.objects(), wrappers, changes),
          writer_(ready, trace_.info(), trace_.objects(), last_input_id) {}

private:
    bool refill() override {
        const Record* record = trace_.next();
        const auto* submission = std::get_if<Submission>(record);
        if (record == nullptr) {
            writer_.finish(trace_.stuck(), trace_.complete());
        } else if (submission == nullptr) {
            writer_.pass_on(*record);
        } else {
            std::vector<CommandList> lists;
            for (const CommandListId id : submission->lists) {
                lists.push_back({.name = trace_.objects().get(id).name});
            }
            const auto& [commands, notes] = editor_.apply(*submission);
            for (std::size_t index = 0; index < commands.size(); ++index) {
                if (!notes[index].is_gone) {
                    lists[notes[index].list].commands.push_back(*commands[index]);
                }
            }
            writer_.write(*submission, std::move(lists));
        }
        return record != nullptr;
    }

    TraceReader trace_;
    Editor editor_;
    PlanWriter writer_;
};

} // namespace

Editor::Editor(const Objects& objects, const Wrappers& wrappers, std::span<const Change> changes)
    : objects_(objects), wrappers_(wrappers), parties_(objects) {
    for (const Change& change : changes) {
        for (const Edit& edit : change.edits) {
            by_site_[edit.site].push_back(&edit);
        }
    }
}

const Editor::Edits& Editor::edits_at(const Command& command, QueueId queue, std::uint32_t index) {
    static const Edits none;
    const PartyId id = parties_.of(command, queue);
    by_party_.resize(std::max<std::size_t>(by_party_.size(), raw(id) + 1));
    if (by_party_[raw(id)] != nullptr) {
        return *by_party_[raw(id)];
    }
    Party party = parties_.party({.party = id, .command = index});
    wrappers_.mark(party);
    const auto found = by_site_.find(site_key(party));
    const Edits& edits = found != by_site_.end() ? found->second : none;
    by_party_[raw(id)] = party.stack.empty() ? nullptr : &edits;
    return edits;
}

Barrier& Editor::own_copy(std::size_t index) {
    if (copies_[index] == nullptr) {
        result_.commands[index] = copies_[index] = &made_.emplace_back(*result_.commands[index]);
    }
    return std::get<Barrier>(copies_[index]->op);
}

void Editor::replace(std::size_t index, const Edit& edit) {
    Barrier& barrier = own_copy(index);
    std::vector<Dependency> kept;
    for (std::size_t at = 0; edit.action != EditAction::Delete && at < barrier.dependencies.size();
         ++at) {
        Dependency entry = barrier.dependencies[at];
        if (at < edit.entries.size() && edit.widens) {
            widen(entry, edit.entries[at].masks);
        } else if (at < edit.entries.size()) {
            entry = edited_entry(entry, edit.entries[at]);
        }
        kept.insert(kept.end(), at >= edit.entries.size() || edit.entries[at].stays ? 1 : 0, entry);
    }
    barrier.dependencies = std::move(kept);
    if (const auto round = traits(barrier.dialect).round;
        round != nullptr && edit.widens && barrier.origin == BarrierOrigin::Call) {
        round(barrier);
    }
    result_.notes[index].edit = &edit;
    result_.notes[index].is_gone = edit.action == EditAction::Delete;
}

/// A run that has no host stays where it is.
void Editor::move(std::size_t index, const Edit& edit) {
    std::vector<EditedSubmission::Note>& notes = result_.notes;
    for (std::size_t at = index; at < notes.size() && notes[at].list == notes[index].list;
         at += edit.moves_down ? 1 : -1) {
        if (notes[at].edit != nullptr && notes[at].edit->site == edit.host) {
            Barrier& host = own_copy(at);
            for (const Dependency& entry : std::exchange(own_copy(index).dependencies, {})) {
                if (std::ranges::count(host.dependencies, entry) == 0) {
                    host.dependencies.push_back(entry);
                }
            }
            put_in_order(host);
            notes[index].is_gone = true;
            return;
        }
    }
}

void Editor::insert(const std::vector<std::pair<std::uint32_t, const Edit*>>& insertions) {
    const Gaps gaps(result_.commands);
    std::map<std::uint32_t, std::vector<std::pair<const Edit*, CallSiteId>>> by_gap;
    for (const auto& [index, edit] : insertions) {
        auto& here = by_gap[edit->stays_in_pass ? index : gaps.before(index)];
        if (const std::pair added(edit, result_.commands[index]->site);
            std::ranges::count(here, added) == 0) {
            here.push_back(added);
        }
    }
    const EditedSubmission old = std::exchange(result_, {});
    for (std::uint32_t index = 0; index < old.commands.size(); ++index) {
        if (const auto here = by_gap.find(index); here != by_gap.end()) {
            for (const auto& [edit, site] : here->second) {
                result_.commands.push_back(&made_.emplace_back(Command{edit->inserted, site}));
                result_.notes.push_back({old.notes[index].list, edit});
            }
        }
        result_.commands.push_back(old.commands[index]);
        result_.notes.push_back(old.notes[index]);
    }
}

const EditedSubmission& Editor::apply(const Submission& submission) {
    result_.commands.clear();
    result_.notes.clear();
    made_.clear();
    copies_.clear();
    std::vector<std::pair<std::uint32_t, const Edit*>> moves;
    std::vector<std::pair<std::uint32_t, const Edit*>> insertions;
    for (std::uint32_t list = 0; list < submission.lists.size(); ++list) {
        for (const Command& command : objects_.get(submission.lists[list]).commands) {
            const auto index = static_cast<std::uint32_t>(result_.commands.size());
            result_.commands.push_back(&command);
            result_.notes.push_back({list});
            copies_.push_back(nullptr);
            for (const Edit* edit : edits_at(command, submission.queue, index)) {
                if (edit->action == EditAction::InsertBefore) {
                    insertions.emplace_back(index, edit);
                } else if (std::holds_alternative<Barrier>(command.op)) {
                    replace(index, *edit);
                    moves.insert(moves.end(), edit->action == EditAction::Move ? 1 : 0,
                                 {index, edit});
                }
            }
        }
    }
    for (const auto& [index, edit] : moves) {
        move(index, *edit);
    }
    if (!insertions.empty()) {
        insert(insertions);
    }
    return result_;
}

std::unique_ptr<RecordSource> edited(TraceReader trace, const Wrappers& wrappers,
                                     std::span<const Change> changes) {
    return std::make_unique<EditedSource>(std::move(trace), wrappers, changes);
}

} // namespace barrier::sync
