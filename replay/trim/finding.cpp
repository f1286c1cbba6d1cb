// Delta debugging: take something away, check again, and put it back if the hazard has changed.
#include "replay/trim/finding.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "format/error.h"
#include "format/io/frame_reader.h"
#include "format/io/trace_output.h"
#include "platform/paths.h"
#include "replay/trim/excerpt.h"
#include "sync/check.h"
#include "sync/hazards/party_table.h"

namespace barrier::replay {
namespace {

/// The kind, and the two commands as far as they stay the same while others go.
std::string actors_of(const sync::Hazard& hazard) {
    std::string text(sync::kind_name(hazard.kind));
    for (const sync::Party* party : {&hazard.earlier, &hazard.later}) {
        text += '\n' + party->what + '\n' + party->pipeline;
        for (const StackFrame& frame : party->stack) {
            text += ' ' + sync::frame_text(frame);
        }
    }
    return text;
}

/// Without the places, a barrier could go and leave two other commands with a hazard like it.
bool is_same_hazard(const sync::Hazard& found, const sync::Hazard& wanted,
                    const std::vector<sync::Place>& parties) {
    const auto is_same = [&](const sync::Party& now, const sync::Party& before) {
        // The host's acts, and a submission's own, have no command.
        return now.label == before.label && now.stage == before.stage &&
               now.access == before.access && now.place.serial == before.place.serial &&
               ((now.place.command == 0 && before.place.command == 0) ||
                std::count(parties.begin(), parties.end(), now.place) != 0);
    };
    const auto masks = [](const sync::Hazard& hazard) {
        const Dependency& d = hazard.missing;
        return std::tuple(d.src_stages, d.src_access, d.dst_stages, d.dst_access);
    };
    return is_same(found.earlier, wanted.earlier) && is_same(found.later, wanted.later) &&
           found.resource == wanted.resource && found.part == wanted.part &&
           found.cause == wanted.cause && found.fix == wanted.fix &&
           masks(found) == masks(wanted) && actors_of(found) == actors_of(wanted);
}

std::uint64_t occurrences(const std::vector<sync::Hazard>& hazards) {
    std::uint64_t sum = 0;
    for (const sync::Hazard& hazard : hazards) {
        sum += hazard.count;
    }
    return sum;
}

class Shrinker {
public:
    Shrinker(Excerpt& excerpt, const sync::Hazard& wanted, std::vector<sync::Hazard> all)
        : excerpt_(excerpt), wanted_(wanted) {
        take(std::move(all));
    }

    /// Whether the excerpt shows the hazard, and none that it didn't show the last time.
    bool holds() {
        try {
            ExcerptTrace trace = excerpt_.trace();
            TraceReader reader(std::move(trace.records));
            std::vector<sync::Hazard> found = sync::find_hazards(reader).findings.hazards;
            const auto is_wanted = [&](const sync::Hazard& each) {
                return is_same_hazard(each, wanted_, trace.parties);
            };
            const auto is_known = [&](const sync::Hazard& each) {
                return known_.contains(actors_of(each));
            };
            if (std::none_of(found.begin(), found.end(), is_wanted) ||
                !std::all_of(found.begin(), found.end(), is_known) ||
                occurrences(found) > occurrences(hazards_)) {
                return false;
            }
            take(std::move(found));
            return true;
        } catch (const BadInput&) {
            return false;
        }
    }

    void run() {
        do {
            progress_ = false;
            shrink(excerpt_.steps, 0);
            for (ExcerptStep& step : excerpt_.steps) {
                shrink(step.commands, 0);
            }
            for (ExcerptStep& step : excerpt_.steps) {
                shrink_inside(step);
            }
            shrink(excerpt_.addressed, 0);
        } while (progress_);
        for (ExcerptStep& step : excerpt_.steps) {
            for (ExcerptCommand& each : step.commands) {
                if (auto* update = std::get_if<UpdateBuffer>(&each.command.op)) {
                    blank(update->bytes);
                }
            }
        }
    }

    [[nodiscard]] std::size_t hazard_count() const { return hazards_.size(); }

private:
    void take(std::vector<sync::Hazard> hazards) {
        hazards_ = std::move(hazards);
        known_.clear();
        std::ranges::transform(hazards_, std::inserter(known_, known_.end()), actors_of);
    }

    /// Tries to take away runs of items, from all of them down to single ones.
    template <class T> void shrink(std::vector<T>& items, std::size_t least) {
        for (auto run = std::ssize(items); run > 0; run = run == 1 ? 0 : (run + 1) / 2) {
            for (std::ptrdiff_t at = 0; at < std::ssize(items);) {
                const auto end = std::min(at + run, std::ssize(items));
                std::vector<T> taken(std::move_iterator(items.begin() + at),
                                     std::move_iterator(items.begin() + end));
                items.erase(items.begin() + at, items.begin() + end);
                if (items.size() >= least && holds()) {
                    progress_ = true;
                } else {
                    items.insert(items.begin() + at, std::move_iterator(taken.begin()),
                                 std::move_iterator(taken.end()));
                    at = end;
                }
            }
        }
    }

