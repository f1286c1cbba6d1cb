// The reads of a draw from its index and vertex buffers.
#pragma once

#include <set>

#include "sync/uses/known_bytes.h"

namespace barrier::sync {

inline constexpr std::uint64_t draw_argument_bytes = 16;
inline constexpr std::uint64_t indexed_draw_argument_bytes = 20;
inline constexpr std::uint64_t grid_argument_bytes = 12;

std::uint32_t index_bytes(IndexType type);
/// As far as they are bound.
ByteRange bytes_of_indices(const Geometry& geometry, Span indices);

/// `locations` has a bit for each input of the vertex shader.
inline bool is_fetched(const VertexAttribute& input, std::uint64_t locations) {
    return input.location >= 64 || (locations >> input.location & 1U) != 0;
}

class GeometryUses {
public:
    /// With `known`, which may be null, it follows indices and indirect arguments.
    explicit GeometryUses(const KnownBytes* known) : known_(known) {}

    void draw(const Draw& draw, const Geometry& geometry, const RenderState& state,
              std::uint64_t locations, std::vector<Use>& uses);

    /// Call when a pass begins, and at a barrier.
    void restart() { listed_.clear(); }

private:
    /// What one draw fetches, by number. Nothing where that is unknown.
    struct Fetch {
        std::optional<Span> indices;
        std::optional<Span> vertices;
        std::optional<Span> instances;
    };

    /// Valid until the next call.
    const std::vector<Fetch>& fetches(const Draw& draw, const Geometry& geometry, bool restarts);
    void add(Use use, const BufferRange& bound, std::optional<ByteRange> part, bool by_data,
             std::vector<Use>& uses);

    const KnownBytes* known_;
    std::vector<Fetch> fetches_;
    /// The bound ranges that other data may reach. Work moves only by whole passes, so one use
    /// stands for all the draws up to the next barrier.
    std::set<std::tuple<BufferId, std::uint64_t, std::uint64_t, Stage>> listed_;
};

} // namespace barrier::sync
