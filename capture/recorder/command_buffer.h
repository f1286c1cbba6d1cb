#pragma once

#include <string_view>

#include "capture/recorder/descriptions.h"

#include "format/macros/hide.h"

namespace barrier {

namespace recording {
class Encoder;
} // namespace recording

/// Commands for one queue, from Recorder::begin. One thread at a time records into a command
/// buffer; different ones may be recorded at once. It can be submitted any number of times.
///
/// A call that can't be recorded throws BadInput, which names the call site, and changes nothing.
/// Recorder::on_error can take the place of that.
class CommandBuffer {
public:
    CommandBuffer(CommandBuffer&& other) noexcept;
    CommandBuffer& operator=(CommandBuffer&& other) noexcept;
    ~CommandBuffer();

    // ---- State: it lasts until it is set again, across pipelines and passes ----

    CommandBuffer& use(PipelineId pipeline, Site site = Site::here());
    CommandBuffer& bind(std::uint32_t index, const ResourceSet& set, Site site = Site::here());
    CommandBuffer& push_constants(Bytes bytes, std::uint32_t offset = 0, Site site = Site::here());
    CommandBuffer& bind_vertices(std::uint32_t binding, BufferSlice buffer,
                                 Site site = Site::here());
    CommandBuffer& bind_indices(BufferSlice buffer, IndexType type, Site site = Site::here());

    // ---- Passes ----

    /// Sets the viewport and the scissor to the whole pass.
    CommandBuffer& begin_pass(const PassDescription& pass, Site site = Site::here());
    CommandBuffer& end_pass(Site site = Site::here());
    /// A pass that goes on in the next command buffer of the same submission ends with the first,
    /// and that buffer starts with the second and the same description.
    CommandBuffer& suspend_pass(Site site = Site::here());
    CommandBuffer& resume_pass(const PassDescription& pass, Site site = Site::here());
    /// For draws outside a pass, as OMSetRenderTargets. It leaves the viewport and the scissor
    /// alone.
    CommandBuffer& set_targets(const std::vector<ImageSlice>& colors, ImageSlice depth = {},
                               Aspect read_only_aspects = {}, Site site = Site::here());

    /// Makes this a secondary buffer or a bundle, whose draws go to the pass or the targets of the
    /// buffer that executes it. So do the viewport and the scissor, unless it sets its own.
    CommandBuffer& inherit_pass(Site site = Site::here());
    /// Adds what another buffer holds now.
    CommandBuffer& execute(const CommandBuffer& secondary, Site site = Site::here());

    CommandBuffer& set_viewports(std::span<const Viewport> viewports, Site site = Site::here());
    CommandBuffer& set_scissors(std::span<const Rect> scissors, Site site = Site::here());
    CommandBuffer& set_depth_bounds(float least, float most, Site site = Site::here());
    CommandBuffer& set_depth_bias_clamp(float clamp, Site site = Site::here());
    CommandBuffer& set_viewport(Viewport viewport, Site site = Site::here());
    CommandBuffer& set_scissor(Rect scissor, Site site = Site::here());
    CommandBuffer& set_stencil(StencilValues values, Site site = Site::here());
    CommandBuffer& set_depth_bias(float constant, float slope, Site site = Site::here());
    CommandBuffer& set_blend_constants(Color constants, Site site = Site::here());

    CommandBuffer& draw(std::uint32_t vertices, std::uint32_t instances = 1,
                        std::uint32_t first_vertex = 0, std::uint32_t first_instance = 0,
                        Site site = Site::here());
    CommandBuffer& draw_indexed(std::uint32_t indices, std::uint32_t instances = 1,
                                std::uint32_t first_index = 0, std::int32_t vertex_offset = 0,
                                std::uint32_t first_instance = 0, Site site = Site::here());
    /// A stride of 0 means tightly packed arguments.
    CommandBuffer& draw_indirect(Indirect arguments, Site site = Site::here());
    CommandBuffer& draw_indexed_indirect(Indirect arguments, Site site = Site::here());
    /// The groups are those of the task shader, if the pipeline has one.
    CommandBuffer& draw_meshes(std::uint32_t x, std::uint32_t y = 1, std::uint32_t z = 1,
                               Site site = Site::here());
    CommandBuffer& draw_meshes_indirect(Indirect arguments, Site site = Site::here());

    // ---- Clears outside a pass. An empty rectangle means all of the slice's first mip ----

