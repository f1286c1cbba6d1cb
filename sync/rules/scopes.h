// Stage and access masks as the sets that Vulkan's rules speak of.
#pragma once

#include <array>

#include "format/trace.h"

namespace barrier::sync {

/// A bit for each single stage, with no group flags.
using StageSet = std::uint32_t;

inline constexpr std::size_t stage_count = 26;
inline constexpr StageSet host_stage = 1U << 24U;
/// Where layout transitions run. Of all masks only AllCommands includes it.
inline constexpr StageSet no_stage = 1U << 25U;
inline constexpr StageSet device_stages = (host_stage - 1) | no_stage;

/// The stages that a mask names, with its groups expanded.
StageSet named_stages(Stage mask);
/// The first synchronization scope of a mask: with all logically earlier stages.
StageSet source_stages(Stage mask);
/// The second synchronization scope of a mask: with all logically later stages.
StageSet destination_stages(Stage mask);
Stage to_mask(StageSet stages);
/// The source mask that waits for the least, yet chains to a dependency into these stages.
Stage source_chaining_to(StageSet stages);

/// The stages that work on pixels of the framebuffer.
StageSet framebuffer_stages();

/// A set of (stage, access) pairs.
struct AccessPairs {
    /// For each kind of access, the stages. A stage has one way to write and up to six to read.
    /// The eighth is spare, and fills a SIMD register.
    std::array<StageSet, 8> stages{};

    [[nodiscard]] StageSet writers() const { return stages[0]; }
    [[nodiscard]] bool empty() const { return *this == AccessPairs{}; }
    [[nodiscard]] bool overlaps(const AccessPairs& other) const {
        StageSet common = 0;
        for (std::size_t kind = 0; kind < stages.size(); ++kind) {
            common |= stages[kind] & other.stages[kind];
        }
        return common != 0;
    }
    void add(const AccessPairs& other) {
        for (std::size_t kind = 0; kind < stages.size(); ++kind) {
            stages[kind] |= other.stages[kind];
        }
    }
    void remove(const AccessPairs& other) {
        for (std::size_t kind = 0; kind < stages.size(); ++kind) {
            stages[kind] &= ~other.stages[kind];
        }
    }
    bool operator==(const AccessPairs&) const = default;
};

/// An access scope. Unlike a synchronization scope it takes in only the stages that are named.
AccessPairs access_pairs(StageSet stages, Access access);

inline AccessPairs all_pairs(StageSet stages) {
    return access_pairs(stages, Access::MemoryRead | Access::MemoryWrite);
}

/// The flags in `access` that none of the stages can perform.
Access impossible_accesses(StageSet stages, Access access);

/// Whether a dependency makes something visible to reads by the host.
inline bool serves_host_read(const Dependency& dependency) {
    return any(dependency.dst_stages & Stage::Host) &&
           any(dependency.dst_access & (Access::HostRead | Access::MemoryRead));
}

/// Whether it makes the host's writes available, as those after a submit need.
inline bool takes_host_writes(const Dependency& dependency) {
    return any(dependency.src_stages & Stage::Host) &&
           any(dependency.src_access & (Access::HostWrite | Access::MemoryWrite));
}

/// The accesses of a fragment to its own pixel.
inline constexpr Access own_pixel_accesses =
    Access::ColorAttachmentRead | Access::ColorAttachmentWrite |
    Access::DepthStencilAttachmentRead | Access::DepthStencilAttachmentWrite |
    Access::InputAttachmentRead;

inline constexpr Access write_accesses =
    Access::ShaderWrite | Access::ShaderStorageWrite | Access::ColorAttachmentWrite |
    Access::DepthStencilAttachmentWrite | Access::TransferWrite | Access::HostWrite |
    Access::MemoryWrite | Access::AccelerationStructureWrite | Access::TransformFeedbackWrite |
    Access::TransformFeedbackCounterWrite;

} // namespace barrier::sync
