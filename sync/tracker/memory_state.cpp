#include "sync/tracker/memory_state.h"

namespace barrier::sync {
namespace {

/// Past this many partial accesses of one kind to a subresource, the oldest are merged.
constexpr std::size_t max_boxes = 64;

bool same_kind(const PastAccess& a, const PastAccess& b) {
    return a.queue == b.queue && a.stage == b.stage && a.access == b.access && a.writes == b.writes;
}

Box bounding(const Box& a, const Box& b) {
    return {
        {std::min(a.from.x, b.from.x), std::min(a.from.y, b.from.y), std::min(a.from.z, b.from.z)},
        {std::max(a.to.x, b.to.x), std::max(a.to.y, b.to.y), std::max(a.to.z, b.to.z)}};
}

/// Whatever orders `newer` orders `older` too, and whatever conflicts with `older` conflicts with
/// `newer` at least as surely.
bool stands_for(const PastAccess& newer, const PastAccess& older) {
    return same_kind(newer, older) && newer.time >= older.time && newer.box.contains(older.box) &&
           newer.pass == older.pass && newer.role == older.role && newer.aliased == older.aliased &&
           (newer.grade != Grade::Possible || older.grade == Grade::Possible) &&
           (!newer.atomic || older.atomic) && (!newer.shadowed || older.shadowed);
}

void take_accesses(IntervalMap<Cell>& cells, Span span, bool keep_contents, Cell& into) {
    cells.update(span, [&](Span /*span*/, Cell& cell) {
        for (PastAccess access : cell.accesses) {
            access.aliased = true;
            access.box = {};
            access.followed = 0;
            into.remember(std::move(access));
        }
        cell.defined = cell.defined && keep_contents;
    });
}

} // namespace

void Cell::remember(PastAccess access) {
    // The order within a pass means nothing once another pass has begun.
    const auto is_over = [&](const PastAccess& older) {
        return !older.dead && older.pass != 0 && older.pass != access.pass;
    };
    while (access.pass != 0) {
        const auto over = std::find_if(accesses.begin(), accesses.end(), is_over);
        if (over == accesses.end()) {
            break;
        }
        PastAccess older = std::move(*over);
        accesses.erase(over);
        older.pass = 0;
        older.role = Role::Command;
        remember(std::move(older));
    }
    std::erase_if(accesses,
                  [&](const PastAccess& older) { return older.dead || stands_for(access, older); });
    if (accesses.size() >= max_boxes) {
        const auto kin = [&](const PastAccess& other) { return same_kind(other, access); };
        const auto oldest = std::find_if(accesses.begin(), accesses.end(), kin);
        const auto next =
            oldest == accesses.end() ? oldest : std::find_if(oldest + 1, accesses.end(), kin);
        if (next != accesses.end()) {
            next->box = bounding(oldest->box, next->box);
            next->grade = Grade::Possible;
            accesses.erase(oldest);
        }
    }
    accesses.push_back(std::move(access));
}

bool Cell::awaits(const Dependency& transfer, std::uint32_t family) const {
    return release.to_family == family && transfer.dst_family == family &&
           release.old_layout == transfer.old_layout &&
           (transfer.image == ImageId::None || layout == transfer.new_layout);
}

void Cell::acquire(const Dependency& transfer, std::uint32_t family) {
    claim(family);
    if (transfer.src_family == external_family) {
        layout = transfer.image != ImageId::None ? transfer.old_layout : layout;
        defined = true;
    }
}

void Cell::change_layout(const Dependency& transition, std::uint32_t family, const Origin& origin) {
    layout = transition.new_layout;
    defined = defined && transition.old_layout != Layout::Undefined;
    changed = origin;
    claim(family);
}

Resource& MemoryState::find_or_add(ObjectId id) {
    if (const auto found = resources_.find(id); found != resources_.end()) {
        return found->second;
    }
    Resource created{.id = id};
    HeapId heap{};
    if (const Image* image = objects_.find(static_cast<ImageId>(id))) {
        created.is_image = true;
        created.concurrent = image->concurrent;
        created.keeps_contents = image->linear || any(image->flags & ImageCreate::Alias);
        created.host_visible = image->linear;
        created.subresources = Subresources(*image);
        created.placement = {image->heap_offset, image->heap_offset + image->heap_size};
        created.own_cells =
            IntervalMap<Cell>({.layout = image->initial_layout,
                               .defined = image->initial_layout != Layout::Undefined});
        heap = image->heap_size != 0 ? image->heap : HeapId::None;
    } else {
        const Buffer& buffer = objects_.get(static_cast<BufferId>(id));
        created.concurrent = buffer.concurrent;
        created.keeps_contents = true;
        created.host_visible = buffer.host_visible;
        created.placement = {buffer.heap_offset, buffer.heap_offset + buffer.size};
        heap = buffer.heap;
    }
    created.heap = heap != HeapId::None ? &heaps_[heap] : nullptr;
    return resources_.emplace(id, std::move(created)).first->second;
}

void MemoryState::occupy(Resource& resource, Span span) {
    if (resource.heap == nullptr || resource.resident) {
        return;
    }
    auto& residents = resource.heap->residents;
    const Span memory = resource.is_image ? resource.placement : span;
    auto other = residents.upper_bound(memory.begin);
    if (other != residents.begin() && std::prev(other)->second->placement.overlaps(memory)) {
        --other;
    }
    while (other != residents.end() && other->first < memory.end) {
        Resource& displaced = *other->second;
        Cell inherited;
        take_accesses(displaced.own_cells, displaced.subresources.all(),
                      displaced.keeps_contents && resource.keeps_contents, inherited);
        // The rest of the displaced image's memory keeps its history as well.
        resource.heap->buffer_cells.update(displaced.placement, [&](Span /*span*/, Cell& cell) {
            cell.accesses = inherited.accesses;
        });
        displaced.resident = false;
        other = residents.erase(other);
    }
    if (!resource.is_image) {
        return;
    }
    Cell inherited;
    take_accesses(resource.heap->buffer_cells, memory, resource.keeps_contents, inherited);
    resource.own_cells.update(resource.subresources.all(), [&](Span /*span*/, Cell& cell) {
        for (const PastAccess& access : inherited.accesses) {
            const auto is_own = [&](const PastAccess& own) {
                return own.time == access.time && same_kind(own, access);
            };
            if (std::none_of(cell.accesses.begin(), cell.accesses.end(), is_own)) {
                cell.remember(access);
            }
        }
    });
    residents.emplace(memory.begin, &resource);
    resource.resident = true;
}

void MemoryState::forget(ObjectId id) {
    recent_[raw(id) % recent_slots] = nullptr;
    if (const auto found = resources_.find(id); found != resources_.end()) {
        if (found->second.resident) {
            found->second.heap->residents.erase(found->second.placement.begin);
        }
        resources_.erase(found);
    }
    heaps_.erase(static_cast<HeapId>(id));
}

} // namespace barrier::sync
