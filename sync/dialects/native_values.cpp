#include "sync/dialects/native_values.h"

#include <span>

#include <fmt/core.h>

#include "sync/dialects/d3d12.h"

namespace barrier::sync {
namespace {

/// The names are those of the bits, from the lowest.
std::string bits_text(std::uint32_t bits, std::span<const std::string_view> names,
                      std::string_view none) {
    std::string text;
    for (const std::string_view name : names) {
        if ((bits & 1U) != 0) {
            text += fmt::format("{}{}", text.empty() ? "" : " | ", name);
        }
        bits >>= 1U;
    }
    return text.empty() ? std::string(none) : text;
}

} // namespace

std::string evergine_buffer::text(std::uint32_t state) {
    constexpr std::string_view names[] = {"CopySrc",        "CopyDst",       "VertexBuffer",
                                          "IndexBuffer",    "UniformBuffer", "ShaderResource",
                                          "UnorderedAccess"};
    return bits_text(state, names, "None");
}

std::string evergine_texture::text(std::uint32_t state) {
    constexpr std::string_view names[] = {
        "CopySrc",      "CopyDst",         "PixelShaderResource", "NonPixelShaderResource",
        "RenderTarget", "UnorderedAccess", "DepthRead",           "DepthWrite",
        "ResolveSrc",   "ResolveDst",      "PresentSrc"};
    return bits_text(state, names, "None");
}

std::string legacy_state_text(std::uint32_t state) {
    constexpr std::string_view names[] = {"VERTEX_AND_CONSTANT_BUFFER",
                                          "INDEX_BUFFER",
                                          "RENDER_TARGET",
                                          "UNORDERED_ACCESS",
                                          "DEPTH_WRITE",
                                          "DEPTH_READ",
                                          "NON_PIXEL_SHADER_RESOURCE",
                                          "PIXEL_SHADER_RESOURCE",
                                          "STREAM_OUT",
                                          "INDIRECT_ARGUMENT",
                                          "COPY_DEST",
                                          "COPY_SOURCE",
                                          "RESOLVE_DEST",
                                          "RESOLVE_SOURCE"};
    return bits_text(state, names, "COMMON");
}

std::string layout_text(std::uint32_t layout) {
    using namespace native_layout;
    constexpr std::string_view plain[] = {
        "COMMON",           "GENERIC_READ",        "RENDER_TARGET",
        "UNORDERED_ACCESS", "DEPTH_STENCIL_WRITE", "DEPTH_STENCIL_READ",
        "SHADER_RESOURCE",  "COPY_SOURCE",         "COPY_DEST",
        "RESOLVE_SOURCE",   "RESOLVE_DEST",        "SHADING_RATE_SOURCE"};
    if (layout == compute_accessible) {
        return "DIRECT_QUEUE_GENERIC_READ_COMPUTE_QUEUE_ACCESSIBLE";
    }
    if (const std::optional<QueueKind> queue = queue_of(layout)) {
        return fmt::format("{}_QUEUE_{}", queue == QueueKind::Graphics ? "DIRECT" : "COMPUTE",
                           plain[for_any_queue(layout)]);
    }
    return std::string(layout < std::size(plain) ? plain[layout] : "UNDEFINED");
}

} // namespace barrier::sync
