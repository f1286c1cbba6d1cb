#include "sync/observe/touches.h"

#include <map>
#include <tuple>

#include "format/commands.h"
#include "format/formats.h"

namespace barrier::sync {
namespace {

constexpr std::size_t most_spans_of_a_site = 1 << 22;
/// Each costs the tracker a cell, or an entry in one.
constexpr std::size_t most_byte_runs = 1 << 18;
constexpr std::size_t most_boxes = 1 << 10;

void append_bytes(Use use, const std::vector<Span>& spans, std::vector<Use>& uses) {
    for (std::size_t index = 0; index < spans.size(); ++index) {
        const bool is_rest = index == most_byte_runs;
        const std::uint64_t end = (is_rest ? spans.back() : spans[index]).end;
        use.bytes = {spans[index].begin, end - spans[index].begin};
        use.grade = is_rest ? Grade::Possible : use.grade;
        uses.push_back(use);
        if (is_rest) {
            return;
        }
    }
}

/// Stacks the equal pieces of rows that follow each other. Gives one more than the limit at most.
std::vector<std::pair<Offset3, Extent3>> boxes_of(const std::vector<Span>& spans, Extent3 size) {
    const std::uint64_t slice = std::uint64_t{size.width} * size.height;
    if (spans.size() == 1 && spans.front().size() == slice * size.depth) {
        return {{{}, size}};
    }
    std::vector<std::pair<Offset3, Extent3>> boxes;
    std::map<std::pair<std::int32_t, std::uint32_t>, std::size_t> last_at;
    for (Span span : spans) {
        while (!span.empty() && boxes.size() <= most_boxes) {
            const Offset3 from{static_cast<std::int32_t>(span.begin % size.width),
                               static_cast<std::int32_t>(span.begin % slice / size.width),
                               static_cast<std::int32_t>(span.begin / slice)};
            const auto width = static_cast<std::uint32_t>(
                std::min<std::uint64_t>(span.size(), size.width - from.x));
            const auto [last, is_new] = last_at.try_emplace({from.x, width});
            auto* above = is_new ? nullptr : &boxes[last->second];
            if (above != nullptr && above->first.z == from.z &&
                above->first.y + static_cast<std::int32_t>(above->second.height) == from.y) {
                ++above->second.height;
            } else {
                last->second = boxes.size();
                boxes.emplace_back(from, Extent3{width, 1, 1});
            }
            span.begin += width;
        }
    }
    return boxes;
}

void append_texels(const Image& image, Use use, const std::vector<Span>& spans,
                   std::vector<Use>& uses) {
    const ImageLayers layers{Aspect::Color, use.range.first_mip, 0, 1};
    const auto boxes = boxes_of(spans, mip_extent(image, layers.mip));
    for (const auto& [from, size] : boxes) {
        use.box = image_region(image, layers, from, size).box;
        uses.push_back(use);
    }
    if (boxes.size() > most_boxes) {
        use.box = {};
        use.grade = Grade::Possible;
        uses.push_back(use);
    }
}

} // namespace

void Touch::add(Span span) {
    if (span.empty()) {
        return;
    }
    if (!certain.empty() && certain.back().begin <= span.begin &&
        span.begin <= certain.back().end) {
        certain.back().end = std::max(certain.back().end, span.end);
    } else if (certain.size() < most_spans_of_a_site) {
        certain.push_back(span);
    } else {
        Span& rest = possible.empty() ? possible.emplace_back(span) : possible.back();
        rest = {std::min(rest.begin, span.begin), std::max(rest.end, span.end)};
    }
}

void Touch::add_each(Span numbers, std::uint64_t stride, Span piece) {
    const auto moved = [&](std::uint64_t first, std::uint64_t last) {
        return Span{piece.begin + first * stride, piece.end + last * stride};
    };
    if (numbers.empty()) {
        return;
    }
    if (piece.size() >= stride) {
        add(moved(numbers.begin, numbers.end - 1));
        return;
    }
    for (; !numbers.empty() && certain.size() < most_spans_of_a_site; ++numbers.begin) {
        add(moved(numbers.begin, numbers.begin));
    }
    if (!numbers.empty()) {
        possible.push_back(moved(numbers.begin, numbers.end - 1));
    }
}

void join_spans(std::vector<Span>& spans) {
    const auto is_earlier = [](const Span& a, const Span& b) { return a.begin < b.begin; };
    if (!std::is_sorted(spans.begin(), spans.end(), is_earlier)) {
        std::sort(spans.begin(), spans.end(), is_earlier);
    }
    std::vector<Span> joined;
    for (const Span span : spans) {
        if (!span.empty()) {
            append_span(joined, span);
        }
    }
    spans = std::move(joined);
}

void append_uses(const Objects& objects, std::span<const Touch> touches, std::vector<Use>& uses) {
    using Key =
        std::tuple<ObjectId, std::uint32_t, std::uint32_t, Aspect, Stage, Access, Layout, bool>;
    std::map<Key, Touch> joined;
    for (const Touch& touch : touches) {
        const Use& use = touch.use;
        Touch& all = joined[{resource_of(use), use.range.first_mip, use.range.first_layer,
                             use.range.aspects, use.stage, use.access, use.layout, use.atomic}];
        all.use = use;
        all.certain.insert(all.certain.end(), touch.certain.begin(), touch.certain.end());
        all.possible.insert(all.possible.end(), touch.possible.begin(), touch.possible.end());
    }
    for (auto& [key, all] : joined) {
        const auto append = [&](Use use, Grade grade, const std::vector<Span>& spans) {
            use.grade = grade;
            if (use.image != ImageId::None) {
                append_texels(objects.get(use.image), use, spans, uses);
            } else {
                append_bytes(use, spans, uses);
            }
        };
        join_spans(all.certain);
        append(all.use, Grade::Exact, all.certain);
        if (!all.possible.empty()) {
            all.possible.insert(all.possible.end(), all.certain.begin(), all.certain.end());
            join_spans(all.possible);
            if (all.possible != all.certain) {
                append(all.use, Grade::Possible, all.possible);
            }
        }
    }
}

} // namespace barrier::sync
