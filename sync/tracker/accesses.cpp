// The tracker's part for the accesses of commands.
#include "format/commands.h"
#include "sync/tracker/tracker.h"

namespace barrier::sync {
namespace {

bool is_input_read(Access access) { return access == Access::InputAttachmentRead; }

bool is_of_pass(const Use& use) { return use.role != Role::Command || is_input_read(use.access); }

/// Rasterization order within a subpass, and loads and stores around all else that a render pass
/// does to an attachment.
bool ordered_by_pass(const PastAccess& earlier, const Use& later, const Subpasses& passes) {
    if (earlier.is_transition()) {
        return later.role == Role::Store && earlier.time > passes.render_pass_start();
    }
    if (earlier.pass == 0 || earlier.pass < passes.first_of_render_pass() || !is_of_pass(later)) {
        return false;
    }
    if (earlier.role == Role::Load || later.role == Role::Store) {
        return true;
    }
    // Colour output follows the fragment shaders before it, but an early depth test need not.
    return earlier.pass == passes.pass() && !is_input_read(later.access) &&
           (!is_input_read(earlier.access) || later.stage == Stage::ColorAttachmentOutput);
}

/// A shader that reads from a device address may skip the bytes that it points to.
bool may_read_further(const Use& read, std::span<const Use> all) {
    return read.grade == Grade::Bounded && read.buffer != BufferId::None &&
           std::any_of(all.begin(), all.end(), [&](const Use& other) {
               return other.grade == Grade::Possible && other.buffer == read.buffer && other.reads;
           });
}

/// Programs fill a shader's optional inputs with its output, since a descriptor can't be empty.
bool is_also_output(const Use& read, std::span<const Use> all) {
    return read.grade == Grade::Bounded && read.buffer != BufferId::None &&
           std::any_of(all.begin(), all.end(), [&](const Use& other) {
               return other.writes && other.buffer == read.buffer && other.bytes == read.bytes;
           });
}

} // namespace

void Tracker::access(std::span<const Use> uses, const Origin& origin) {
    // All of a command's accesses are judged against the state before it.
    checked_.clear();
    for (const Use& use : uses) {
        checked_.push_back(check(use, uses, origin));
    }
    for (std::size_t index = 0; index < uses.size(); ++index) {
        if (!was_redundant(index)) {
            record(uses[index], checked_[index], origin);
        }
    }
}

/// Draws in a row mostly repeat each other's reads and attachments. What was safe for one is safe
/// for the next, if nothing else has touched the memory or the guarantees.
bool Tracker::repeats_last_access(const Use& use, StageSet stage, const Cell& cell) const {
    if (cell.accesses.empty()) {
        return false;
    }
    const PastAccess& last = cell.accesses.back();
    return last.time > last_change_ && last.met_no_hazard && !last.dead && !last.shadowed &&
           last.stage == stage && last.writes == use.writes && last.role == use.role &&
           (use.writes
                ? use.role == Role::Attachment && last.access == (use.access & write_accesses)
                : last.access == use.access) &&
           (use.image == ImageId::None || cell.layout == use.layout) && last.grade == use.grade &&
           last.atomic == use.atomic && last.caveat == use.caveat && last.box == use.box &&
           !last.aliased && (cell.accesses.size() == 1 || cell.accesses.end()[-2].time < last.time);
}

Tracker::Checked Tracker::check(const Use& use, std::span<const Use> all, const Origin& origin) {
    Resource& resource = memory_.resource(resource_of(use));
    Checked checked{&resource, named_stages(use.stage)};
    bool any_defined = resource.host_visible;
    Span last_span;
    Origin last_changed;
    resource.for_each_span(use, [&](Span whole) {
        if (resource.heap != nullptr) {
            MemoryState::occupy(resource, whole);
        }
        resource.cells().visit(whole, [&](Span span, Cell& cell) {
            any_defined |= cell.defined;
            last_span = whole;
            last_changed = cell.changed;
            const bool repeats = repeats_last_access(use, checked.stage, cell);
            if (!repeats) {
                checked.repeats = false;
                drop_finished(cell);
            }
            check_state(use, resource, span, cell, origin);
            if (repeats || cell.accesses.empty()) {
                return;
            }
            if (use.reads) {
                checked.safe &= check_order(use, false, resource, span, cell, origin);
            }
            if (use.writes) {
                checked.safe &= check_order(use, true, resource, span, cell, origin);
            }
        });
    });
    // A shader that also writes may do so first, and a test or blend is covered by its load.
    if (!any_defined && last_span.end != 0 && !use.writes && use.grade != Grade::Possible &&
        use.caveat != Caveat::OtherData && use.role != Role::Attachment &&
        use.role != Role::Resolve && !may_read_further(use, all) && !is_also_output(use, all)) {
        listener_.on_fault({.kind = HazardKind::UndefinedContents,
                            .object = resource.id,
                            .resource = &resource,
                            .span = last_span,
                            .earlier = last_changed,
                            .later = origin,
                            .use = &use,
                            .is_warning = use.role == Role::Load});
    }
    return checked;
}

void Tracker::drop_finished(Cell& cell) const {
    const Clock& host = queue_order_.host();
    if (!cell.is_due_for_sweep(queue_order_.host_version())) {
        return;
    }
    cell.drop([&](const PastAccess& access) {
        // A wait for another queue can follow a write that nothing has made available.
        return host.has_finished(access.queue, access.time) &&
               (!access.writes || host.has_available(access));
    });
}

bool Tracker::lacks_ownership(const Resource& resource, const Cell& cell) const {
    return contract_ == Contract::Vulkan && cell.is_foreign_to(moment().family) &&
           (!resource.concurrent || cell.release.to_family == external_family);
}

void Tracker::check_state(const Use& use, const Resource& resource, Span span, Cell& cell,
                          const Origin& origin) {
    const bool wrong_layout = resource.is_image && cell.layout != use.layout &&
                              (use.layout != Layout::Undefined || use.role == Role::Command ||
                               use.role == Role::Attachment);
    const bool wrong_owner = use.reads && lacks_ownership(resource, cell);
    if ((!wrong_layout && !wrong_owner) || use.grade == Grade::Possible) {
        return;
    }
    Fault fault{
        .object = resource.id, .resource = &resource, .span = span, .later = origin, .use = &use};
    fault.earlier = cell.changed;
    if (wrong_layout) {
        fault.kind = HazardKind::LayoutMismatch;
        fault.found = cell.layout;
        fault.needed = use.layout;
        listener_.on_fault(fault);
    }
    if (wrong_owner) {
        fault.kind = HazardKind::QueueOwnership;
        fault.earlier = cell.last_origin();
        fault.cause = cell.release.to_family != 0
                          ? "it was released, and not acquired on this queue"
                          : "another queue family owns it";
        fault.fix = "release and acquire it with a pair of barriers, or create it concurrent";
        listener_.on_fault(fault);
    }
}

/// The first access of a pass to an attachment stands between its later ones and any earlier write.
/// Returns the time before which writes need no second look.
Time Tracker::checked_since(const Use& use, const Cell& cell) const {
    Time since = 0;
    for (const PastAccess& earlier :
         is_of_pass(use) ? cell.accesses : std::span<const PastAccess>()) {
        if (ordered_by_pass(earlier, use, subpasses_) &&
            (!only_orders(earlier.caveat) || use.caveat == earlier.caveat)) {
            since =
                std::max(since, earlier.pass == subpasses_.pass() ? subpasses_.pass_start()
                                                                  : subpasses_.render_pass_start());
        }
    }
    return since;
}

bool Tracker::is_write_of_earlier_submission(const PastAccess& access) const {
    return access.writes && access.queue == queue_ && access.time < entry_time_ &&
           contract_ == Contract::Vulkan;
}

bool Tracker::check_order(const Use& use, bool writing, const Resource& resource, Span span,
                          Cell& cell, const Origin& origin) {
    const Time since = checked_since(use, cell);
    const LaterAccess later{queue_, named_stages(use.stage),
                            use.access & (writing ? write_accesses : ~write_accesses),
                            subpasses_.open_pass()};
    bool all_safe = true;
    PastAccess* old_write = nullptr;
    bool waits_for_reads = false;
    cell.for_each_overlapping(use.box, [&](PastAccess& earlier) {
        if (!writing && !earlier.writes) {
            return;
        }
        const bool was_read = earlier.followed != 0 && earlier.followed != now_;
        const bool is_behind = earlier.writes && earlier.time < since;
        // The Khronos layer wants a write to be visible to the read of an input as well as to its
        // load.
        const bool layer_looks = is_behind && is_input_read(use.access);
        bool safe = ordered_by_pass(earlier, use, subpasses_) ||
                    (was_read && (writing || (is_behind && !layer_looks)));
        // With multiview, the layer overlooks the load that stands between the two.
        if (was_read && writing && (!is_behind || subpasses_.has_views()) &&
            is_write_of_earlier_submission(earlier)) {
            old_write = &earlier;
        }
        if (!safe && is_behind && !layer_looks) {
            return;
        }
        if (!safe) {
            const HazardKind kind = !writing         ? HazardKind::ReadAfterWrite
                                    : earlier.writes ? HazardKind::WriteAfterWrite
                                                     : HazardKind::WriteAfterRead;
            Ordering ordering = guarantees().judge(earlier, later);
            ordering = layer_looks && !ordering.is_sure() ? Ordering{true, true, now_, Doubt::Layer}
                                                          : ordering;
            const bool assumed = listener_.on_conflict(
                {earlier, use, origin, resource, span, kind, ordering, nullptr, true, &cell});
            safe = ordering.safe || assumed;
            all_safe = all_safe && safe;
            waits_for_reads |= assumed && !earlier.writes;
            if (assumed && !ordering.is_sure()) {
                earlier.marks.push_back({queue_, now_, later.stage, later.stage, earlier.writes,
                                         access_pairs(later.stage, later.access)});
            }
        }
        const bool replaces = use.grade != Grade::Possible ||
                              (only_orders(use.caveat) && earlier.caveat == use.caveat);
        if (replaces && use.box.contains(earlier.box)) {
            if (writing) {
                earlier.dead |= safe;
                earlier.shadowed |= !safe && !(use.atomic && earlier.atomic);
            } else if (safe && earlier.followed == 0) {
                earlier.followed = now_;
            }
        }
    });
    // Across submissions, the Khronos layer holds a write against the write before the reads too. A
    // barrier that is planned for the reads names this write's access.
    if (old_write != nullptr && !waits_for_reads) {
        const Ordering ordering = guarantees().judge(*old_write, later);
        listener_.on_conflict(
            {*old_write, use, origin, resource, span, HazardKind::WriteAfterWrite,
             ordering.is_sure() ? ordering : Ordering{true, true, now_, Doubt::Layer}, nullptr,
             true, &cell});
    }
    return all_safe;
}

void Tracker::record(const Use& use, const Checked& checked, const Origin& origin) {
    Resource& resource = *checked.resource;
    PastAccess access{.time = now_,
                      .queue = queue_,
                      .stage = checked.stage,
                      .access = use.writes ? use.access & write_accesses : use.access,
                      .origin = origin,
                      .box = use.box,
                      .pass = is_of_pass(use) ? subpasses_.pass() : 0,
                      .grade = use.grade,
                      .role = use.role,
                      .caveat = use.caveat,
                      .writes = use.writes,
                      .atomic = use.atomic,
                      .met_no_hazard = checked.safe};
    resource.for_each_span(use, [&](Span whole) {
        access.extent =
            !resource.is_image && (use.writes || use.caveat == Caveat::Sparse) ? whole : Span{};
        bool is_news = false;
        resource.cells().update(whole, [&](Span /*span*/, Cell& cell) {
            is_news = is_news || subpasses_.is_new_to(cell);
            if (checked.safe && repeats_last_access(use, checked.stage, cell) &&
                cell.accesses.back().marks.empty() && cell.accesses.back().followed == 0) {
                cell.accesses.back().time = now_;
                cell.accesses.back().origin = origin;
                cell.accesses.back().extent = access.extent;
            } else {
                cell.remember(access, subpasses_.first_of_render_pass());
            }
            if (use.discards && use.overwrites) {
                cell.defined = false;
                cell.changed = origin;
            } else if (use.writes && !use.discards && use.role != Role::Store &&
                       !only_orders(use.caveat)) {
                cell.defined = true;
            }
            if (use.grade != Grade::Possible) {
                cell.claim(moment().family);
            }
        });
        if (!resource.is_image) {
            resource.covered().reopen(whole);
        }
        if (is_news) {
            subpasses_.touch(resource.id, whole);
        }
    });
}

} // namespace barrier::sync
