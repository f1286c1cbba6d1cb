#include "sync/tracker/memory_state.h"

#include "format/formats.h"

namespace barrier::sync {
namespace {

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
           (newer.caveat == Caveat::None ||
            (newer.caveat == older.caveat &&
             (newer.caveat != Caveat::Sparse || newer.extent == older.extent))) &&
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

std::shared_ptr<IntervalMap<Cell>> cells_for(const Image& image, HeapState* heap) {
    auto cells = std::make_shared<IntervalMap<Cell>>(
        Cell{.layout = image.initial_layout, .defined = image.initial_layout != Layout::Undefined});
    if (heap == nullptr || !any(image.flags & ImageCreate::Alias)) {
        return cells;
    }
    for (auto [twin, end] = heap->twins.equal_range(image.heap_offset); twin != end;) {
        auto shared = twin->second.second.lock();
        if (shared && are_identical_aliases(image, twin->second.first)) {
            return shared;
        }
        twin = shared ? std::next(twin) : heap->twins.erase(twin);
    }
    heap->twins.emplace(image.heap_offset, std::pair(image, cells));
    return cells;
}

} // namespace

void Cell::remember(PastAccess access, std::uint32_t render_pass) {
    const auto is_over = [&](const PastAccess& older) {
        return !older.dead && older.pass != 0 && older.pass < render_pass;
    };
    while (access.pass != 0) {
        const auto over = std::find_if(accesses.begin(), accesses.end(), is_over);
        if (over == accesses.end()) {
            break;
        }
        over->dead = true;
        PastAccess older = *over;
        older.dead = false;
        older.pass = 0;
        older.role = Role::Command;
        remember(std::move(older));
    }
    const auto is_replaced = [&](const PastAccess& older) {
        return older.dead || stands_for(access, older);
    };
    bool replaces = accesses.size() < BoxIndex::run;
    if (!replaces) {
        for_each_overlapping(access.box,
                             [&](const PastAccess& older) { replaces |= is_replaced(older); });
    }
    if (replaces) {
        drop(is_replaced);
    }
    accesses.push_back(std::move(access));
}

void Cell::extend_index() {
    for (std::size_t at = index.bounds.size() * BoxIndex::run;
         at + BoxIndex::run <= accesses.size(); at += BoxIndex::run) {
        Box& bound = index.bounds.emplace_back(accesses[at].box);
        for (const PastAccess& access : std::span(accesses).subspan(at, BoxIndex::run)) {
            bound = bounding(bound, access.box);
        }
    }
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
        const Aspect aspects = created.subresources.aspects();
        created.moves_whole =
            has_all(aspects, Aspect::Depth | Aspect::Stencil) ||
            (any(aspects & Aspect::Plane1) && !any(image->flags & ImageCreate::Disjoint));
        heap = image->heap_size != 0 ? image->heap : HeapId::None;
        created.own_cells = cells_for(*image, heap != HeapId::None ? &heaps_[heap] : nullptr);
    } else {
        const Buffer& buffer = objects_.get(static_cast<BufferId>(id));
        created.concurrent = buffer.concurrent;
        created.keeps_contents = true;
        created.host_visible = buffer.host_visible;
        created.placement = {buffer.heap_offset, buffer.heap_offset + buffer.size};
        heap = buffer.heap;
        created.own_cells = heap == HeapId::None ? std::make_shared<IntervalMap<Cell>>() : nullptr;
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
        if (displaced.own_cells == resource.own_cells) {
            std::swap(displaced.resident, resource.resident);
            other->second = &resource;
            return;
        }
        Cell inherited;
        take_accesses(displaced.cells(), displaced.subresources.all(),
                      displaced.keeps_contents && resource.keeps_contents, inherited);
        // The rest of the displaced image's memory keeps its history as well.
        resource.heap->buffer_cells.update(displaced.placement, [&](Span /*span*/, Cell& cell) {
            cell.accesses = inherited.accesses;
            cell.index = {};
        });
        resource.heap->covered.reopen(displaced.placement);
        displaced.resident = false;
        other = residents.erase(other);
    }
    if (!resource.is_image) {
        return;
    }
    Cell inherited;
    take_accesses(resource.heap->buffer_cells, memory, resource.keeps_contents, inherited);
    resource.cells().update(resource.subresources.all(), [&](Span /*span*/, Cell& cell) {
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
