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
        if (span.begin >= span.end) {
            return;
        }
        if (span == recent_.span) {
            visit(span, *recent_.value);
            return;
        }
        const auto run = split(span.begin);
        visit_from(run, span.end, visit);
        remember(run, span);
    }

    /// The same, and afterwards joins runs that have become equal.
    template <class F> void update(Span span, F&& visit) {
        this->visit(span, visit);
        const bool stands_apart =
            span == recent_.span && span.begin < span.end && !(*recent_.value == *recent_.after) &&
            (recent_.before == nullptr || !(*recent_.value == *recent_.before));
        if (span.begin < span.end && !stands_apart) {
            join(span);
        }
    }

    [[nodiscard]] const T& at(std::uint64_t number) const {
        return std::prev(runs_.upper_bound(number))->second;
    }

    [[nodiscard]] std::size_t runs() const { return runs_.size(); }

private:
    using Iterator = typename std::map<std::uint64_t, T>::iterator;

    /// The last span that was exactly one run. Most resources are used whole, again and again.
    struct Recent {
        Recent() = default;
        Recent(const Recent& /*of another map*/) noexcept {}
        Recent& operator=(const Recent& /*of another map*/) noexcept { // NOLINT: keeps nothing
            span = {};
            return *this;
        }
        ~Recent() = default;

        Span span;
        T* before = nullptr;
        T* value = nullptr;
        T* after = nullptr;
    };

    void remember(Iterator run, Span span) {
        const auto next = std::next(run);
        recent_.span = next->first == span.end ? span : Span{};
        recent_.before = span.begin != 0 ? &std::prev(run)->second : nullptr;
        recent_.value = &run->second;
        recent_.after = &next->second;
    }

    void join(Span span) {
        recent_.span = {};
        auto run = runs_.find(span.begin);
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
    Recent recent_;
};

} // namespace barrier
