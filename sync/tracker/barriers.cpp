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
           a.by_region == b.by_region && is_transition(a) == is_transition(b) &&
           a.split == Split::Whole && b.split == Split::Whole;
}

/// Marks what a dependency without a transition does for an access in its range. Returns whether
/// another run of that dependency could add nothing.
bool cover(PastAccess& access, const Scopes& scope, bool transfers) {
    AccessGuarantee mark = scope.mark;
    if (access.writes && access.time != mark.time) {
        const Ordering ordering =
            transfers ? scope.before_move(access)
                      : ordering_by(
                            mark.time, [](Trust) { return false; },
                            [&](Trust trust) { return scope.has_available(access, trust); });
        if (ordering.safe) {
            mark.doubt = std::max(mark.doubt, ordering.doubt);
            access.add_mark(mark);
            return mark.doubt == scope.mark.doubt;
        }
    }
    if (scope.literal && scope.before.follows(access)) {
        access.add_mark({mark.queue, mark.time, mark.after, mark.chain});
        return !access.writes;
    }
    return !access.writes && !scope.literal;
}

} // namespace

Limits Tracker::limits_of(const Dependency& dependency, const Barrier& barrier,
                          bool is_wait) const {
    Limits limits{.literal = traits(barrier.dialect).is_d3d12,
                  .by_region =
                      dependency.by_region || any(barrier.flags & DependencyFlags::ByRegion)};
    if (!is_wait && (subpasses_.open_pass() == 0 || contract_ == Contract::Vulkan)) {
        subpasses_.limit(dependency, limits);
    }
    return limits;
}

void Tracker::barrier(const Barrier& barrier, std::span<const Source> sources, bool is_wait,
                      const Origin& origin) {
    // Promises are made at the end, as the dependencies of one barrier don't chain.
    promised_.clear();
    Clock global_scopes;
    // The Khronos layer follows an event within one submission only.
    const bool was_set_earlier =
        std::any_of(sources.begin(), sources.end(), [&](const Source& source) {
            return source.stages != 0 && source.time < entry_time_;
        });
    const Doubt doubt = was_set_earlier ? Doubt::Layer : Doubt::None;
    for (const bool globals : {true, false}) {
        const Dependency* previous = nullptr;
        Limits limits;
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
                limits = limits_of(written, barrier, is_wait);
                scope = written.split == Split::End
                            ? split_barriers_.end(written, guarantees(), limits, moment())
                            : make_scope(with_shared_accesses(written, barrier), sources, limits,
                                         moment());
                scope.mark.doubt = std::max(scope.mark.doubt, doubt);
                // An automatic transition pools the masks of dependencies that stand beside it.
                const bool is_automatic =
                    !globals && std::max(written.src_subpass, written.dst_subpass) >= 0;
                const AccessGuarantee& mark = scope.mark;
                if (globals || (!limits.literal && !is_automatic)) {
                    promised_.push_back({now_, mark.after, mark.chain,
                                         globals ? mark.visible : AccessPairs{}, written.dst_stages,
                                         mark.pass, scope.before, mark.doubt});
                }
                if (limits.source.pass != 0) {
                    subpasses_.apply(written, limits.source.pass, scope, memory_);
                }
            }
            previous = &written;
            if (!globals) {
                scope.beside = &global_scopes;
                apply_to_range(written, scope, origin);
            } else if (limits.source.pass == 0 && barrier.dependencies.size() > 1) {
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
    const Source source{entry_time_ + 1, 0, &entry_};
    apply_to_range(transition, make_scope(transition, {&source, 1}, {}, moment()), origin);
}

void Tracker::apply_to_range(const Dependency& dependency, const Scopes& scope,
                             const Origin& origin) {
    Resource& resource = memory_.resource(resource_of(dependency));
    const bool transfers = transfers_ownership(dependency) && contract_ == Contract::Vulkan;
    const bool releases = transfers && is_release(dependency, moment().family);
    const bool changes_layout = is_transition(dependency);
    resource.for_each_span(dependency, [&](Span whole) {
        constexpr std::size_t few_runs = 32;
        if (!resource.is_image && !transfers && resource.cells().runs() > few_runs) {
            cover_what_changed(resource, whole, scope);
            return;
        }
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
                if (releases) {
                    release(dependency, scope, resource, span, cell, origin);
                }
                for (PastAccess& access : cell.accesses) {
                    cover(access, scope, transfers);
                }
            }
            if (releases) {
                cell.hand_over(dependency, queue_, now_);
            }
        });
    });
}

