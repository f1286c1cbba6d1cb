// Spares a barrier on a whole pool a visit to each of its ranges, each time that it runs.
#pragma once

#include "sync/tracker/past_access.h"

namespace barrier::sync {

/// For the last few different dependencies on one buffer's memory: the spans that may hold an
/// access which that dependency has not marked yet.
class CoveredRanges {
public:
    /// Call it wherever an access is added.
    void reopen(Span span) {
        for (Known& each : known_) {
            each.open.push_back(span);
        }
        if (!known_.empty() && ++reopened_ > most_spans) {
            *this = {};
        }
    }

    /// The parts of `whole` to visit for this mark. Give back with keep_open() those that stay so.
    std::vector<Span> take(Span whole, AccessGuarantee mark, bool marks_reads) {
        mark.time = 0;
        reopened_ = 0;
        const auto found = std::ranges::find_if(known_, [&](const Known& each) {
            return each.whole == whole && each.mark == mark && each.marks_reads == marks_reads;
        });
        std::vector<Span> open{whole};
        if (found != known_.end()) {
            open = merged_within(std::move(found->open), whole);
            known_.erase(found);
        } else if (known_.size() == most_known) {
            known_.erase(known_.begin());
        }
        std::erase_if(known_, [](const Known& each) { return each.open.size() > most_spans; });
        known_.push_back({whole, mark, marks_reads});
        return open;
    }

    void keep_open(Span span) { known_.back().open.push_back(span); }

private:
    static constexpr std::size_t most_known = 8;
    static constexpr std::size_t most_spans = 1 << 16;

    struct Known {
        Span whole;
        AccessGuarantee mark;
        bool marks_reads = false;
        std::vector<Span> open;
    };

    static std::vector<Span> merged_within(std::vector<Span> spans, Span whole) {
        std::ranges::sort(spans, {}, &Span::begin);
        std::vector<Span> merged;
        for (const Span span : spans) {
            const Span part{std::max(span.begin, whole.begin), std::min(span.end, whole.end)};
            if (!merged.empty() && part.begin <= merged.back().end) {
                merged.back().end = std::max(merged.back().end, part.end);
            } else if (part.begin < part.end) {
                merged.push_back(part);
            }
        }
        return merged;
    }

    std::vector<Known> known_;
    std::size_t reopened_ = 0;
};

} // namespace barrier::sync
