#pragma once

#include <algorithm>
#include <bit>

#include "format/ranges.h"
#include "format/trace.h"

namespace barrier::sync {

/// By mips and layers alone.
inline bool overlap(const ImageRange& a, const ImageRange& b) {
    return Span{a.first_mip, a.first_mip + a.mips}.overlaps({b.first_mip, b.first_mip + b.mips}) &&
           Span{a.first_layer, a.first_layer + a.layers}.overlaps(
               {b.first_layer, b.first_layer + b.layers});
}

inline bool contains(const ImageRange& outer, const ImageRange& inner) {
    return has_all(outer.aspects, inner.aspects) && outer.first_mip <= inner.first_mip &&
           inner.first_mip + inner.mips <= outer.first_mip + outer.mips &&
           outer.first_layer <= inner.first_layer &&
           inner.first_layer + inner.layers <= outer.first_layer + outer.layers;
}

/// Numbers an image's subresources by aspect, then mip, then layer.
class Subresources {
public:
    Subresources() = default;
    explicit Subresources(const Image& image);

    [[nodiscard]] Aspect aspects() const { return aspects_; }
    [[nodiscard]] Span all() const { return {0, std::popcount(raw(aspects_)) * mips_ * layers_}; }

    /// Calls `visit(span)` for each run of numbers in the part of `range` that the image has.
    template <class F> void for_each_span(const ImageRange& range, F&& visit) const {
        const std::uint64_t end_mip = std::min(std::uint64_t{range.first_mip} + range.mips, mips_);
        const std::uint64_t end_layer =
            std::min(std::uint64_t{range.first_layer} + range.layers, layers_);
        if (range.first_mip >= end_mip || range.first_layer >= end_layer) {
            return;
        }
        const bool all_planes = range.aspects == Aspect::Color && any(aspects_ & Aspect::Plane0);
        for_each_flag(all_planes ? aspects_ : range.aspects & aspects_, [&](Aspect aspect) {
            const auto before = raw(aspects_) & (raw(aspect) - 1);
            const std::uint64_t base = before == 0 ? 0 : std::popcount(before) * mips_;
            if (end_layer - range.first_layer == layers_) {
                visit(Span{(base + range.first_mip) * layers_, (base + end_mip) * layers_});
                return;
            }
            for (std::uint64_t mip = base + range.first_mip; mip < base + end_mip; ++mip) {
                visit(Span{mip * layers_ + range.first_layer, mip * layers_ + end_layer});
            }
        });
    }

    /// Few ranges that together are these disjoint spans.
    [[nodiscard]] std::vector<ImageRange> ranges(std::vector<Span> spans) const;

private:
    Aspect aspects_{};
    std::uint64_t mips_ = 1;
    std::uint64_t layers_ = 1;
};

} // namespace barrier::sync
