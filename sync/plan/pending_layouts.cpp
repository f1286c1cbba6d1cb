#include "sync/plan/pending_layouts.h"

#include <bit>

namespace barrier::sync {

void PendingLayouts::defer(const Dependency& transition, std::uint32_t source) {
    const Resource& resource = memory_.resource(object_id(transition.image));
    if (resource.heap != nullptr) {
        const auto [begin, end] = resource.placement;
        deferred_in_heaps_[resource.heap][static_cast<int>(std::bit_width(end - begin))].emplace(
            begin, transition.image);
    }
    resource.for_each_span(transition, [&](Span span) {
        images_[transition.image].update(span, [&](Span /*span*/, PendingLayout& plan) {
            plan.waits = (plan.pending && plan.waits) || source_stages(transition.src_stages) != 0;
            plan.pending = true;
            plan.discards |= transition.old_layout == Layout::Undefined;
            plan.target = transition.new_layout;
            plan.source = source;
            plan.dst_stages = transition.dst_stages;
            plan.dst_access = transition.dst_access;
        });
    });
}

void PendingLayouts::require(ImageId image, const ImageRange& range, Layout layout,
                             bool with_other_aspect) {
    if (layout == Layout::Undefined || layout == Layout::Preinitialized) {
        return;
    }
    Resource& resource = memory_.resource(object_id(image));
    // An image whose memory an alias has used starts again from nothing.
    const bool displaced =
        resource.heap != nullptr && !resource.resident && !resource.keeps_contents;
    const auto retarget = [&](const ImageRange& part) {
        bool changed = false;
        resource.subresources.for_each_span(part, [&](Span whole) {
            resource.cells().visit(whole, [&](Span span, const Cell& cell) {
                images_[image].update(span, [&](Span /*span*/, PendingLayout& plan) {
                    const bool restarts = displaced && !cell.defined && !plan.discards;
                    if ((plan.pending ? plan.target : cell.layout) != layout || restarts) {
                        plan.pending = changed = true;
                        plan.discards |= restarts;
                        plan.target = layout;
                    }
                });
            });
        });
        return changed;
    };
    if (retarget(range) && with_other_aspect && resource.moves_whole) {
        ImageRange both = range;
        both.aspects = resource.subresources.aspects();
        retarget(both);
    }
}

std::vector<PendingLayouts::Due> PendingLayouts::take(ImageId image, ImageRange range,
                                                      std::uint32_t held_until) {
    Resource& resource = memory_.resource(object_id(image));
    const bool together = resource.moves_whole;
    range.aspects = together ? resource.subresources.aspects() : range.aspects;
    std::vector<Due> due;
    IntervalMap<PendingLayout>& plans = images_[image];
    resource.subresources.for_each_span(range, [&](Span whole) {
        plans.update(whole, [&](Span span, PendingLayout& plan) {
            if (plan.pending) {
                resource.cells().visit(span, [&](Span part, const Cell& cell) {
                    due.push_back({part, cell.layout, plan});
                });
            }
            plan = {.first_gap = std::max(plan.first_gap, held_until)};
        });
    });
    return due;
}

std::vector<ImageId> PendingLayouts::take_aliases_of(const Resource& resource) {
    std::vector<ImageId> aliases;
    if (resource.heap == nullptr) {
        return aliases;
    }
    const auto [begin, end] = resource.placement;
    for (auto& [width, images] : deferred_in_heaps_[resource.heap]) {
        auto entry = images.lower_bound({begin - std::min(begin, std::uint64_t{1} << width), {}});
        while (entry != images.end() && entry->first < end) {
            const ObjectId other = object_id(entry->second);
            if (other != resource.id &&
                memory_.resource(other).placement.overlaps(resource.placement)) {
                aliases.push_back(entry->second);
                entry = images.erase(entry);
            } else {
                ++entry;
            }
        }
    }
    std::ranges::sort(aliases);
    aliases.erase(std::unique(aliases.begin(), aliases.end()), aliases.end());
    return aliases;
}

std::vector<ImageId> PendingLayouts::touched() const {
    std::vector<ImageId> images;
    images.reserve(images_.size());
    for (const auto& entry : images_) {
        images.push_back(entry.first);
    }
    std::sort(images.begin(), images.end());
    return images;
}

void PendingLayouts::clear() {
    images_.clear();
    deferred_in_heaps_.clear();
}

} // namespace barrier::sync
