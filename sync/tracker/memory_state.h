// The state of every byte and subresource.
#pragma once

#include <optional>

#include "format/commands.h"
#include "sync/rules/subresources.h"
#include "sync/tracker/covered_ranges.h"

namespace barrier::sync {

/// The first half of an ownership transfer.
struct Release {
    std::uint32_t to_family = 0; ///< 0: there is none
    Layout old_layout{};
    QueueIndex queue = 0;
    Time time = 0;
    bool operator==(const Release&) const = default;
};

/// The boxes around each run of a cell's accesses. An atlas can have thousands of tiles in flight,
/// and this spares looking at each for each. It is no part of the cell's state.
struct BoxIndex {
    static constexpr std::size_t run = 64;
    std::vector<Box> bounds;
    std::uint64_t swept = 0;
    bool operator==(const BoxIndex& /*other*/) const { return true; }
};

/// A run of bytes or subresources with one history.
struct Cell {
    std::vector<PastAccess> accesses;
    Layout layout{};
    bool defined = false;
    std::uint32_t owner = 0; ///< a queue family; 0 before the first use
    Release release;
    Origin changed; ///< what last set the layout or discarded the contents
    BoxIndex index;
    bool operator==(const Cell&) const = default;

    /// Adds an access, in place of older ones that it stands for.
    /// The order of an earlier render pass than `render_pass` means nothing any longer.
    void remember(PastAccess access, std::uint32_t render_pass = 0);

    template <class F> void for_each_overlapping(const Box& box, F&& visit) {
        if (accesses.size() >= (index.bounds.size() + 1) * BoxIndex::run) {
            extend_index();
        }
        for (std::size_t at = 0; at < accesses.size(); ++at) {
            const std::size_t run = at / BoxIndex::run;
            if (at % BoxIndex::run == 0 && run < index.bounds.size() &&
                !index.bounds[run].overlaps(box)) {
                at += BoxIndex::run - 1;
            } else if (accesses[at].box.overlaps(box)) {
                visit(accesses[at]);
            }
        }
    }

    /// The only way to remove accesses.
    template <class F> void drop(F&& is_over) {
        if (std::erase_if(accesses, is_over) != 0) {
            index.bounds.clear();
        }
    }

    /// False if there are many accesses, and the host has seen nothing finish since the last call.
    bool is_due_for_sweep(std::uint64_t host_version) {
        return accesses.size() < BoxIndex::run ||
               std::exchange(index.swept, host_version) != host_version;
    }

    [[nodiscard]] const Origin& last_origin() const {
        return accesses.empty() ? changed : accesses.back().origin;
    }

    /// Its contents are another family's, or on their way to one.
    [[nodiscard]] bool is_foreign_to(std::uint32_t family) const {
        return defined && (release.to_family != 0 || (owner != 0 && owner != family));
    }
    /// A use or a transition makes its queue's family the owner, with or without the contents.
    void claim(std::uint32_t family) {
        owner = family;
        release = {};
    }
    void hand_over(const Dependency& transfer, QueueIndex queue, Time now) {
        release = {transfer.dst_family, transfer.old_layout, queue, now};
    }
    /// Whether this acquire is the second half of the last release.
    [[nodiscard]] bool awaits(const Dependency& transfer, std::uint32_t family) const;
    void acquire(const Dependency& transfer, std::uint32_t family);
    void change_layout(const Dependency& transition, std::uint32_t family, const Origin& origin);

private:
    void extend_index();
};

struct HeapState;

struct Resource {
    ObjectId id{};
    bool is_image = false;
    bool concurrent = false;
    bool host_visible = false;
    /// Its contents survive the use of an alias.
    bool keeps_contents = false;
    /// For an image in a heap: no alias has been used since it was.
    bool resident = false;
    /// Its aspects or planes can change their layout only together.
    bool moves_whole = false;
    Subresources subresources;
    HeapState* heap = nullptr;
    Span placement;
    /// Identical images with the alias flag share these: contents, layouts and history.
    std::shared_ptr<IntervalMap<Cell>> own_cells;

    /// Buffers in one heap share its cells, by their offsets in it.
    IntervalMap<Cell>& cells();
    /// Of a buffer.
    CoveredRanges& covered();
    CoveredRanges own_covered;

    /// For a Use or a Dependency.
    template <class Ranged, class F> void for_each_span(const Ranged& ranged, F&& visit) const {
        if (is_image) {
            subresources.for_each_span(ranged.range, visit);
            return;
        }
        const std::uint64_t size = placement.end - placement.begin;
        const std::uint64_t offset = std::min(ranged.bytes.offset, size);
        const std::uint64_t begin = placement.begin + offset;
        visit(Span{begin, begin + std::min(ranged.bytes.size, size - offset)});
    }
};

struct HeapState {
    IntervalMap<Cell> buffer_cells;
    CoveredRanges covered;
    /// The resident images by offset. They don't overlap.
    std::map<std::uint64_t, Resource*> residents;
    /// The images with the alias flag, by offset.
    std::multimap<std::uint64_t, std::pair<Image, std::weak_ptr<IntervalMap<Cell>>>> twins;
};

inline IntervalMap<Cell>& Resource::cells() {
    return heap != nullptr && !is_image ? heap->buffer_cells : *own_cells;
}

inline CoveredRanges& Resource::covered() { return heap != nullptr ? heap->covered : own_covered; }

class MemoryState {
public:
    explicit MemoryState(const Objects& objects) : objects_(objects) {}

    Resource& resource(ObjectId id) {
        Resource*& recent = recent_[raw(id) % recent_slots];
        return recent != nullptr && recent->id == id ? *recent : *(recent = &find_or_add(id));
    }

    /// Call before an access. Hazards belong to memory, so a resource inherits the accesses of the
    /// aliases that it displaces, and their contents are lost.
    static void occupy(Resource& resource, Span span);

    void forget(ObjectId id);

private:
    Resource& find_or_add(ObjectId id);

    const Objects& objects_;
    /// The latest resource for each remainder of an id, which spares most searches of the map.
    static constexpr std::size_t recent_slots = 4096;
    std::vector<Resource*> recent_ = std::vector<Resource*>(recent_slots);
    std::unordered_map<ObjectId, Resource> resources_;
    std::unordered_map<HeapId, HeapState> heaps_;
};

} // namespace barrier::sync