void Tracker::cover_what_changed(Resource& buffer, Span whole, const Scopes& scope) {
    CoveredRanges& covered = buffer.covered();
    for (const Span open : covered.take(whole, scope.mark, scope.literal)) {
        buffer.cells().update(open, [&](Span span, Cell& cell) {
            drop_finished(cell);
            bool is_covered = true;
            for (PastAccess& access : cell.accesses) {
                is_covered &= cover(access, scope, false);
            }
            if (!is_covered) {
                covered.keep_open(span);
            }
        });
    }
}

/// A release may read and write all of its range, as a transition does.
void Tracker::release(const Dependency& dependency, const Scopes& scope, const Resource& resource,
                      Span span, Cell& cell, const Origin& origin) {
    const Use write{.buffer = dependency.buffer,
                    .image = dependency.image,
                    .bytes = dependency.bytes,
                    .range = dependency.range,
                    .writes = true};
    const Use rewrite = as_rewrite(write);
    for (PastAccess& earlier : cell.accesses) {
        if (earlier.followed == 0 && earlier.queue == queue_ &&
            listener_.on_conflict(
                {earlier, earlier.writes ? write : rewrite, origin, resource, span,
                 earlier.writes ? HazardKind::WriteAfterWrite : HazardKind::WriteAfterRead,
                 scope.before_move(earlier), &dependency})) {
            earlier.add_mark(scope.mark);
        }
    }
}

bool Tracker::acquire_ownership(const Dependency& dependency, const Resource& resource, Span span,
                                Cell& cell, const Origin& origin) {
    const Release release = cell.release;
    const bool matches = cell.awaits(dependency, moment().family);
    cell.acquire(dependency, moment().family);
    if (dependency.src_family == external_family) {
        return false;
    }
    const auto follows_release = [&](StageSet stages) {
        Clock known;
        guarantees().chain_into(known, stages);
        return known.has_finished(release.queue, release.time, Trust::WithLuck);
    };
    const bool discards = resource.is_image && dependency.old_layout == Layout::Undefined;
    if (resource.concurrent || !cell.defined || (matches ? follows_release(no_stage) : discards)) {
        return matches;
    }
    Fault fault{.kind = HazardKind::QueueOwnership,
                .object = resource.id,
                .resource = &resource,
                .span = span,
                .earlier = cell.last_origin(),
                .later = origin,
                .in_barrier = true};
    if (!matches) {
        fault.cause = "no release with the same range, families and layouts came before";
        fault.fix = "record the same barrier on the queue that owns it";
    } else if (follows_release(device_stages)) {
        fault.cause = "an acquire runs in no stage, so only a wait at all commands holds it back";
        fault.fix = "wait for the semaphore at all commands";
        fault.is_warning = true;
    } else {
        fault.cause = "nothing orders the acquire after the release";
        fault.fix = "signal a semaphore at all commands after the release, and wait for it";
    }
    listener_.on_fault(fault);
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
        const Ordering ordering = scope.before_move(earlier);
        const HazardKind kind =
            earlier.writes ? HazardKind::WriteAfterWrite : HazardKind::WriteAfterRead;
        const bool assumed = listener_.on_conflict(
            {earlier, use, origin, resource, span, kind, ordering, &dependency});
        earlier.dead = ordering.safe || assumed;
        earlier.shadowed = true;
    }
    AccessGuarantee mark = scope.mark;
    mark.chain |= no_stage;
    mark.doubt = Doubt::None;
    cell.remember({.time = now_,
                   .queue = queue_,
                   .stage = no_stage,
                   .origin = origin,
                   .writes = true,
                   .marks = {mark}});
    cell.change_layout(dependency, moment().family, origin);
}

} // namespace barrier::sync
