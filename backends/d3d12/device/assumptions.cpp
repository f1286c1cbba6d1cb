#include "backends/d3d12/device/assumptions.h"

#include <cmath>

#include <fmt/core.h>

namespace barrier::backends::d3d12 {
namespace {

const Bound* find_bound(const std::vector<Slot>& slots, const std::vector<Bound>& bound,
                        std::uint32_t shader_register, SlotKind kind) {
    for (std::size_t index = 0; index < slots.size(); ++index) {
        if (slots[index].shader_register == shader_register && slots[index].kind == kind) {
            return &bound[index];
        }
    }
    return nullptr;
}

/// What Direct3D would do otherwise than Vulkan, or null.
const char* misfit(const spirv::Sampling& sampling, const TextureView& view,
                   const Sampler* sampler) {
    if (sampler == nullptr) {
        return sampling.sampler == 0 && view.range.layers > 1 ? "an input attachment with layers"
                                                              : nullptr;
    }
    if (sampling.ignores_level && ((view.range.mips > 1 && sampler->max_lod > 0) ||
                                   sampler->min_filter != sampler->mag_filter)) {
        return "a depth comparison with a level, a bias or an offset, where the level matters";
    }
    const bool is_cube = view.type == ImageViewType::Cube || view.type == ImageViewType::CubeArray;
    return is_cube && sampler->non_seamless_cube ? "a cube map with seams" : nullptr;
}

bool has_stage(const DrawCall& call, ShaderStage stage) {
    return std::ranges::any_of(call.run.pipeline->stages,
                               [&](const StageSlots& each) { return each.shader.stage == stage; });
}

/// Only vertex shaders get a geometry shader that mends this, which tells a strip's triangles apart
/// by their number.
bool misses_last_vertex(const HlslProgram& program, const DrawCall& call,
                        const RenderState& state) {
    const bool is_strip = state.topology == PrimitiveTopology::TriangleStrip ||
                          state.topology == PrimitiveTopology::TriangleStripWithAdjacency;
    if (has_stage(call, ShaderStage::Geometry) &&
        (is_strip || state.topology == PrimitiveTopology::TriangleFan)) {
        return true;
    }
    return program.has_flat_inputs &&
           program.primitives.value_or(state.topology) != PrimitiveTopology::PointList &&
           (program.primitives || state.topology > PrimitiveTopology::TriangleFan ||
            // Turning a triangle changes the order in which its edges are drawn.
            (state.polygon_mode != PolygonMode::Fill &&
             state.topology >= PrimitiveTopology::TriangleList) ||
            (is_strip && state.primitive_restart && call.draw->indexed));
}

} // namespace

void require_fitting_resources(const HlslProgram& program, const ShaderRun& run) {
    // Bytecode was not translated, so nothing was assumed of it.
    for (std::size_t index = 0; !run.pipeline->is_native && index < run.bound.size(); ++index) {
        const auto& [shader, slots] = run.pipeline->stages[index];
        const HlslStage& stage = program.stages.at(shader.stage);
        for (const spirv::Sampling& each : stage.samplings) {
            const Bound* image = find_bound(slots, run.bound[index], each.image, SlotKind::Texture);
            const Bound* state =
                find_bound(slots, run.bound[index], each.sampler, SlotKind::Sampler);
            if (image == nullptr) {
                continue;
            }
            if (const char* feature =
                    misfit(each, image->view, state != nullptr ? state->sampler : nullptr)) {
                refuse(fmt::format("{}, which {} uses", feature, stage.name));
            }
        }
    }
}

void require_fitting_state(const HlslProgram& program, const DrawCall& call,
                           const DynamicState& dynamic, const Objects& objects) {
    const RenderState& state = objects.get(call.draw->state);
    const bool has_narrow_depth =
        !dynamic.viewports.empty() &&
        std::abs(dynamic.viewports[0].max_depth - dynamic.viewports[0].min_depth) < 1;
    const std::pair<bool, const char*> lacks[] = {
        {program.sizes_points &&
             program.primitives.value_or(state.topology) == PrimitiveTopology::PointList,
         "points with a size or with coordinates of their own"},
        {state.provoking_vertex_last && misses_last_vertex(program, call, state),
         "the last vertex as the provoking one, with these stages, this topology and this polygon "
         "mode"},
        // Direct3D clamps them to the viewport, and vkd3d only if nothing is clipped.
        {has_narrow_depth && state.depth_test && state.depth_clip &&
             (program.writes_depth || (state.depth_clamp && state.depth_bias)),
         "depths that may leave the viewport's range after clipping"},
    };
    for (const auto& [used, feature] : lacks) {
        if (used) {
            refuse(fmt::format("{}, as \"{}\" has", feature,
                               objects.name(call.run.pipeline->pipeline)));
        }
    }
}

} // namespace barrier::backends::d3d12
