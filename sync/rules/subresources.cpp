#include "sync/rules/subresources.h"

#include "format/formats.h"

namespace barrier::sync {
namespace {

/// Folds each range into an earlier one where `absorb(earlier, range)` can.
template <class F> void fold(std::vector<ImageRange>& ranges, F absorb) {
    std::vector<ImageRange> folded;
    for (const ImageRange& range : ranges) {
        if (std::none_of(folded.rbegin(), folded.rend(),
                         [&](ImageRange& earlier) { return absorb(earlier, range); })) {
            folded.push_back(range);
        }
    }
    ranges = std::move(folded);
}

bool same_layers(const ImageRange& a, const ImageRange& b) {
    return a.first_layer == b.first_layer && a.layers == b.layers;
}

} // namespace

Subresources::Subresources(const Image& image)
    : aspects_(aspects_of(image.format)), mips_(image.mips), layers_(image.layers) {}

std::vector<ImageRange> Subresources::ranges(std::vector<Span> spans) const {
    if (spans.size() == 1 && spans.front() == all()) {
        return {{aspects_, 0, static_cast<std::uint32_t>(mips_), 0,
                 static_cast<std::uint32_t>(layers_)}};
    }
    std::vector<Aspect> aspects;
    for_each_flag(aspects_, [&](Aspect aspect) { aspects.push_back(aspect); });
    std::sort(spans.begin(), spans.end(), [](Span a, Span b) { return a.begin < b.begin; });

    std::vector<ImageRange> rows; // each within one mip
    std::uint64_t previous_end = 0;
    for (const Span span : spans) {
        for (std::uint64_t at = span.begin; at < span.end;) {
            const auto layer = static_cast<std::uint32_t>(at % layers_);
            const auto layers =
                static_cast<std::uint32_t>(std::min(span.end - at, layers_ - layer));
            if (layer != 0 && at == previous_end) {
                rows.back().layers += layers;
            } else {
                const auto mip = static_cast<std::uint32_t>(at / layers_ % mips_);
                rows.push_back({aspects[at / layers_ / mips_], mip, 1, layer, layers});
            }
            previous_end = at += layers;
        }
    }
    fold(rows, [](ImageRange& earlier, const ImageRange& range) {
        const bool follows = earlier.aspects == range.aspects && same_layers(earlier, range) &&
                             earlier.first_mip + earlier.mips == range.first_mip;
        earlier.mips += follows ? 1 : 0;
        return follows;
    });
    fold(rows, [](ImageRange& earlier, const ImageRange& range) {
        const bool twin = same_layers(earlier, range) && earlier.first_mip == range.first_mip &&
                          earlier.mips == range.mips;
        earlier.aspects |= twin ? range.aspects : Aspect::None;
        return twin;
    });
    return rows;
}

} // namespace barrier::sync
