// What the validate*.cpp files share. Messages are put together only on failure.
#pragma once

#include <fmt/core.h>

#include "format/error.h"
#include "format/formats.h"
#include "format/limits.h"
#include "format/objects.h"

namespace barrier::validation {

template <class... Args>
[[noreturn, gnu::cold]] void reject(fmt::format_string<Args...> message, Args&&... args) {
    throw BadInput(fmt::vformat(message, fmt::make_format_args(args...)));
}

inline void require(bool holds, const char* message) {
    if (!holds) {
        throw BadInput(message);
    }
}

/// The object behind an id that may not be None. `role` is like "the copy's source".
template <Id I> const auto& need(const Objects& objects, I id, const char* role) {
    const auto* object = objects.find(id);
    if (object == nullptr) {
        reject("{} is missing", role);
    }
    return *object;
}

constexpr bool fits(std::uint64_t first, std::uint64_t count, std::uint64_t size) {
    return first <= size && count <= size - first;
}

/// `buffer "lights"`, or `buffer 12` for one without a name.
std::string named(const char* kind, std::uint32_t id, const std::string& name);
inline std::string named(const Buffer& buffer) {
    return named("buffer", raw(buffer.id), buffer.name);
}
inline std::string named(const Image& image) { return named("image", raw(image.id), image.name); }

void require_at_most(std::uint64_t value, std::uint64_t limit, const char* what);
void require_sample_count(std::uint32_t samples);

// `doing` is like "the copy reads".
void require_bytes(const Buffer& buffer, ByteRange bytes, const char* doing);
void require_range(const Image& image, const ImageRange& range, const char* doing);
/// The box may reach to the end of a compressed block that the mip fills only in part.
void require_box(const Image& image, const ImageLayers& layers, Offset3 offset, Extent3 extent,
                 const char* doing);
/// For what moves texels to or from bytes: one aspect, and one sample.
void require_plain_texels(const Image& image, Aspect aspects, const char* doing);
void require_queries(const QueryPool& pool, std::uint32_t first, std::uint32_t count);

void validate_object(const Buffer& buffer, const Objects& objects);
void validate_object(const Structure& structure, const Objects& objects);
void validate_object(const Image& image, const Objects& objects);
void validate_object(const ImageView& view, const Objects& objects);
void validate_object(const BindGroupLayout& layout, const Objects& objects);
void validate_object(const PipelineLayout& layout, const Objects& objects);
void validate_object(const BindGroup& group, const Objects& objects);
void validate_object(const RenderState& state, const Objects& objects);
void validate_object(const DynamicState& state, const Objects& objects);
void validate_object(const Geometry& geometry, const Objects& objects);
void validate_object(const Shader& shader, const Objects& objects);
void validate_object(const Pipeline& pipeline, const Objects& objects);

void validate_op(const CopyBuffer& copy, const Objects& objects);
void validate_op(const FillBuffer& fill, const Objects& objects);
void validate_op(const UpdateBuffer& update, const Objects& objects);
void validate_op(const CopyBufferToImage& copy, const Objects& objects);
void validate_op(const CopyImageToBuffer& copy, const Objects& objects);
void validate_op(const CopyImage& copy, const Objects& objects);
void validate_op(const ResolveImage& resolve, const Objects& objects);
void validate_op(const BlitImage& blit, const Objects& objects);
void validate_op(const ClearImage& clear, const Objects& objects);

void validate_op(const BuildStructure& build, const Objects& objects);
void validate_op(const CopyStructure& copy, const Objects& objects);
void validate_op(const QueryStructures& query, const Objects& objects);
void validate_shader_tables(const TraceRays& rays, const Objects& objects);

/// What all attachments of a pass have room for.
struct PassShape {
    std::uint32_t width = limits::image_side;
    std::uint32_t height = limits::image_side;
    std::uint32_t layers = limits::image_layers;
    std::uint32_t samples = 0; ///< 0: there is no attachment
};

PassShape validate_pass(const BeginPass& pass, const Objects& objects);

/// Judges each command by those around it. Errors start with the submission and the command.
void validate_submission(const Submission& submission, const Objects& objects);

} // namespace barrier::validation
