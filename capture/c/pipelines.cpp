#include "capture/c/calls.h"

#include <deque>

using namespace barrier;
using namespace barrier::c;

namespace {

constexpr std::pair<ShaderStage, ShaderCode PipelineDescription::*> stage_members[] = {
    {ShaderStage::Compute, &PipelineDescription::compute},
    {ShaderStage::Vertex, &PipelineDescription::vertex},
    {ShaderStage::TessellationControl, &PipelineDescription::tessellation_control},
    {ShaderStage::TessellationEvaluation, &PipelineDescription::tessellation_evaluation},
    {ShaderStage::Geometry, &PipelineDescription::geometry},
    {ShaderStage::Task, &PipelineDescription::task},
    {ShaderStage::Mesh, &PipelineDescription::mesh},
    {ShaderStage::Fragment, &PipelineDescription::fragment}};

/// `words` keeps SPIR-V, which the caller need not have aligned.
void add_shader(PipelineDescription& pipeline, const barrier_shader& shader,
                std::vector<std::uint32_t>& words) {
    const auto* row = std::ranges::find_if(
        stage_members, [&](const auto& each) { return raw(each.first) == shader.stage; });
    if (row == std::end(stage_members)) {
        throw Mistake(std::to_string(shader.stage) +
                      " is no stage of a compute or graphics pipeline");
    }
    ShaderCode& code = pipeline.*row->second;
    const auto bytes = bytes_of(shader.code, shader.code_size);
    if (bytes.size() >= 4 && std::memcmp(bytes.data(), "DXBC", 4) == 0) {
        code.bytecode = bytes;
        return;
    }
    words.resize(bytes.size() / sizeof(std::uint32_t));
    std::copy_n(bytes.begin(), words.size() * sizeof(std::uint32_t),
                reinterpret_cast<std::uint8_t*>(words.data()));
    code = {words, shader.entry != nullptr ? shader.entry : "main"};
}

StencilOps stencil_ops_of(barrier_stencil_ops ops) {
    const auto op = [](std::uint32_t number) {
        return enum_of<StencilOp>(number, "stencil operation");
    };
    return {op(ops.fail), op(ops.pass), op(ops.depth_fail),
            enum_of<CompareOp>(ops.compare, "comparison")};
}

Blend blend_of(const barrier_blend& blend) {
    const auto factor = [](std::uint32_t number) {
        return enum_of<BlendFactor>(number, "blend factor");
    };
    const auto op = [](std::uint32_t number) {
        return enum_of<BlendOp>(number, "blend operation");
    };
    return {blend.enabled != 0,      factor(blend.src_color),
            factor(blend.dst_color), op(blend.color_op),
            factor(blend.src_alpha), factor(blend.dst_alpha),
            op(blend.alpha_op),      Blend().write_mask & ~ColorComponent{blend.masked_channels}};
}

PipelineDescription description_of(const barrier_pipeline_desc& desc) {
    PipelineDescription pipeline{
        .name = text_of(desc.name),
        .state = {.topology = desc.has_topology != 0
                                  ? enum_of<PrimitiveTopology>(desc.topology, "topology")
                                  : PrimitiveTopology::TriangleList,
                  .patch_points = desc.patch_points,
                  .polygon_mode = enum_of<PolygonMode>(desc.polygon_mode, "polygon mode"),
                  .cull = enum_of<CullMode>(desc.cull, "cull mode"),
                  .front_face = enum_of<FrontFace>(desc.front_face, "front face"),
                  .depth_bias = desc.depth_bias != 0,
                  .samples = std::max(desc.samples, 1U),
                  .depth_test = desc.depth_test != 0,
                  .depth_write = desc.depth_write != 0,
                  .depth_compare = enum_of<CompareOp>(desc.depth_compare, "comparison"),
                  .depth_bounds_test = desc.depth_bounds_test != 0,
                  .stencil_test = desc.stencil_test != 0,
                  .stencil_front = stencil_ops_of(desc.stencil_front),
                  .stencil_back = stencil_ops_of(desc.stencil_back)}};
    RenderState& state = pipeline.state;
    for (const barrier_vertex_attribute& input : read_all(desc.attributes, desc.attribute_count)) {
        state.vertex_attributes.push_back(
            {input.location, input.binding, enum_of<Format>(input.format, "format"), input.offset});
        if (std::ranges::count(state.vertex_bindings, input.binding, &VertexBinding::binding) ==
            0) {
            state.vertex_bindings.push_back({input.binding, input.stride, input.per_instance != 0});
        }
        if (input.semantic != nullptr) {
            pipeline.semantics.emplace_back(input.semantic);
        }
    }
    for (const barrier_blend& blend : read_all(desc.blends, desc.blend_count)) {
        state.blends.push_back(blend_of(blend));
    }
    for (const barrier_root_constants& each :
         given(desc.root_constants, desc.root_constant_count)) {
        pipeline.root_constants.push_back({{each.index, each.space}, each.bytes});
    }
    pipeline.table_size = desc.table_size != 0 ? desc.table_size : pipeline.table_size;
    if (const std::uint32_t* shifts = desc.register_shifts; desc.has_register_shifts != 0) {
        pipeline.register_shifts = {shifts[0], shifts[1], shifts[2], shifts[3]};
    }
    return pipeline;
}

} // namespace

barrier_status barrier_create_pipeline(barrier_recorder* handle, const barrier_pipeline_desc* desc,
                                       barrier_id* pipeline, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_id& out = given(pipeline);
        const barrier_pipeline_desc own = read(desc);
        PipelineDescription description = description_of(own);
        std::deque<std::vector<std::uint32_t>> words;
        for (const barrier_shader& shader : read_all(own.shaders, own.shader_count)) {
            add_shader(description, shader, words.emplace_back());
        }
        out = raw(recorder.create_pipeline(description, at));
    });
}
