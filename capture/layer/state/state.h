// What the layer remembers of the program's objects.
#pragma once

#include <bitset>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <unordered_map>

#include "capture/layer/state/lower.h"
#include "format/ranges.h"
#include "format/trace_builder.h"

namespace barrier::layer {

template <class Handle, class T> class Handles {
public:
    T& add(Handle handle, T state) {
        return states_.insert_or_assign(handle, std::move(state)).first->second;
    }

    T* find(Handle handle) {
        if (last_found_ == nullptr || last_found_->first != handle) {
            const auto found = states_.find(handle);
            last_found_ = found != states_.end() ? &*found : nullptr;
        }
        return last_found_ != nullptr ? &last_found_->second : nullptr;
    }

    T& get(Handle handle) {
        T* state = find(handle);
        if (state == nullptr) {
            throw std::runtime_error("the program used a handle that is destroyed or unknown");
        }
        return *state;
    }

    void erase(Handle handle) {
        states_.erase(handle);
        last_found_ = nullptr;
    }

    auto begin() { return states_.begin(); }
    auto end() { return states_.end(); }

private:
    std::unordered_map<Handle, T> states_;
    std::pair<const Handle, T>* last_found_ = nullptr;
};

/// A value that is written to the trace when it is needed, and again if it has been evicted since.
template <class T> struct Shareable {
    T value;
    decltype(T::id) last_id{};

    auto id(TraceBuilder& builder) {
        if (!builder.is_shared(last_id)) {
            last_id = builder.share(value);
        }
        return last_id;
    }
};

template <class T> std::shared_ptr<Shareable<T>> make_shareable(T value) {
    return std::make_shared<Shareable<T>>(Shareable<T>{std::move(value)});
}

struct ViewState {
    ImageView view;
    /// What a render pass changes the layout of.
    ImageRange attachment_range;
};

struct BufferViewState {
    BufferRange range;
    Format format;
};

struct StructureState {
    /// Defined when it is first used: its buffer may get memory only after its creation.
    Structure structure;
    VkBuffer buffer;
    HeapId heap;
    Span bytes; ///< in the heap
};

struct SetLayoutState {
    Shareable<BindGroupLayout> layout;
    /// For each binding of the layout; empty where there are none.
    std::vector<std::vector<SamplerId>> immutable_samplers;
    std::uint32_t dynamic_offsets = 0;
    bool has_input_attachments = false;
    bool is_large = false; ///< its sets are stored in parts
    /// For descriptor buffers: where each binding's first element lies, and how much a set takes.
    std::vector<ByteRange> places;
    std::uint64_t bytes = 0;
    /// Its descriptors lie there in pieces, as with Y'CbCr conversions.
    bool is_unreadable = false;
};

struct SetState {
    std::shared_ptr<SetLayoutState> layout;
    /// For each binding of the layout, up to the last element written.
    std::vector<std::vector<Descriptor>> bindings;
    BindGroupId snapshot{}; ///< None after a change
    /// Of a large set, by the index of a binding and the part of it. None after a change.
    std::map<std::pair<std::size_t, std::uint32_t>, BindGroupId> parts;
    /// In a descriptor buffer: where it lies, what was there when it was last read, and which
    /// version of DescriptorBufferTables gave that a meaning.
    BufferRange memory;
    std::vector<std::uint8_t> read_bytes;
    std::uint64_t read_version = 0;
};

struct PipelineLayoutState {
    std::vector<std::shared_ptr<SetLayoutState>> sets;
    std::vector<ConstantRange> constants;
    std::uint32_t constant_bytes = 0;
};

struct TemplateState {
    std::vector<VkDescriptorUpdateTemplateEntry> entries;
    VkPipelineBindPoint bind_point;
};

/// The fixed-function state of a pipeline, or what commands have set of it.
struct GraphicsState {
    RenderState render;
    DynamicState dynamic;
    std::optional<bool> depth_clip; ///< nothing: the opposite of the depth clamp
    bool line_stipple = false;
    std::uint32_t color_writes = ~0U;
    std::vector<std::uint32_t> strides; ///< by binding, from vkCmdBindVertexBuffers2
};

inline constexpr VkFlags vertex_input = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
inline constexpr VkFlags pre_rasterization =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
inline constexpr VkFlags fragment_shading = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
inline constexpr VkFlags fragment_output =
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

/// A VkShaderEXT, which older headers lack.
using ShaderObject = const void*;
using ShaderObjects = std::map<VkShaderStageFlags, ShaderObject>;

struct PipelineState {
    /// Defined when it is first used: programs create many pipelines that they never use.
    Pipeline pipeline;
    std::vector<std::shared_ptr<Shareable<Shader>>> shaders;
    std::shared_ptr<const PipelineLayoutState> layout;
    GraphicsState fixed;
    std::vector<VkDynamicState> dynamic;
    const char* unsupported = nullptr;
    /// Of a graphics pipeline or library: the parts of the state that it has.
    VkGraphicsPipelineLibraryFlagsEXT parts = 0;
    /// It is made of shader objects, and commands set all of its state.
    bool is_all_dynamic = false;
    /// A bit for each target of transform feedback that its shaders write.
    std::uint32_t feedback_targets = 0;
    std::shared_ptr<Shareable<Shader>> fragment_shader;
    /// The same pipeline, for each other mapping of its outputs to the colour attachments.
    std::map<std::vector<std::uint32_t>, std::shared_ptr<PipelineState>> relocated;
};

/// Takes over the fixed and the dynamic state of the parts that a library has.
void link_state(PipelineState& state, const PipelineState& library);

/// Overwrites the pipeline's dynamic state with what commands have set, and clears what then has
/// no effect.
GraphicsState fold_state(const PipelineState& pipeline, const GraphicsState& set);

struct RenderPassState {
    struct Reference {
        std::uint32_t attachment = VK_ATTACHMENT_UNUSED;
        VkImageLayout layout{};
        VkImageLayout stencil_layout{};
        Aspect input_aspects{};
    };
    struct Description {
        VkAttachmentDescription2 info;
        VkImageLayout stencil_initial;
        VkImageLayout stencil_final;
    };
    struct Subpass {
        std::vector<Reference> inputs;
        std::vector<Reference> colors;
        std::vector<Reference> resolves;
        Reference depth;
        Reference depth_resolve;
        Reference rates;
        VkExtent2D rate_texel{};
        ResolveMode depth_resolve_mode{};
        ResolveMode stencil_resolve_mode{};
        std::uint32_t view_mask = 0;
    };

