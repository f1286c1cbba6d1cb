#include "traces/scenes/props.h"

namespace barrier::scenes {

Image color_target(std::string name, Format format, Extent3 size) {
    return {.name = std::move(name),
            .format = format,
            .extent = size,
            .usage = ImageUsage::ColorAttachment | ImageUsage::Sampled | ImageUsage::TransferSrc |
                     ImageUsage::TransferDst};
}

Image depth_target(std::string name, Extent3 size) {
    return {.name = std::move(name),
            .format = Format::D32Sfloat,
            .extent = size,
            .usage = ImageUsage::DepthStencilAttachment | ImageUsage::Sampled};
}

Image compute_target(std::string name, Format format, Extent3 size) {
    return {.name = std::move(name),
            .format = format,
            .extent = size,
            .usage = ImageUsage::Storage | ImageUsage::Sampled | ImageUsage::TransferSrc};
}

Image swapchain_image() {
    return {.name = "screen",
            .format = Format::R8G8B8A8Unorm,
            .extent = screen_size,
            .usage = ImageUsage::ColorAttachment | ImageUsage::TransferDst,
            .presentable = true};
}

PipelineDescription fullscreen(std::string name, std::span<const std::uint32_t> fragment,
                               Blend blend) {
    return {.name = std::move(name),
            .vertex = {shaders::fullscreen_vert},
            .fragment = {fragment},
            .state = {.blends = {blend}}};
}

PipelineDescription water() {
    return {.name = "water",
            .vertex = {shaders::water_vert},
            .fragment = {shaders::water_frag},
            .state = {.topology = PrimitiveTopology::TriangleStrip,
                      .depth_test = true,
                      .blends = {translucent}}};
}

PipelineDescription sparks() {
    return {.name = "sparks",
            .vertex = {shaders::particles_vert},
            .fragment = {shaders::particles_frag},
            .state = {.vertex_bindings = {{.stride = 16, .per_instance = true}},
                      .vertex_attributes = {{0, 0, Format::R32G32B32A32Sfloat, 0}},
                      .topology = PrimitiveTopology::TriangleStrip,
                      .blends = {additive}}};
}

Pillars::Pillars(Recorder& recorder, BufferUsage more_usage) {
    struct Vertex {
        std::array<float, 3> corner;
        std::array<float, 3> normal;
    };
    std::vector<Vertex> vertices;
    std::vector<std::uint16_t> indices;
    for (int face = 0; face < 6; ++face) {
        for (const int corner : {0, 1, 2, 2, 1, 3}) {
            indices.push_back(static_cast<std::uint16_t>(face * 4 + corner));
        }
        const int axis = face / 2;
        for (int corner = 0; corner < 4; ++corner) {
            Vertex& vertex = vertices.emplace_back();
            vertex.corner[axis] = static_cast<float>(face & 1);
            vertex.corner[(axis + 1) % 3] = static_cast<float>(corner & 1);
            vertex.corner[(axis + 2) % 3] = static_cast<float>(corner >> 1);
            vertex.normal[axis] = (face & 1) == 0 ? -1 : 1;
        }
    }
    vertices_ = recorder.create_buffer(
        {.name = "cube vertices", .usage = BufferUsage::VertexBuffer | more_usage}, vertices);
    indices_ = recorder.create_buffer(
        {.name = "cube indices", .usage = BufferUsage::IndexBuffer | more_usage}, indices);
}

PipelineDescription Pillars::pipeline(std::string name, std::span<const std::uint32_t> fragment,
                                      std::uint32_t samples) {
    return {.name = std::move(name),
            .vertex = {shaders::pillars_vert},
            .fragment = {fragment},
            .state = {.vertex_bindings = {{.stride = 24}},
                      .vertex_attributes = {{0, 0, Format::R32G32B32Sfloat, 0},
                                            {1, 0, Format::R32G32B32Sfloat, 12}},
                      .samples = samples,
                      .depth_test = true,
                      .depth_write = true,
                      .depth_compare = CompareOp::LessOrEqual}};
}

BuildInput Pillars::triangles() const {
    return {.count = 12,
            .data = {vertices_},
            .stride = 24,
            .vertex_format = Format::R32G32B32Sfloat,
            .vertex_count = 24,
            .indices = {indices_},
            .index_type = IndexType::Uint16,
            .opaque = true};
}

void Pillars::draw(CommandBuffer& commands, std::int32_t view, Site site) const {
    commands.bind_vertices(0, vertices_).bind_indices(indices_, IndexType::Uint16);
    commands.push_constants(view).draw_indexed(36, 1 + 9 * 9, 0, 0, 0, site);
}

} // namespace barrier::scenes
