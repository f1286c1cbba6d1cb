// The tracker's part for barriers.
#include "sync/tracker/tracker.h"

#include "format/commands.h"
#include "sync/dialects/traits.h"

namespace barrier::sync {

namespace {

bool same_masks(const Dependency& a, const Dependency& b) {
    return a.src_stages == b.src_stages && a.src_access == b.src_access &&
           a.dst_stages == b.dst_stages && a.dst_access == b.dst_access &&
           a.src_subpass == b.src_subpass && a.dst_subpass == b.dst_subpass &&
           a.src_family == b.src_family && a.dst_family == b.dst_family &&
           a.split == Split::Whole && b.split == Split::Whole;
}

} // namespace

void Tracker::barrier(const Barrier& barrier, std::span<const Source> sources,
                      const Origin& origin) {
    // Promises are made at the end, as the dependencies of one barrier don't chain.
    promised_.clear();
    Clock global_scopes;
    const bool literal = traits(barrier.dialect).is_d3d12;
    for (const bool globals : {true, false}) {
        const Dependency* previous = nullptr;
        Scopes scope;
        for (const Dependency& written : barrier.dependencies) {
            if (is_global(written) != globals || covers_nothing(written)) {
                continue;
            }
            if (written.split == Split::Begin) {
                split_barriers_.begin(written, now_);
                continue;
            }
            if (previous == nullptr || !same_masks(*previous, written)) {
                scope = written.split == Split::End
                            ? split_barriers_.end(written, guarantees(), literal, moment())
                            : make_scope(written, sources, literal, moment());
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
                subpasses_.apply(written.src_subpass, scope, memory_);
            } else if (barrier.dependencies.size() > 1) {
                global_scopes.join(scope.before);
            }
        }
    }
    for (QueueGuarantee& guarantee : promised_) {
        guarantees().add(std::move(guarantee));
    }
}

void Tracker::planned_transition(const Dependency& transition, const Origin& origin) {
    tick();
    const Source source{0, 0, &entry_};
    apply_to_range(transition, make_scope(transition, {&source, 1}, false, moment()), origin);
}

void Tracker::apply_to_range(const Dependency& dependency, const Scopes& scope,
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
                        access.add_mark(scope.mark);
                    } else if (scope.literal && scope.before.follows(access)) {
                        access.add_mark({queue_, now_, scope.mark.after, scope.mark.chain});
                    }
                }
            }
            if (releases) {
                cell.hand_over(dependency, queue_, now_);
            }
        });
    });
}

bool Tracker::acquire_ownership(const Dependency& dependency, const Resource& resource, Span span,
                                Cell& cell, const Origin& origin) {
    const Release release = cell.release;
    const bool matches = cell.awaits(dependency, moment().family);
    cell.acquire(dependency, moment().family);
    if (dependency.src_family == external_family) {
        return false;
    }
    Clock known;
    guarantees().chain_into(known, device_stages);
    const bool discards = resource.is_image && dependency.old_layout == Layout::Undefined;
    if (!resource.concurrent && cell.defined &&
        (matches ? !known.has_finished(release.queue, release.time) : !discards)) {
        listener_.on_fault(
            {.kind = HazardKind::QueueOwnership,
             .object = resource.id,
             .resource = &resource,
             .span = span,
             .earlier = cell.last_origin(),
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

void Tracker::transition(const Dependency& dependency, const Scopes& scope,
                         const Resource& resource, Span span, Cell& cell, const Origin& origin) {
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
        Ordering ordering{.ordered = scope.moves_after(earlier), .by = now_};
        ordering.safe = earlier.writes ? scope.can_move(earlier) : ordering.ordered;
        if (earlier.is_transition() && earlier.queue == queue_) {
            ordering.ordered = ordering.safe = true;
        }
        const HazardKind kind =
            earlier.writes ? HazardKind::WriteAfterWrite : HazardKind::WriteAfterRead;
        const bool assumed = listener_.on_conflict(
            {earlier, use, origin, resource, span, kind, ordering, &dependency});
        earlier.dead = ordering.safe || assumed;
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
    cell.change_layout(dependency, moment().family, origin);
}

} // namespace barrier::sync
