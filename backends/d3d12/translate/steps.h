// A trace's commands as things that Direct3D 12 can do, each with all that it touches. Barriers are
// derived from the touches alone, so the replay's own copies and blits get theirs like any command.
#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "backends/d3d12/translate/resources.h"
#include "backends/d3d12/translate/slots.h"

namespace barrier::backends::d3d12 {

/// How a resource is accessed. Reads combine. Common is no access yet.
enum class Usage : std::uint16_t {
    Common = 0,
    Vertices = 1 << 0,
    Indices = 1 << 1,
    Constants = 1 << 2,
    Arguments = 1 << 3,
    PixelRead = 1 << 4,
    NonPixelRead = 1 << 5,
    CopySource = 1 << 6,
    ResolveSource = 1 << 7,
    DepthRead = 1 << 8,
    Unordered = 1 << 9,
    RenderTarget = 1 << 10,
    DepthWrite = 1 << 11,
    CopyDest = 1 << 12,
    ResolveDest = 1 << 13,
    StructureRead = 1 << 14,
    StructureWrite = 1 << 15
};

} // namespace barrier::backends::d3d12

template <> inline constexpr bool barrier::is_flags<barrier::backends::d3d12::Usage> = true;

namespace barrier::backends::d3d12 {

using barrier::operator|;
using barrier::operator&;
using barrier::operator~;
using barrier::operator|=;

inline constexpr Usage shader_reads = Usage::PixelRead | Usage::NonPixelRead;
inline constexpr Usage write_usages = Usage::Unordered | Usage::RenderTarget | Usage::DepthWrite |
                                      Usage::CopyDest | Usage::ResolveDest | Usage::StructureWrite;
inline constexpr Usage structure_usages = Usage::StructureRead | Usage::StructureWrite;

struct Touch {
    const Resource* resource = nullptr;
    Usage usage{};
    Stage stage{};
    /// Depth and stencil always go together, so the aspects don't count.
    ImageRange range{{}, 0, 1, 0, 1};
    ByteRange bytes{0, 1};
    Race race = Race::Always;
};

inline Touch touch(Bytes bytes, Usage usage, Stage stage) {
    return {.resource = bytes.buffer,
            .usage = usage,
            .stage = stage,
            .bytes = {bytes.offset, bytes.size}};
}

struct TextureView {
    const Resource* texture = nullptr;
    ImageViewType type{};
    Format format{};
    /// Of a 3D render target, the layers are depth slices.
    ImageRange range{};
    Swizzle swizzle{};
    bool operator==(const TextureView&) const = default;
};

inline Touch touch(const TextureView& view, Usage usage, Stage stage) {
    Touch result{view.texture, usage, stage, view.range};
    if (view.texture->image->type == ImageType::Type3D) {
        result.range.first_layer = 0;
        result.range.layers = 1;
    }
    return result;
}

/// Where the trace has a barrier.
struct TraceBarrier {
    struct Named {
        const Resource* resource;
        const Dependency* dependency;
    };
    std::vector<Named> named;
    bool global = false;
};

/// Repeats `bytes` until `to` is full.
struct Upload {
    Bytes to;
    std::vector<std::uint8_t> bytes;
};

/// The device's side of a Readback.
struct Delivery;

struct Download {
    const Resource* from = nullptr;
    std::vector<BufferCopy> regions;
    std::shared_ptr<Delivery> to;
};

struct CopyBytes {
    const Resource* from = nullptr;
    const Resource* to = nullptr;
    std::vector<BufferCopy> regions;
};

/// A place in a texture, or rows in a buffer.
struct Texels {
    const Resource* resource = nullptr;
    std::uint32_t mip = 0;
    std::uint32_t layer = 0;
    Offset3 at{};
    std::uint64_t offset = 0;
    std::uint32_t row_pitch = 0;
};

struct CopyTexels {
    Texels from;
    Texels to;
    Extent3 extent{};
};

struct CopyWhole {
    const Resource* from = nullptr;
    const Resource* to = nullptr;
};

struct Resolve {
    TextureView from;
    TextureView to;
};

struct ClearTarget {
    TextureView view;
    ClearValue value{};
    Rect rect{};
};

struct Discard {
    const Resource* texture = nullptr;
};

/// Fills a rectangle of one aspect of one slice by a shader: from `from`, or else with `value`.
struct Blit {
    TextureView from;
    TextureView to;
    Rect rect{};
    /// The source texel at the rectangle's corner, and the texels for each step to the right or
    /// down.
    std::array<float, 3> origin{0, 0, 0.5F};
    std::array<float, 2> scale{1, 1};
    Filter filter = Filter::Nearest;
    ResolveMode resolve = ResolveMode::SampleZero;
    ClearValue value{};
};

/// What is in a Slot. Nothing is set for a descriptor that was never written.
struct Bound {
    Bytes bytes;
    Format texel_format{};
    std::span<const std::uint8_t> inline_bytes;
    TextureView view;
    const Sampler* sampler = nullptr;
    /// As in the trace's descriptor.
    std::uint32_t stride = 0;
    Bytes counter;
};

struct IndirectArguments {
    Bytes commands;
    std::uint32_t count = 1;
    std::uint32_t stride = 0;
    Bytes counter;
};

/// What draws and dispatches have in common.
struct ShaderRun {
    const PipelineSlots* pipeline = nullptr;
    /// By stage and slot.
    std::vector<std::vector<Bound>> bound;
    std::span<const std::uint8_t> constants;
    std::array<std::uint32_t, 4> system{};
    /// For arguments_register: these values, or a copy of the indirect ones.
    std::array<std::uint32_t, 4> arguments{};
    Bytes copied_arguments;
    IndirectArguments indirect;
};

struct DispatchCall {
    ShaderRun run;
    Extent3 groups{};
};

struct Targets {
    std::vector<TextureView> colors;
    TextureView depth;
    bool depth_read_only = false;
    bool operator==(const Targets&) const = default;
};

struct DrawCall {
    ShaderRun run;
    const Draw* draw = nullptr;
    Targets targets;
    Rect area{};
    std::vector<Bytes> vertices;
    Bytes indices;
    IndexType index_type{};
};

struct Query {
    enum Kind { Begin, End, Resolve } kind;
    const QueryPool* pool = nullptr;
    std::uint32_t first = 0;
    std::uint32_t count = 1;
    Bytes to;
};

struct Label {
    enum Kind { Begin, End, Insert } kind;
    std::string name;
};

/// Does nothing but take subresources to the common state, for a queue that can't.
struct HandOver {};

/// A command that can be planned but not executed.
struct Refused {
    std::string_view command;
    std::string reason;
};

using StepAction = std::variant<TraceBarrier, Upload, Download, CopyBytes, CopyTexels, CopyWhole,
                                Resolve, ClearTarget, Discard, Blit, DispatchCall, DrawCall, Query,
                                Label, HandOver, Refused>;

struct Step {
    StepAction action;
    std::vector<Touch> touches;
    /// Of the trace's command in its submission, from 1. 0 is the host's work.
    std::uint32_t position = 0;
};

} // namespace barrier::backends::d3d12
