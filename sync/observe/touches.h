// Observed accesses on their way to being uses.
#pragma once

#include "format/ranges.h"
#include "sync/hazards/findings.h"
#include "sync/uses/uses.h"

namespace barrier::sync {

/// What one site touched of one buffer, or of one mip and layer of an image.
struct Touch {
    /// Without bytes and without a box.
    Use use;
    /// Bytes, or texels that are numbered row by row. In any order.
    std::vector<Span> certain;
    /// Those that it may have touched besides.
    std::vector<Span> possible;
    std::optional<ShaderPlace> place;

    /// Past a limit, the rest becomes one range that is only possible.
    void add(Span span);
    /// Adds `piece` moved by `stride` times each of the numbers.
    void add_each(Span numbers, std::uint64_t stride, Span piece);
};

/// Sorts them, and joins those that meet.
void join_spans(std::vector<Span>& spans);

/// Joins the touches that differ only in their site, and appends their uses. Where those would be
/// too many, the rest is one use that is only possible, so that it can't cause a hazard.
void append_uses(const Objects& objects, std::span<const Touch> touches, std::vector<Use>& uses);

} // namespace barrier::sync
