#include "sync/advice/moves.h"

#include <list>

#include <fmt/core.h>

#include "format/commands.h"
#include "sync/hazards/party_table.h"

namespace barrier::sync {
namespace {

/// A whole pass moves as one.
bool starts_a_unit(const Command& command) {
    return std::holds_alternative<BeginPass>(command.op) ||
           (traits(command.op).place == PassPlace::Outside &&
            traits(command.op).kind != CommandKind::Synchronization);
}

const Submission* next_submission(TraceReader& trace) {
    while (const Record* record = trace.next()) {
        if (const auto* submission = std::get_if<Submission>(record)) {
            return submission;
        }
    }
    return nullptr;
}

std::string name_of_work(Party party, const Wrappers& wrappers, bool with_site) {
    constexpr std::size_t longest = 24;
    wrappers.mark(party);
    const std::string name =
        (party.label.empty() ? party.pipeline : party.label).substr(0, longest);
    return (party.what == "load operation" ? "pass" : party.what) +
           (name.empty() ? "" : " \"" + name + '"') + (with_site ? " at " + place_text(party) : "");
}

struct Moved {
    std::uint64_t count = 0;
    Origin command;
    Origin anchor;
};

} // namespace

Pattern moves_between(TraceReader original, TraceReader reordered, const Wrappers& wrappers) {
    constexpr int most_passed = 4096;
    PartyTable parties(original.objects());
    std::map<std::pair<PartyId, PartyId>, Moved> moves;
    std::uint64_t all = 0;
    const Submission* after = nullptr;
    for (const Submission* before = nullptr; (before = next_submission(original)) != nullptr &&
                                             (after = next_submission(reordered)) != nullptr;) {
        std::list<std::pair<const Command*, Origin>> waiting;
        std::uint32_t index = 0;
        for_each_command(original.objects(), *before, [&](const Command& command) {
            const Origin origin{.party = parties.of(command, before->queue),
                                .command = index++,
                                .serial = before->serial};
            if (starts_a_unit(command)) {
                waiting.emplace_back(&command, origin);
            }
        });
        for_each_command(reordered.objects(), *after, [&](const Command& command) {
            auto found = starts_a_unit(command) ? waiting.begin() : waiting.end();
            for (int left = most_passed; found != waiting.end() && found->first->op != command.op;
                 --left) {
                found = left == 0 ? waiting.end() : std::next(found);
            }
            if (found != waiting.end() && found != waiting.begin()) {
                const Origin& anchor = waiting.front().second;
                ++moves
                      .try_emplace({found->second.party, anchor.party},
                                   Moved{0, found->second, anchor})
                      .first->second.count;
                ++all;
            }
            if (found != waiting.end()) {
                waiting.erase(found);
            }
        });
    }
    std::vector<Moved> ranked;
    std::ranges::transform(moves, std::back_inserter(ranked),
                           [](const auto& entry) { return entry.second; });
    std::ranges::stable_sort(ranked, std::greater(), &Moved::count);
    Pattern pattern{
        .kind = PatternKind::Reorder,
        .title = fmt::format(
            "{} commands can move up past work that they don't depend on, and share its barriers",
            all)};
    for (const Moved& move : ranked) {
        const Party moved = parties.party(move.command);
        const Party anchor = parties.party(move.anchor);
        const bool with_sites = !moved.stack.empty() && moved.stack != anchor.stack;
        pattern.where = pattern.details.empty() ? moved : pattern.where;
        pattern.details.insert(
            pattern.details.end(),
            {fmt::format("move {} before {}", name_of_work(moved, wrappers, with_sites),
                         name_of_work(anchor, wrappers, with_sites)),
             fmt::format("  {} of them, first in submission {}: command {} before command {}",
                         move.count, moved.place.serial, moved.place.command + 1,
                         anchor.place.command + 1)});
    }
    wrappers.mark(pattern.where);
    return pattern;
}

} // namespace barrier::sync
