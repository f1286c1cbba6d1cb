// A buffer or an image, with the state that the submissions so far have left it in.
#pragma once

#include <atomic>
#include <bit>
#include <memory>

#include "capture/recorder/descriptions.h"
#include "capture/recorder/internal/usage.h"

namespace barrier::recording {

/// The generation of Direct3D 12's barriers that something goes by.
enum class Model : std::uint8_t { Unknown, Legacy, Enhanced };

/// One aspect of one mip of one layer, or the whole of a buffer.
struct Part {
    Layout layout{};
    /// What the dialect allows here, which can be less than what the layout does.
    Usage permits{};
    /// The dialect's own state.
    std::uint32_t state = 0;
    /// The state came from an access and not from a barrier.
    bool promoted = false;
    /// How it has been used since the last barrier on it, or the last submission that isolates.
    Usage unordered{};
    Model model{};
    /// Evergine only: the run of barrier calls that last named it.
    std::uint64_t named_in = 0;
};

/// When Evergine's barriers last changed some part of an image, by runs of barrier calls.
struct StateChanges {
    void add(std::uint64_t run, std::uint32_t state) {
        to_another = state != last_state ? last : to_another;
        last = run;
        last_state = state;
    }
    /// Whether one of them would have taken the part out of its state, had it covered all.
    [[nodiscard]] bool may_have_moved(const Part& part) const {
        return part.named_in < (part.state == last_state ? to_another : last);
    }

    std::uint64_t last = 0;
    std::uint32_t last_state = 0;
    std::uint64_t to_another = 0; ///< to a state other than `last_state`
};

struct Resource {
    explicit Resource(Buffer description);
    explicit Resource(Image description);

    [[nodiscard]] bool is_image() const { return image.id != ImageId::None; }
    [[nodiscard]] std::string name() const;
    [[nodiscard]] HeapId heap() const { return is_image() ? image.heap : buffer.heap; }
    [[nodiscard]] bool overlaps(const Resource& other) const;

    /// Each replaces "remaining" by a number, and throws BadInput if the result is not inside.
    [[nodiscard]] ByteRange bytes(const BufferSlice& slice) const;
    [[nodiscard]] ImageRange range(const ImageSlice& slice) const;
    /// As range(), with depth alone where no aspect of a depth-stencil image is named.
    [[nodiscard]] ImageRange single_aspect_range(const ImageSlice& slice) const;
    /// The aspect that is the plane of that index.
    [[nodiscard]] Aspect plane(std::uint32_t index) const;

    /// Throws BadInput if the resource was not created for that.
    void require(BufferUsage usage) const;
    void require(ImageUsage usage) const;

    /// `dependency`, made to cover these subresources, or the whole of a buffer.
    [[nodiscard]] Dependency covered_by(Dependency dependency,
                                        const ImageRange& subresources) const;

    /// Calls `visit(part, its range)` for the parts in a range. A buffer has one, in any range.
    template <class F> void for_each_part(const ImageRange& within, F&& visit) {
        if (!is_image()) {
            visit(parts[0], within);
            return;
        }
        for_each_flag(within.aspects & whole.aspects, [&](Aspect aspect) {
            const std::size_t index = std::popcount(raw(whole.aspects) & (raw(aspect) - 1));
            for (std::uint32_t layer = within.first_layer;
                 layer != within.first_layer + within.layers; ++layer) {
                for (std::uint32_t mip = within.first_mip; mip != within.first_mip + within.mips;
                     ++mip) {
                    visit(parts[(index * image.layers + layer) * image.mips + mip],
                          ImageRange{aspect, mip, 1, layer, 1});
                }
            }
        });
    }

    // These never change, so any thread may read them.
    Buffer buffer;
    Image image;
    ImageRange whole{};

    // The rest belongs to whoever holds the device's lock.
    /// Read without the lock too.
    std::atomic<bool> alive = true;
    std::vector<ImageView> views;
    std::vector<Part> parts;
    /// The last submission that named it on each queue, and on any.
    std::vector<Fence> last_work;
    std::uint64_t last_serial = 0;
    /// The stages that have used it in that submission, and their accesses.
    Scope used;
    bool acquired = false;
    StateChanges changes;

    // Direct3D 12 only.
    const void* native = nullptr;
    bool legacy = true;
    bool simultaneous = false;
    /// A resource that shares its memory has been used since it was.
    bool displaced = false;
    /// An aliasing barrier has covered it since then.
    bool reclaimed = false;
    /// The submission of that use, and how many aliasing barriers had come before it.
    std::uint64_t displaced_in = 0;
    std::uint64_t displaced_after = 0;
};

/// The part that a use plays in a pass.
enum class Target : std::uint8_t { None, Loaded, Overwritten, Resolved, Input };

/// One use of a resource by a command.
struct ResourceUse {
    Resource* resource;
    Usage usage;
    ImageRange range{};
    Target target = Target::None;
    bool in_table = false;
};

/// Appends a dependency, and joins it with those at the end that differ only in an adjacent range.
void append_merged(std::vector<Dependency>& dependencies, const Dependency& dependency);

} // namespace barrier::recording