    /// For barriers, these use the image as a target.
    CommandBuffer& clear(ImageSlice target, Color color, Rect area = {}, Site site = Site::here());
    /// Of the slice's aspects.
    CommandBuffer& clear_depth(ImageSlice target, float depth, std::uint32_t stencil = 0,
                               Rect area = {}, Site site = Site::here());
    /// The contents are no longer needed. It records nothing for an image that is no target.
    CommandBuffer& discard(ImageSlice target, Site site = Site::here());
    /// For barriers, these are a compute shader's unordered access. The value is in the numbers of
    /// the view's format.
    CommandBuffer& clear_storage(ImageSlice image, ClearValue value, Rect area = {},
                                 Site site = Site::here());
    CommandBuffer& clear_storage(BufferSlice buffer, ClearValue value,
                                 Format texel_format = Format::R32Uint, Site site = Site::here());

    // ---- Queries: they need no reset ----

    CommandBuffer& begin_query(QueryPoolId pool, std::uint32_t query, Site site = Site::here());
    CommandBuffer& end_query(QueryPoolId pool, std::uint32_t query, Site site = Site::here());
    CommandBuffer& write_timestamp(QueryPoolId pool, std::uint32_t query, Site site = Site::here());
    /// As 64-bit numbers, back to back. For barriers, this is a copy into the buffer.
    CommandBuffer& copy_query_results(QueryPoolId pool, std::uint32_t first, std::uint32_t count,
                                      BufferSlice to, Site site = Site::here());

    // ---- Compute ----

    CommandBuffer& dispatch(std::uint32_t x, std::uint32_t y = 1, std::uint32_t z = 1,
                            Site site = Site::here());
    CommandBuffer& dispatch_indirect(BufferSlice arguments, Site site = Site::here());

    // ---- Ray tracing ----

    /// Builds, or with a `src` updates. A range with a size of 0 takes the rest of its buffer.
    CommandBuffer& build(BuildStructure build, Site site = Site::here());
    CommandBuffer& copy(StructureId from, StructureId to, Site site = Site::here());
    CommandBuffer& compact(StructureId from, StructureId to, Site site = Site::here());
    CommandBuffer& trace_rays(const ShaderTables& tables, std::uint32_t x, std::uint32_t y = 1,
                              std::uint32_t z = 1, Site site = Site::here());
    CommandBuffer& trace_rays_indirect(const ShaderTables& tables, BufferSlice arguments,
                                       Site site = Site::here());

    // ---- Transfers ----

    /// Copies from a staging buffer of the command buffer's own.
    CommandBuffer& upload(BufferSlice to, Bytes bytes, Site site = Site::here());
    CommandBuffer& upload(ImageSlice to, Bytes texels, Site site = Site::here());

    /// Each copies the whole of `from`. Texels in a buffer are tightly packed.
    CommandBuffer& copy(BufferSlice from, BufferSlice to, Site site = Site::here());
    CommandBuffer& copy(BufferSlice from, ImageSlice to, Site site = Site::here());
    CommandBuffer& copy(ImageSlice from, BufferSlice to, Site site = Site::here());
    CommandBuffer& copy(ImageSlice from, ImageSlice to, Site site = Site::here());

    /// Each copies one region.
    CommandBuffer& copy(BufferId from, ImageId to, BufferImageCopy region,
                        Site site = Site::here());
    CommandBuffer& copy(ImageId from, BufferId to, BufferImageCopy region,
                        Site site = Site::here());
    CommandBuffer& copy(ImageId from, ImageId to, ImageCopy region, Site site = Site::here());

    /// For barriers, this is a copy into the buffer.
    CommandBuffer& fill(BufferSlice buffer, std::uint32_t value, Site site = Site::here());
    /// And this, into the image.
    CommandBuffer& fill(ImageSlice image, ClearValue value, Site site = Site::here());
    CommandBuffer& resolve(ImageSlice from, ImageSlice to, Site site = Site::here());
    CommandBuffer& resolve(ImageId from, ImageId to, ImageCopy region, Site site = Site::here());

    /// Filters each mip from the one before it, with barriers of its own. Every mip ends in the
    /// layout or state that the first began in.
    CommandBuffer& generate_mips(ImageId image, Site site = Site::here());

    // ---- Labels: findings name the innermost one ----

    CommandBuffer& begin_label(std::string_view name, Site site = Site::here());
    CommandBuffer& end_label(Site site = Site::here());
    CommandBuffer& insert_label(std::string_view name, Site site = Site::here());

    /// A command that the Recorder has no call for. `check` lists it, and barriers around it stay.
    CommandBuffer& unsupported(std::string_view name, Site site = Site::here());

protected:
    [[nodiscard]] recording::Encoder& encoder(Site site) const;

private:
    friend class Recorder;
    explicit CommandBuffer(std::shared_ptr<recording::Encoder> encoder);

    std::shared_ptr<recording::Encoder> encoder_;
};

} // namespace barrier

#include "format/macros/restore.h"
