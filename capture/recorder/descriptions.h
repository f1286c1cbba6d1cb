// The plain values that the Recorder's calls take. Buffer, Image, Sampler, RenderState and the
// enums are the trace's own types, which format/trace.fbs documents.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "capture/recorder/site.h"
#include "format/trace.h"

namespace barrier {

namespace recording {
struct SetData;
} // namespace recording

/// As a count or a size: all that follows the first mip, layer or byte.
inline constexpr std::uint32_t remaining = 0xffffffff;
inline constexpr std::uint64_t remaining_bytes = 0xffffffffffffffff;

/// The bytes of a plain value, or of the elements of an array, vector or span. It copies nothing.
class Bytes : public std::span<const std::uint8_t> {
public:
    template <class T> Bytes(const T& value) {
        if constexpr (requires { std::span(value); }) {
            assign(std::span(value));
        } else {
            assign(std::span(&value, 1));
        }
    }

private:
    template <class T, std::size_t N> void assign(std::span<T, N> values) {
        static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
        span::operator=
            ({reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()});
    }
};

/// Bytes of a buffer. A BufferId converts to the whole of it.
struct BufferSlice {
    BufferSlice(BufferId id = {}, std::uint64_t first_byte = 0,
                std::uint64_t bytes = remaining_bytes)
        : buffer(id), offset(first_byte), size(bytes) {}

    BufferId buffer;
    std::uint64_t offset;
    std::uint64_t size;
};

/// Subresources of an image, as in `ImageSlice(sky).mip(2).layer(5)`. An ImageId converts to the
/// whole of it. A pass, a copy and an output use the first mip of the slice.
struct ImageSlice {
    ImageSlice(ImageId id = {}) : image(id) {}

    [[nodiscard]] ImageSlice mip(std::uint32_t first, std::uint32_t count = 1) const;
    [[nodiscard]] ImageSlice layer(std::uint32_t first, std::uint32_t count = 1) const;
    /// Shaders, buffer copies and outputs take the depth of a depth-stencil image unless told.
    [[nodiscard]] ImageSlice aspect(Aspect aspects) const;

    ImageId image;
    /// No aspect means all of them.
    ImageRange range{{}, 0, remaining, 0, remaining};
};

// ---- Pipelines and resource sets ----------------------------------------------------------------

struct ShaderCode {
    std::span<const std::uint32_t> spirv;
    std::string entry = "main";
    std::vector<Specialization> specializations;
};

/// A compute shader, or the shaders and the state of draws. The bindings and push constants are
/// read from the SPIR-V.
struct PipelineDescription {
    std::string name;
    ShaderCode compute;
    ShaderCode vertex;
    ShaderCode tessellation_control;
    ShaderCode tessellation_evaluation;
    ShaderCode geometry;
    ShaderCode fragment;
    RenderState state;
};

/// One resource of a set. The functions below make each kind.
struct Binding {
    /// Names the binding. Otherwise it is one more than that of the resource before it, from 0.
    [[nodiscard]] Binding at(std::uint32_t binding_index, std::uint32_t array_element = 0) const;

    DescriptorType type{};
    BufferSlice buffer;
    ImageSlice image;
    SamplerId sampler{};
    Format texel_format{};
    bool writable = false;
    std::uint32_t binding = remaining;
    std::uint32_t element = 0;
};

Binding uniform(BufferSlice buffer);
/// A storage buffer that shaders only read: a shader resource. With a format, a texel buffer.
Binding structured(BufferSlice buffer, Format texel_format = Format::Undefined);
/// A buffer that shaders may write: unordered access. With a format, a texel buffer.
Binding storage(BufferSlice buffer, Format texel_format = Format::Undefined);
Binding storage(ImageSlice image);
/// The shader says whether it sees the image as 2D, an array or a cube. With no sampler, the
/// shader takes the sampler from another binding.
Binding sampled(ImageSlice image, SamplerId sampler = SamplerId::None);
Binding sampler_only(SamplerId sampler);

/// Resources for shaders, from Recorder::create_set. A set never changes, is cheap to copy, and
/// suits every pipeline whose shaders find in it the bindings that they use.
class ResourceSet {
public:
    ResourceSet() = default;

private:
    friend struct recording::SetData;
    std::shared_ptr<recording::SetData> data_;
};

// ---- Passes and submissions ---------------------------------------------------------------------

struct ColorTarget {
    ImageSlice image;
    LoadOp load = LoadOp::Clear;
    StoreOp store = StoreOp::Store;
    /// Converted to integers for an integer format.
    Color clear{};
    /// Where the samples are averaged to at the end of the pass, if anywhere.
    ImageSlice resolve;
};

/// An aspect with LoadOp::Load and StoreOp::None is read-only, so the pass may sample it too.
struct DepthTarget {
    ImageSlice image;
    LoadOp load = LoadOp::Clear;
    StoreOp store = StoreOp::Store;
    float clear = 1;
    LoadOp stencil_load = LoadOp::Clear;
    StoreOp stencil_store = StoreOp::DontCare;
    std::uint32_t stencil_clear = 0;
};

/// A depth target that is tested and not written.
DepthTarget read_only(ImageSlice image);

/// A pass covers the whole of its smallest target.
struct PassDescription {
    /// Becomes a label around the pass.
    std::string name;
    std::vector<ColorTarget> colors;
    DepthTarget depth;
    /// LiteFX's input attachments: sampled images that the pass transitions by itself.
    std::vector<ImageSlice> inputs;
};

/// The end of one submission, and of all before it on its queue. An empty fence is always reached.
struct Fence {
    QueueId queue{};
    std::uint64_t value = 0;
};

} // namespace barrier
