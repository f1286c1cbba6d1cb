// The resources that a replay has on Direct3D 12: the trace's, and scratch ones of its own.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "format/image_twins.h"
#include "format/objects.h"
#include "format/ranges.h"

namespace barrier::backends::d3d12 {

inline constexpr std::uint64_t placement_alignment = 64 << 10;
inline constexpr std::uint64_t constants_alignment = 256;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
    return (value + step - 1) / step * step;
}

/// Throws Unavailable, saying that the backend has no `feature`.
[[noreturn]] void refuse(const std::string& feature);

/// Its address is its identity.
struct Resource {
    std::string name;
    bool scratch = false;
    /// Nothing for a buffer.
    std::optional<Image> image;
    /// A buffer in a heap starts at a multiple of 64 KiB, and the trace's bytes `base` further on.
    std::uint64_t base = 0;
    std::uint64_t size = 0;
    HeapId heap{};
    std::uint64_t heap_size = 0;
    /// Where the trace has it in the heap.
    ByteRange placement{};
    /// The live resources that overlap it there.
    std::vector<const Resource*> aliases;
    /// A texture whose first use discarded all of it, and so its aliases' contents too. Only such a
    /// one may move into an alias's memory.
    bool moves_in = false;
    /// Direct3D keeps acceleration structures in buffers that hold nothing else.
    std::shared_ptr<const Resource> structures;

    [[nodiscard]] std::uint32_t mips() const { return image ? image->mips : 1; }
    [[nodiscard]] std::uint32_t layers() const { return image ? image->layers : 1; }
    [[nodiscard]] std::uint32_t planes() const;
    /// A compressed texture must start with whole blocks. So on the device, one that doesn't has
    /// this many larger mips before its own, which nothing uses.
    [[nodiscard]] std::uint32_t hidden_mips() const;
    [[nodiscard]] bool is_depth() const;
    /// Every colour texture that can be a render target is one, for clears and blits.
    [[nodiscard]] bool is_renderable() const;
    [[nodiscard]] bool is_target() const { return is_depth() || is_renderable(); }
    /// A target that may have the same memory on the device as another.
    [[nodiscard]] bool may_share_memory() const;
    [[nodiscard]] ImageRange whole() const { return {{}, 0, mips(), 0, layers()}; }
};

/// Bytes of a buffer, counted from the start of the Direct3D resource.
struct Bytes {
    const Resource* buffer = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

class Resources {
public:
    explicit Resources(const Objects& objects) : objects_(objects) {}

    const Resource& get(BufferId id);
    const Resource& get(ImageId id);
    /// For a barrier that discards all of an image. True if this is its first use and it moves in.
    /// Then it is not among the fresh ones, since it can be zeroed no earlier than the barrier.
    bool move_in(ImageId id);
    const Resource& structures_in(BufferId id);
    Bytes bytes(BufferId id, std::uint64_t offset, std::uint64_t size);

    /// Each is another one until the next reuse_scratch().
    Bytes scratch_buffer(std::uint64_t size);
    const Resource& scratch_texture(const Image& shape);
    void reuse_scratch() { ++round_; }

    /// What has come to life since the last call, and must be zeroed: all of a texture, and the
    /// bytes of a buffer that no earlier one had.
    std::vector<Bytes> take_fresh() { return std::exchange(fresh_, {}); }

    [[nodiscard]] const Resource* find(ObjectId id) const;
    void erase(ObjectId id);

    /// Twins are one resource, which is found and erased under the id of the first.
    ImageTwins twins;

private:
    struct Scratch {
        Resource resource;
        std::uint64_t round = 0;
    };
    struct HeapUse {
        std::vector<Resource*> residents;
        /// The end of each range of bytes that a buffer has covered, by its start.
        RangeSet covered;
    };

    void place(Resource& resource, HeapId heap, ByteRange placement);
    const Resource& scratch(Resource wanted);

    const Objects& objects_;
    std::unordered_map<ObjectId, Resource> resources_;
    std::unordered_map<HeapId, HeapUse> heaps_;
    std::list<Scratch> scratch_;
    std::uint64_t round_ = 1;
    std::vector<Bytes> fresh_;
};

} // namespace barrier::backends::d3d12