    std::vector<Description> attachments;
    std::vector<Subpass> subpasses;
    std::vector<Dependency> dependencies; ///< without those of a subpass on itself
};

struct FramebufferState {
    std::vector<VkImageView> views; ///< empty if it is imageless
    std::uint32_t layers;
};

struct FenceState {
    std::vector<QueuePoint> work;
    ImageId acquired{};
};

struct SemaphoreState {
    SemaphoreId id;
    bool timeline;
    /// The work that signals each value that the host hasn't seen; no queue for the host's own.
    /// A binary semaphore's last signal is under 0.
    std::map<std::uint64_t, QueuePoint> signals;
    std::uint64_t seen = 0;
    bool is_signalled = false; ///< a binary one, by something in the trace
    /// Something outside the trace may signal it or wait for it.
    bool is_shared = false;
    /// What the handle stands for again after the next wait, if this was imported for one.
    std::shared_ptr<SemaphoreState> permanent;
};

struct QueryPoolState {
    QueryPool pool;
    std::vector<QueuePoint> writers;
};

struct SwapchainState {
    Image description;
    bool is_hashed;
    std::vector<VkImage> images;
    /// The latest presents that have an id, each with the work that it waited for.
    std::deque<std::pair<std::uint64_t, std::vector<QueuePoint>>> presents;
};

} // namespace barrier::layer
