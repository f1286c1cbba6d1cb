// Ranges of bytes or of numbered subresources, and values that vary over them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <variant>
#include <vector>

namespace barrier {

/// From `begin` up to, and without, `end`.
struct Span {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    [[nodiscard]] bool empty() const { return begin >= end; }
    [[nodiscard]] std::uint64_t size() const { return end - begin; }
    [[nodiscard]] Span within(Span other) const {
        return {std::max(begin, other.begin), std::min(end, other.end)};
    }
    [[nodiscard]] bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
    bool operator==(const Span&) const = default;
};

/// Of a ByteRange, or anything else with an offset and a size.
template <class Bytes> Span span_of(const Bytes& bytes) {
    return {bytes.offset, bytes.offset + bytes.size};
}

inline constexpr Span all_bytes{0, UINT64_MAX};

/// Appends a span that starts no earlier than the last one, and joins the two if they meet.
inline void append_span(std::vector<Span>& spans, Span span) {
    if (!spans.empty() && spans.back().end >= span.begin) {
        spans.back().end = std::max(spans.back().end, span.end);
    } else {
        spans.push_back(span);
    }
}

/// A value for every number, stored as runs, which are changed in place.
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

/// A value for some numbers. Neighbours with equal values are one piece. Unlike an IntervalMap, an
/// empty one allocates nothing.
template <class T> class RangeMap {
public:
    void assign(Span span, const T& value = {}) {
        if (span.empty()) {
            return;
        }
        if (const auto at = first_after(span.begin);
            at != pieces_.end() && at->second.begin <= span.begin && at->first >= span.end &&
            at->second.value == value) {
            return;
        }
        erase(span);
        if (const auto left = pieces_.find(span.begin);
            left != pieces_.end() && left->second.value == value) {
            span.begin = left->second.begin;
            pieces_.erase(left);
        }
        const auto right = first_after(span.end);
        if (right != pieces_.end() && right->second.begin == span.end &&
            right->second.value == value) {
            right->second.begin = span.begin;
        } else {
            pieces_.emplace_hint(right, span.end, Piece{span.begin, value});
        }
    }

    void erase(Span span) {
        auto at = first_after(span.begin);
        while (!span.empty() && at != pieces_.end() && at->second.begin < span.end) {
            if (at->second.begin < span.begin) {
                pieces_.emplace_hint(at, span.begin, at->second);
            }
            if (at->first > span.end) {
                at->second.begin = span.end;
                return;
            }
            at = pieces_.erase(at);
        }
    }

    /// Calls `visit(part, value)` for each part of `span`, in order; in a gap the value is null.
    /// The visitor may change the map within its part.
    template <class F> void for_each_part(Span span, F&& visit) const {
        while (!span.empty()) {
            const auto at = first_after(span.begin);
            Span part = span;
            if (at != pieces_.end() && at->second.begin <= span.begin) {
                part.end = std::min(span.end, at->first);
                const T value = at->second.value;
                visit(part, &value);
            } else {
                part.end = at == pieces_.end() ? span.end : std::min(span.end, at->second.begin);
                visit(part, static_cast<const T*>(nullptr));
            }
            span.begin = part.end;
        }
    }

    /// Calls `visit(part)` for each part of `span` that has a value.
    template <class F> void for_each(Span span, F&& visit) const {
        for_each_part(span, [&](Span part, const T* value) {
            if (value != nullptr) {
                visit(part);
            }
        });
    }

    template <class F> void for_each_gap(Span span, F&& visit) const {
        for_each_part(span, [&](Span part, const T* value) {
            if (value == nullptr) {
                visit(part);
            }
        });
    }

    /// Assigns the default value, and returns the parts of `span` that had none.
    std::vector<Span> cover(Span span) {
        std::vector<Span> fresh;
        for_each_gap(span, [&](Span gap) { fresh.push_back(gap); });
        assign(span);
        return fresh;
    }

    [[nodiscard]] bool empty() const { return pieces_.empty(); }

private:
    struct Piece {
        std::uint64_t begin;
        T value;
    };

    auto first_after(std::uint64_t position) { return pieces_.upper_bound(position); }
    auto first_after(std::uint64_t position) const { return pieces_.upper_bound(position); }

    std::map<std::uint64_t, Piece> pieces_; ///< by their ends
};

using RangeSet = RangeMap<std::monostate>;

} // namespace barrier
