// The tracker's part for barriers.
#include "sync/tracker/tracker.h"

#include "format/commands.h"
#include "sync/dialects/d3d12_flags.h"

namespace barrier::sync {

/// Both scopes of one dependency.
struct Tracker::Scope {
    Clock before;   ///< what its first synchronization scope takes in
    Time until = 0; ///< where that scope ends on this queue
    StageSet sources = 0;
    StageSet writers = 0; ///< the stages whose writes it makes available, within its range
    AccessGuarantee mark;
    /// As in D3D12: it orders only the stages and the resource that it names.
    bool literal = false;
    /// What the global dependencies of the same barrier make available.
    const Clock* beside = nullptr;
    /// An earlier wait by all commands holds back a transition or an ownership transfer, whatever
    /// its source is. That is no chain, so it does nothing for the barrier's other work.
    std::optional<Clock> unstaged;

    [[nodiscard]] bool has_available(const PastAccess& write) const {
        // A barrier on one resource does nothing for a write through another.
        if (write.aliased) {
            return before.has_available(write) ||
                   (beside != nullptr && beside->has_available(write) && before.follows(write));
        }
        return (write.queue == mark.queue && (write.stage & writers) != 0 && write.time < until) ||
               before.has_available(write);
    }

    /// For a transition or an ownership transfer: whether it comes after the access.
    [[nodiscard]] bool moves_after(const PastAccess& access) const {
        return before.follows(access) || (unstaged && unstaged->follows(access));
    }

