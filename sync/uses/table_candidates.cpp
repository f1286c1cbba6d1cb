#include "sync/uses/table_candidates.h"

#include <algorithm>

namespace barrier::sync {
namespace {

/// Bounds the memory, also of the summaries of groups that have died.
constexpr std::size_t most_held = 1 << 19;

auto target_of(const Descriptor& each) {
    return std::tuple(each.view, each.layout, each.structure, each.buffer);
}

std::vector<Descriptor> joined(std::vector<const Descriptor*> all) {
    const auto comes_before = [](const Descriptor* a, const Descriptor* b) {
        return std::pair(target_of(*a), a->offset) < std::pair(target_of(*b), b->offset);
    };
    std::stable_sort(all.begin(), all.end(), comes_before);
    std::vector<Descriptor> distinct;
    for (const Descriptor* next : all) {
        Descriptor* last = distinct.empty() ? nullptr : &distinct.back();
        if (last != nullptr && target_of(*last) == target_of(*next) &&
            next->offset <= last->offset + last->size) {
            last->size = std::max(last->size, next->offset + next->size - last->offset);
        } else {
            distinct.push_back(*next);
        }
    }
    return distinct;
}

} // namespace

const std::vector<Descriptor>& TableCandidates::of(BindGroupId group, std::uint32_t binding) {
    if (held_ > most_held && !summaries_.contains({group, binding})) {
        summaries_.clear();
        held_ = 0;
    }
    return summary(group, binding);
}

const std::vector<Descriptor>& TableCandidates::summary(BindGroupId group, std::uint32_t binding) {
    const auto [entry, is_new] = summaries_.try_emplace({group, binding});
    if (is_new) {
        std::vector<const Descriptor*> all;
        const auto take = [&](const std::vector<Descriptor>& descriptors) {
            for (const Descriptor& each : descriptors) {
                if (each.binding == binding) {
                    all.push_back(&each);
                }
            }
        };
        take(objects_.get(group).descriptors);
        for (const BindGroupId part : objects_.get(group).parts) {
            take(summary(part, binding));
        }
        entry->second = joined(std::move(all));
        held_ += entry->second.size() + 1;
    }
    return entry->second;
}

} // namespace barrier::sync
