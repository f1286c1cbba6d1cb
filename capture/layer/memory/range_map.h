#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <variant>
#include <vector>

namespace barrier::layer {

/// The bytes from `begin` up to, and without, `end`.
struct Span {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    [[nodiscard]] bool empty() const { return begin >= end; }
    [[nodiscard]] std::uint64_t size() const { return end - begin; }
    [[nodiscard]] Span within(Span other) const {
        return {std::max(begin, other.begin), std::min(end, other.end)};
    }
    bool operator==(const Span&) const = default;
};

inline constexpr Span all_bytes{0, UINT64_MAX};

/// Appends a span that starts no earlier than the last one, and joins the two if they meet.
inline void append_span(std::vector<Span>& spans, Span span) {
    if (!spans.empty() && spans.back().end >= span.begin) {
        spans.back().end = std::max(spans.back().end, span.end);
    } else {
        spans.push_back(span);
    }
}

/// A value for some of the bytes. Neighbours with equal values are one piece.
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

} // namespace barrier::layer