    /// Zeroes all words but those that the hazard rests on: addresses, indices and arguments.
    void blank(std::span<std::uint8_t> bytes) {
        const std::vector<std::uint8_t> kept(bytes.begin(), bytes.end());
        std::ranges::fill(bytes, 0);
        if (std::ranges::equal(bytes, kept) || holds()) {
            return;
        }
        std::ranges::copy(kept, bytes.begin());
        if (const std::size_t half = bytes.size() / 8 * 4; half != 0) {
            blank(bytes.first(half));
            blank(bytes.subspan(half));
        }
    }

    void shrink_inside(ExcerptStep& step) {
        if (auto* submission = std::get_if<Submission>(&step.record)) {
            shrink(submission->waits, 0);
            shrink(submission->signals, 0);
        } else if (auto* write = std::get_if<HostWrite>(&step.record)) {
            if (const BlobId data = std::exchange(write->data, BlobId::None);
                data != BlobId::None && !holds()) {
                write->data = data;
            } else {
                shrink(write->ranges, 1);
            }
        }
        for (ExcerptCommand& each : step.commands) {
            if (auto* barrier = std::get_if<Barrier>(&each.command.op)) {
                shrink(barrier->dependencies, 1);
            }
        }
    }

    Excerpt& excerpt_;
    const sync::Hazard& wanted_;
    std::vector<sync::Hazard> hazards_;
    std::set<std::string> known_;
    bool progress_ = false;
};

/// The hazard's first frame and `lead` frames before it. A deadlock shows only at the trace's end.
Excerpt read_excerpt(TraceReader reader, FrameRule rule, const sync::Hazard& hazard,
                     std::uint64_t lead) {
    TraceInfo info = reader.info();
    // No barrier may be left to show which dialect the fix is in.
    if (hazard.remedy) {
        info.dialect = hazard.remedy->added.dialect;
    }
    Excerpt excerpt(info, hazard);
    FrameCounter frames(rule, reader.info().first_frame);
    const bool to_the_end = hazard.kind == sync::HazardKind::Deadlock;
    while (const Record* record = reader.next()) {
        frames.take(*record);
        if (frames.frame() > hazard.first_frame && !to_the_end) {
            return excerpt;
        }
        if (frames.frame() + lead < hazard.first_frame) {
            excerpt.skip(*record, reader.objects());
        } else {
            excerpt.add(*record, reader.objects());
        }
    }
    for (const Record& record : to_the_end ? reader.stuck() : std::vector<Record>()) {
        excerpt.add(record, reader.objects());
        excerpt.steps.back().is_stuck = true;
    }
    return excerpt;
}

} // namespace

FindingTrimResult trim_to_finding(const std::filesystem::path& input,
                                  const std::function<TraceReader()>& open, std::uint64_t number,
                                  const std::filesystem::path& output) {
    TraceReader whole = open();
    const std::vector<sync::Hazard> each = sync::find_hazards(whole).findings.hazards;
    const std::vector<sync::Hazard> all = sync::one_for_each_cause(each);
    if (number == 0 || number > all.size()) {
        throw BadInput(fmt::format("{}: there is no hazard {}; the trace has {}",
                                   platform::to_utf8(input), number, all.size()));
    }
    const sync::Hazard& hazard = all[number - 1];
    const FrameRule rule = frame_rule_of(input);
    TraceOutput file(output);
    // An excerpt is held in memory, so it reaches back no further than it must.
    for (std::uint64_t lead = 2;; lead *= 8) {
        Excerpt excerpt = read_excerpt(open(), rule, hazard, lead);
        Shrinker shrinker(excerpt, hazard, each);
        if (shrinker.holds()) {
            shrinker.run();
            const ExcerptTrace trace = excerpt.trace();
            FindingTrimResult result{hazard, 0, trace.commands, shrinker.hazard_count() - 1};
            for (const Record& record : trace.records) {
                result.submissions += std::holds_alternative<Submission>(record) ? 1 : 0;
                file.write(record);
            }
            file.commit();
            return result;
        }
        if (lead >= hazard.first_frame) {
            throw BadInput(fmt::format("{}: hazard {} can't be cut out; try --frames {}-{}",
                                       platform::to_utf8(input), number, whole.info().first_frame,
                                       hazard.first_frame));
        }
    }
}

} // namespace barrier::replay