    /// And whether it has the write's data.
    [[nodiscard]] bool can_move(const PastAccess& write) const {
        return has_available(write) || (unstaged && unstaged->has_available(write));
    }
};

namespace {

void add_mark(PastAccess& access, const AccessGuarantee& mark) {
    for (AccessGuarantee& older : access.marks) {
        if (older.queue == mark.queue && older.available >= mark.available &&
            (mark.after & ~older.after) == 0 && (mark.chain & ~older.chain) == 0) {
            AccessPairs added = mark.visible;
            added.remove(older.visible);
            if (added.empty()) {
                return;
            }
        }
    }
    access.marks.push_back(mark);
}

bool same_masks(const Dependency& a, const Dependency& b) {
    return a.src_stages == b.src_stages && a.src_access == b.src_access &&
           a.dst_stages == b.dst_stages && a.dst_access == b.dst_access &&
           a.src_subpass == b.src_subpass && a.dst_subpass == b.dst_subpass &&
           a.src_family == b.src_family && a.dst_family == b.dst_family &&
           a.split == Split::Whole && b.split == Split::Whole;
}

} // namespace

Tracker::Scope Tracker::make_scope(const Dependency& dependency, std::span<const Source> sources,
                                   bool literal) const {
    Scope scope{.literal = literal};
    const bool global = is_global(dependency);
    const bool transfers = transfers_ownership(dependency);
    const bool releases = transfers && dependency.src_family == queues_[queue_].family;
    const bool one_subpass = global && dependency.src_subpass >= 0;
    scope.sources = (literal ? named_stages : source_stages)(dependency.src_stages) & device_stages;
    if (!transfers || releases) {
        scope.writers =
            access_pairs(named_stages(dependency.src_stages), dependency.src_access).writers();
    }
    StageSet in_any_source = 0;
    for (const Source& source : sources) {
        const StageSet stages = scope.sources & source.stages;
        source.grants->chain_into(scope.before, stages);
        if (stages == 0) {
            source.grants->chain_into(scope.unstaged ? *scope.unstaged : scope.unstaged.emplace(),
                                      no_stage);
        }
        scope.before.stamp(queue_, Clock::Chained, stages, source.time);
        if (!one_subpass) {
            scope.before.stamp(queue_, Clock::Done, stages, source.time);
            scope.before.stamp(queue_, Clock::Available, global ? scope.writers & stages : 0,
                               source.time);
        }
        scope.until = std::max(scope.until, source.time);
        in_any_source |= stages;
    }
    scope.writers &= in_any_source;
    const StageSet after = (literal ? named_stages : destination_stages)(dependency.dst_stages);
    scope.mark = {queue_, now_, after, after, true};
    if (!releases) {
        scope.mark.visible =
            access_pairs(named_stages(dependency.dst_stages), dependency.dst_access);
    }
    return scope;
}

void Tracker::barrier(const Barrier& barrier, std::span<const Source> sources,
                      const Origin& origin) {
    // Promises are made at the end, as the dependencies of one barrier don't chain.
    promised_.clear();
    Clock global_scopes;
    const bool literal = is_d3d12(barrier.dialect);
    for (const bool globals : {true, false}) {
        const Dependency* previous = nullptr;
        Scope scope;
        for (const Dependency& written : barrier.dependencies) {
            if (is_global(written) != globals || covers_nothing(written)) {
                continue;
            }
            if (written.split == Split::Begin) {
                split_barriers_.emplace_back(written, now_);
                continue;
            }
            if (previous == nullptr || !same_masks(*previous, written)) {
                scope = written.split == Split::End ? end_split(written, literal)
                                                    : make_scope(written, sources, literal);
                const AccessGuarantee& mark = scope.mark;
                if (globals || !literal) {
                    promised_.push_back({now_, mark.after, mark.chain,
                                         globals ? mark.visible : AccessPairs{}, written.dst_stages,
                                         written.dst_subpass >= 0, scope.before});
                }
            }
            previous = &written;
            if (!globals) {
                scope.beside = &global_scopes;
                apply_to_range(written, scope, origin);
            } else if (written.src_subpass >= 0) {
                apply_to_subpass(written, scope);
            } else if (barrier.dependencies.size() > 1) {
                global_scopes.join(scope.before);
            }
        }
    }
    for (QueueGuarantee& grant : promised_) {
        grants().add(std::move(grant));
    }
}

Tracker::Scope Tracker::end_split(Dependency end, bool literal) {
    const auto begin =
        std::find_if(split_barriers_.begin(), split_barriers_.end(), [&](const auto& open) {
            return resource_of(open.first) == resource_of(end) && open.first.range == end.range;
        });
    Source source{now_, ~StageSet{0}, &grants()};
    if (begin != split_barriers_.end()) {
        end.src_stages = begin->first.src_stages;
        end.src_access = begin->first.src_access;
        source.time = begin->second;
        split_barriers_.erase(begin);
    }
    return make_scope(end, {&source, 1}, literal);
}

void Tracker::planned_transition(const Dependency& transition, const Origin& origin) {
    tick();
    const Source source{0, 0, &entry_};
    apply_to_range(transition, make_scope(transition, {&source, 1}, false), origin);
}

void Tracker::apply_to_subpass(const Dependency& dependency, const Scope& scope) {
    if (static_cast<std::size_t>(dependency.src_subpass) >= subpasses_.size()) {
        return;
    }
    const Subpass& subpass = subpasses_[dependency.src_subpass];
    for (const auto& [id, touched] : subpass.touched) {
        memory_.resource(id).cells().update(touched, [&](Span /*span*/, Cell& cell) {
            for (PastAccess& access : cell.accesses) {
                if (access.time >= subpass.begin && access.time <= subpass.end &&
                    (access.stage & scope.sources) != 0) {
                    AccessGuarantee mark = scope.mark;
                    mark.available = access.writes && (access.stage & scope.writers) != 0;
                    mark.visible = mark.available ? mark.visible : AccessPairs{};
                    add_mark(access, mark);
                }
            }
        });
    }
}

void Tracker::apply_to_range(const Dependency& dependency, const Scope& scope,
                             const Origin& origin) {
    Resource& resource = memory_.resource(resource_of(dependency));
    const bool transfers = transfers_ownership(dependency) && contract_ == Contract::Vulkan;
    const bool releases = transfers && dependency.src_family == queues_[queue_].family;
    const bool changes_layout = is_transition(dependency);
    resource.for_each_span(dependency, [&](Span whole) {
        if (changes_layout) {
            MemoryState::occupy(resource, whole);
        }
        resource.cells().update(whole, [&](Span span, Cell& cell) {
            drop_finished(cell);
            const bool done_by_release =
                transfers && !releases &&
                acquire_ownership(dependency, resource, span, cell, origin);
            if (changes_layout && !done_by_release) {
                transition(dependency, scope, resource, span, cell, origin);
            } else {
                for (PastAccess& access : cell.accesses) {
                    if (access.writes && access.time != now_ &&
                        (transfers ? scope.can_move(access) : scope.has_available(access))) {
                        add_mark(access, scope.mark);
                    } else if (scope.literal && scope.before.follows(access)) {
                        add_mark(access, {queue_, now_, scope.mark.after, scope.mark.chain});
                    }
                }
            }
            if (releases) {
                cell.release = {dependency.dst_family, dependency.old_layout, queue_, now_};
            }
        });
    });
}

bool Tracker::acquire_ownership(const Dependency& dependency, const Resource& resource, Span span,
                                Cell& cell, const Origin& origin) {
    const Release release = std::exchange(cell.release, {});
    cell.owner = queues_[queue_].family;
    if (dependency.src_family == external_family) {
        cell.layout = resource.is_image ? dependency.old_layout : cell.layout;
        cell.defined = true;
        return false;
    }
    const bool matches = release.to_family == cell.owner && dependency.dst_family == cell.owner &&
                         release.old_layout == dependency.old_layout &&
                         (!resource.is_image || cell.layout == dependency.new_layout);
    Clock known;
    grants().chain_into(known, device_stages);
    const bool discards = resource.is_image && dependency.old_layout == Layout::Undefined;
    if (!resource.concurrent && cell.defined &&
        (matches ? !known.has_finished(release.queue, release.time) : !discards)) {
        listener_.on_fault(
            {.kind = HazardKind::QueueOwnership,
             .object = resource.id,
             .resource = &resource,
             .span = span,
             .earlier = cell.accesses.empty() ? cell.changed : cell.accesses.back().origin,
             .later = origin,
             .in_barrier = true,
             .cause = matches ? "nothing orders the acquire after the release"
                              : "no release with the same range, families and layouts came before",
             .fix = matches
                        ? "signal a semaphore at all commands after the release, and wait for it"
                        : "record the same barrier on the queue that owns it"});
    }
    return matches;
}

void Tracker::transition(const Dependency& dependency, const Scope& scope, const Resource& resource,
                         Span span, Cell& cell, const Origin& origin) {
    const bool discards = dependency.old_layout == Layout::Undefined;
    Fault fault{.object = resource.id,
                .resource = &resource,
                .span = span,
                .earlier = cell.changed,
                .later = origin,
                .in_barrier = true};
    if (!discards && dependency.old_layout != cell.layout) {
        fault.kind = HazardKind::LayoutMismatch;
        fault.found = cell.layout;
        fault.needed = dependency.old_layout;
        listener_.on_fault(fault);
    }
    if (!discards && lacks_ownership(resource, cell)) {
        fault.kind = HazardKind::QueueOwnership;
        fault.cause = "another queue family owns it";
        fault.fix = "release and acquire it with a pair of barriers, or create it concurrent";
        listener_.on_fault(fault);
    }

    const Use use{.image = dependency.image, .range = dependency.range, .writes = true};
    for (PastAccess& earlier : cell.accesses) {
        if (earlier.followed != 0) {
            earlier.dead = true;
            continue;
        }
        Ordering verdict{.ordered = scope.moves_after(earlier), .by = now_};
        verdict.safe = earlier.writes ? scope.can_move(earlier) : verdict.ordered;
        if (earlier.is_transition() && earlier.queue == queue_) {
            verdict.ordered = verdict.safe = true;
        }
        const HazardKind kind =
            earlier.writes ? HazardKind::WriteAfterWrite : HazardKind::WriteAfterRead;
        const bool assumed = listener_.on_conflict(
            {earlier, use, origin, resource, span, kind, verdict, &dependency});
        earlier.dead = verdict.safe || assumed;
        earlier.shadowed = true;
    }
    AccessGuarantee mark = scope.mark;
    mark.chain |= no_stage;
    cell.remember({.time = now_,
                   .queue = queue_,
                   .stage = no_stage,
                   .origin = origin,
                   .writes = true,
                   .marks = {mark}});
    cell.layout = dependency.new_layout;
    cell.defined = cell.defined && !discards;
    cell.owner = queues_[queue_].family;
    cell.release = {};
    cell.changed = origin;
}

} // namespace barrier::sync
