#pragma once

#include <string_view>

#include "capture/recorder/descriptions.h"

namespace barrier {

namespace recording {
class Encoder;
} // namespace recording

/// Commands for one queue, from Recorder::begin. One thread at a time records into a command
/// buffer; different ones may be recorded at once. It can be submitted any number of times.
///
/// A call that can't be recorded throws BadInput, which names the call site, and changes nothing.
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
    CommandBuffer& resolve(ImageSlice from, ImageSlice to, Site site = Site::here());

    /// Filters each mip from the one before it, with barriers of its own. Every mip ends in the
    /// layout or state that the first began in.
    CommandBuffer& generate_mips(ImageId image, Site site = Site::here());

    // ---- Labels: findings name the innermost one ----

    CommandBuffer& begin_label(std::string_view name, Site site = Site::here());
    CommandBuffer& end_label(Site site = Site::here());
    CommandBuffer& insert_label(std::string_view name, Site site = Site::here());

protected:
    [[nodiscard]] recording::Encoder& encoder(Site site) const;

private:
    friend class Recorder;
    explicit CommandBuffer(std::unique_ptr<recording::Encoder> encoder);

    std::unique_ptr<recording::Encoder> encoder_;
};

} // namespace barrier
