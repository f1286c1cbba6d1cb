// The plain values that the Recorder's calls take. Buffer, Image, Sampler, RenderState and the
// enums are the trace's own types, which format/trace.fbs documents.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>

#include "capture/recorder/site.h"
#include "format/trace.h"

#include "format/macros/hide.h"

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
    /// How shaders and passes see it. Another format needs the image's flag MutableFormat.
    [[nodiscard]] ImageSlice viewed_as(Format view_format, Swizzle view_swizzle = {}) const;

    ImageId image;
    /// No aspect means all of them.
    ImageRange range{{}, 0, remaining, 0, remaining};
    /// Undefined: the image's own.
    Format format{};
    Swizzle swizzle{};
};

// ---- Pipelines and resource sets ----------------------------------------------------------------

struct ShaderCode {
    std::span<const std::uint32_t> spirv;
    std::string entry = "main";
    std::vector<Specialization> specializations;
    /// DXBC or DXIL, in place of all of the above.
    std::span<const std::uint8_t> bytecode;
};

inline constexpr ShaderStage all_shader_stages = ~ShaderStage{};

/// One of HLSL's registers, as these stages see it. Its letter follows from what is put there.
struct HlslRegister {
    std::uint32_t index = 0;
    std::uint32_t space = 0;
    ShaderStage stages = all_shader_stages;
};

/// A b register that takes its bytes from push_constants.
struct RootConstants {
    HlslRegister place;
    std::uint32_t bytes = 0;
};

/// What the compiler of HLSL added to each kind of register to make a binding of it, as with DXC's
/// -fvk-b-shift. A space is a set.
struct RegisterShifts {
    std::uint32_t b = 0;
    std::uint32_t t = 0;
    std::uint32_t u = 0;
    std::uint32_t s = 0;
};

/// What stands for a group of shaders at the start of a record in a shader table.
using GroupHandle = std::array<std::uint8_t, 32>;

/// One of the first three shaders, or any of the other three.
struct RayGroup {
    ShaderCode generation;
    ShaderCode miss;
    ShaderCode callable;
    ShaderCode closest_hit;
    ShaderCode any_hit;
    ShaderCode intersection;
    /// The one that the engine's device gave it. With zeros, the Recorder makes one up.
    GroupHandle handle{};
};

/// A compute shader, the shaders and the state of draws, or the groups of ray tracing. The bindings
/// and push constants are read from the SPIR-V.
struct PipelineDescription {
    std::string name;
    ShaderCode compute;
    ShaderCode vertex;
    ShaderCode tessellation_control;
    ShaderCode tessellation_evaluation;
    ShaderCode geometry;
    ShaderCode task;
    ShaderCode mesh;
    ShaderCode fragment;
    RenderState state;
    std::vector<RayGroup> ray_groups;
    std::uint32_t ray_depth = 1;
    /// The length of each array of descriptors to which the shaders give none. A set may leave
    /// elements of such a table unbound.
    std::uint32_t table_size = 1024;
    /// With these, SPIR-V takes its resources by register. Bytecode always does.
    std::optional<RegisterShifts> register_shifts;
    /// For bytecode. They follow each other in the push constants.
    std::vector<RootConstants> root_constants;
    /// For bytecode: that of each vertex attribute, such as "TEXCOORD1", in place of its location.
    std::vector<std::string> semantics;
};

/// One resource of a set. The functions below make each kind.
struct Binding {
    /// Names the binding. Otherwise it is one more than that of the resource before it, from 0.
    [[nodiscard]] Binding at(std::uint32_t binding_index, std::uint32_t array_element = 0) const;
    /// Names a register instead. The pipeline finds it in whichever of the bound sets has it.
    [[nodiscard]] Binding in_register(std::uint32_t index, std::uint32_t space = 0,
                                      ShaderStage stages = all_shader_stages) const;

    DescriptorType type{};
    BufferSlice buffer;
    ImageSlice image;
    SamplerId sampler{};
    Format texel_format{};
    bool writable = false;
    std::uint32_t binding = remaining;
    std::uint32_t element = 0;
    StructureId structure{};
    bool bound = true;
    bool is_null = false;
    std::optional<HlslRegister> hlsl;
    /// For bytecode: the size of a structured buffer's elements, if it is known, and its counter.
    std::uint32_t stride = 0;
    BufferSlice counter;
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
Binding acceleration_structure(StructureId top_level);
/// Reads as zeros, and drops writes. The kind counts only in a register.
Binding null_descriptor(RegisterKind kind = RegisterKind::Resource);
/// Nothing, which takes a resource out of a set in Recorder::update_set.
Binding unbound();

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

/// With no image, the slot is unused.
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

/// A table's records each start with a GroupHandle. A stride of 0 means that there is one record.
struct ShaderTables {
    struct Records {
        BufferSlice buffer;
        std::uint64_t stride = 0;
    };
    BufferSlice generation;
    Records miss;
    Records hit;
    Records callable;
};

/// The end of one submission, and of all before it on its queue. An empty fence is always reached.
struct Fence {
    QueueId queue{};
    std::uint64_t value = 0;
};

} // namespace barrier

#include "format/macros/restore.h"
