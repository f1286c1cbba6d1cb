// Explicit barriers, as the LiteFX engine writes them. The contract is Isolated.
#pragma once

#include "capture/recorder/recorder.h"

#include "format/macros/hide.h"

namespace barrier {

/// LiteFX's users hold resources by pointer, and pass `*image`.
constexpr BufferId operator*(BufferId buffer) { return buffer; }
constexpr ImageId operator*(ImageId image) { return image; }

} // namespace barrier

namespace barrier::litefx {

enum class PipelineStage : std::uint32_t {
    None = 1U << 0U, ///< combines with nothing
    All = 1U << 1U,
    Draw = 1U << 2U,
    InputAssembly = 1U << 3U,
    Vertex = 1U << 4U,
    TessellationControl = 1U << 5U,
    TessellationEvaluation = 1U << 6U,
    Geometry = 1U << 7U,
    Task = 1U << 8U,
    Mesh = 1U << 9U,
    Fragment = 1U << 10U,
    DepthStencil = 1U << 11U,
    RenderTarget = 1U << 12U,
    Indirect = 1U << 13U,
    Compute = 1U << 14U,
    Transfer = 1U << 15U,
    Resolve = 1U << 16U,
    AllShading = 1U << 17U,
    AccelerationStructureBuild = 1U << 18U,
    AccelerationStructureCopy = 1U << 19U,
    Raytracing = 1U << 20U
};

enum class ResourceAccess : std::uint32_t {
    None = 1U << 0U,
    VertexBuffer = 1U << 1U,
    IndexBuffer = 1U << 2U,
    UniformBuffer = 1U << 3U,
    ShaderRead = 1U << 4U,
    ShaderReadWrite = 1U << 5U,
    RenderTarget = 1U << 6U,
    DepthStencilRead = 1U << 7U,
    DepthStencilWrite = 1U << 8U,
    DepthStencil = DepthStencilRead | DepthStencilWrite,
    Indirect = 1U << 9U,
    TransferRead = 1U << 10U,
    TransferWrite = 1U << 11U,
    ResolveRead = 1U << 12U,
    ResolveWrite = 1U << 13U,
    AccelerationStructureRead = 1U << 14U,
    AccelerationStructureWrite = 1U << 15U,
    Common = 1U << 16U ///< any access
};

enum class ImageLayout : std::uint32_t {
    Undefined,
    Common,
    ShaderResource,
    ReadOnly,
    ReadWrite,
    CopySource,
    CopyDestination,
    RenderTarget,
    DepthRead,
    DepthWrite,
    ResolveSource,
    ResolveDestination,
    Present
};

using barrier::operator|;

constexpr PipelineStage operator|(PipelineStage a, PipelineStage b) {
    return static_cast<PipelineStage>(raw(a) | raw(b));
}

constexpr ResourceAccess operator|(ResourceAccess a, ResourceAccess b) {
    return static_cast<ResourceAccess>(raw(a) | raw(b));
}

/// A value: recording it copies it. Where no layout before is given, that layout is Common.
class Barrier {
public:
    Barrier(PipelineStage syncBefore, PipelineStage syncAfter);

    /// The engine hands out pointers, so its users write `barrier->wait(...)` and `*barrier`.
    Barrier* operator->() { return this; }
    Barrier& operator*() { return *this; }
    const Barrier& operator*() const { return *this; }

    /// A global barrier. It changes no layout.
    Barrier& wait(ResourceAccess before, ResourceAccess after);

    /// Both cover the whole buffer.
    Barrier& transition(BufferId buffer, ResourceAccess before, ResourceAccess after);
    Barrier& transition(BufferId buffer, std::uint32_t element, ResourceAccess before,
                        ResourceAccess after);

    /// Both cover every mip, layer and plane.
    Barrier& transition(ImageId image, ResourceAccess before, ResourceAccess after,
                        ImageLayout toLayout);
    Barrier& transition(ImageId image, ResourceAccess before, ResourceAccess after,
                        ImageLayout fromLayout, ImageLayout toLayout);

    /// Both cover one plane: 0 is colour or depth, and 1 is stencil.
    Barrier& transition(ImageId image, std::uint32_t level, std::uint32_t levels,
                        std::uint32_t layer, std::uint32_t layers, std::uint32_t plane,
                        ResourceAccess before, ResourceAccess after, ImageLayout toLayout);
    Barrier& transition(ImageId image, std::uint32_t level, std::uint32_t levels,
                        std::uint32_t layer, std::uint32_t layers, std::uint32_t plane,
                        ResourceAccess before, ResourceAccess after, ImageLayout fromLayout,
                        ImageLayout toLayout);

private:
    friend class CommandBuffer;

