#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <utility>

namespace barrier {

/// From `begin` up to `end`: bytes, or numbered subresources.
struct Span {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    [[nodiscard]] bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
    bool operator==(const Span&) const = default;
};

/// A value for every number, stored as runs.
template <class T> class IntervalMap {
public:
    IntervalMap() : IntervalMap(T{}) {}
    explicit IntervalMap(T initial) { runs_.emplace(0, std::move(initial)); }

    /// Calls `visit(span, value)` for the runs that make up `span`, which are split at its ends.
    template <class F> void visit(Span span, F&& visit) {
        if (span.begin < span.end) {
            visit_from(split(span.begin), span.end, visit);
        }
    }

    /// The same, and afterwards joins runs that have become equal.
    template <class F> void update(Span span, F&& visit) {
        if (span.begin >= span.end) {
            return;
        }
        auto run = split(span.begin);
        visit_from(run, span.end, visit);
        if (run != runs_.begin()) {
            --run;
        }
        for (auto next = std::next(run); next != runs_.end() && next->first <= span.end;) {
            if (next->second == run->second) {
                next = runs_.erase(next);
            } else {
                run = next++;
            }
        }
    }

    [[nodiscard]] const T& at(std::uint64_t number) const {
        return std::prev(runs_.upper_bound(number))->second;
    }

    [[nodiscard]] std::size_t runs() const { return runs_.size(); }

private:
    using Iterator = typename std::map<std::uint64_t, T>::iterator;

    Iterator split(std::uint64_t at) {
        const auto after = runs_.upper_bound(at);
        const auto run = std::prev(after);
        return run->first == at ? run : runs_.emplace_hint(after, at, run->second);
    }

    template <class F> void visit_from(Iterator run, std::uint64_t end, F& visit) {
        while (run->first < end) {
            auto next = std::next(run);
            if (next == runs_.end() || next->first > end) {
                next = runs_.emplace_hint(next, end, run->second);
            }
            visit(Span{run->first, next->first}, run->second);
            run = next;
        }
    }

    std::map<std::uint64_t, T> runs_;
};

} // namespace barrier