    struct Entry {
        enum Kind { Global, OnBuffer, OnImage, OnPlane } kind;
        ResourceAccess before;
        ResourceAccess after;
        BufferId buffer{};
        ImageSlice image;
        std::uint32_t plane = 0;
        ImageLayout from{};
        ImageLayout to{};
    };

    PipelineStage before_;
    PipelineStage after_;
    std::vector<Entry> entries_;
};

/// The steps of `buildBarrier().waitFor(stage).toContinueWith(stage).blockAccessTo(...)...`. Each
/// offers only what may come next, and a whole chain is a Barrier.
class BarrierBuilder : public Barrier {
public:
    struct SecondStage {
        [[nodiscard]] BarrierBuilder toContinueWith(PipelineStage stage) const;
        PipelineStage before;
    };
    struct FirstStage {
        [[nodiscard]] SecondStage waitFor(PipelineStage stage) const { return {stage}; }
    };
    struct GlobalStep {
        [[nodiscard]] BarrierBuilder untilFinishedWith(ResourceAccess before) const;
        Barrier barrier;
        ResourceAccess after;
    };
    struct BufferStep {
        [[nodiscard]] BarrierBuilder untilFinishedWith(ResourceAccess before) const;
        Barrier barrier;
        BufferId buffer;
        ResourceAccess after;
    };
    struct Subresource {
        std::uint32_t level, levels, layer, layers, plane;
    };
    struct LayoutStep {
        [[nodiscard]] BarrierBuilder whenFinishedWith(ResourceAccess before) const;
        Barrier barrier;
        ImageId image;
        ResourceAccess after;
        ImageLayout from;
        ImageLayout to;
        std::optional<Subresource> part;
    };
    struct ImageStep {
        [[nodiscard]] ImageStep subresource(std::uint32_t level, std::uint32_t levels,
                                            std::uint32_t layer = 0, std::uint32_t layers = 1,
                                            std::uint32_t plane = 0) const;
        [[nodiscard]] LayoutStep transitionLayout(ImageLayout to) const;
        [[nodiscard]] LayoutStep transitionLayout(ImageLayout from, ImageLayout to) const;
        Barrier barrier;
        ImageId image;
        ResourceAccess after;
        std::optional<Subresource> part;
    };

    [[nodiscard]] GlobalStep blockAccessTo(ResourceAccess access) const;
    [[nodiscard]] BufferStep blockAccessTo(BufferId buffer, ResourceAccess access) const;
    [[nodiscard]] ImageStep blockAccessTo(ImageId image, ResourceAccess access) const;

private:
    explicit BarrierBuilder(Barrier so_far) : Barrier(std::move(so_far)) {}
};

/// What the device and a command buffer both offer.
struct BarrierFactory {
    [[nodiscard]] static Barrier makeBarrier(PipelineStage syncBefore, PipelineStage syncAfter) {
        return {syncBefore, syncAfter};
    }
    [[nodiscard]] static BarrierBuilder::FirstStage buildBarrier() { return {}; }
};

class CommandBuffer : public barrier::CommandBuffer, public BarrierFactory {
public:
    CommandBuffer* operator->() { return this; }

    CommandBuffer& barrier(const Barrier& barrier, Site site = Site::here());

    /// The engine's move of an image in memory: copies all of `from`, which is in Common, into a
    /// new image like it, and leaves that in Common.
    CommandBuffer& move(ImageId from, ImageId to, Site site = Site::here());

private:
    friend class Recorder;
    explicit CommandBuffer(barrier::CommandBuffer commands)
        : barrier::CommandBuffer(std::move(commands)) {}
};

class Recorder : public barrier::Recorder, public BarrierFactory {
public:
    explicit Recorder(const Destination& destination);

    [[nodiscard]] CommandBuffer begin(std::string_view name = {}, QueueId queue = QueueId::None,
                                      Site site = Site::here()) {
        return CommandBuffer(barrier::Recorder::begin(name, queue, site));
    }
};

} // namespace barrier::litefx

#include "format/macros/restore.h"
