#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/spirv.h>

#include "format/newer_spirv.h"
#include "format/spirv_words.h"
#include "format/validate/support.h"

namespace barrier::validation {
namespace {

constexpr ShaderStage general_stages =
    ShaderStage::Raygen | ShaderStage::Miss | ShaderStage::Callable;
constexpr ShaderStage ray_stages =
    general_stages | ShaderStage::AnyHit | ShaderStage::ClosestHit | ShaderStage::Intersection;
constexpr ShaderStage mesh_pipeline_stages =
    ShaderStage::Task | ShaderStage::Mesh | ShaderStage::Fragment;

/// The shader has been validated, so its instructions are whole and its strings end.
bool has_entry_point(const Shader& shader, std::uint32_t model, const std::string& name) {
    bool found = false;
    for_each_instruction<std::uint32_t>(shader.spirv, [&](std::uint32_t op, auto operands) {
        found = found || (op == SpvOpEntryPoint && operands[0] == model &&
                          name == reinterpret_cast<const char*>(&operands[2]));
    });
    return found;
}

void validate_stage(const PipelineShader& stage, const Objects& objects) {
    const std::optional<std::uint32_t> model = execution_model(stage.stage);
    if (!model) {
        reject("a shader can't run in stage {}", to_string(stage.stage));
    }
    const Shader& shader = need(objects, stage.shader, "a stage's shader");
    if (!has_entry_point(shader, *model, stage.entry)) {
        reject("{} has no {} entry point \"{}\"", named("shader", raw(shader.id), shader.name),
               to_string(stage.stage), stage.entry.c_str());
    }
    for (const Specialization& constant : stage.specializations) {
        require_at_most(constant.size, sizeof(constant.bits), "a specialization constant's size");
    }
    require(stage.subgroup_size <= 128 && std::popcount(stage.subgroup_size) <= 1,
            "a subgroup size is a power of two up to 128");
}

void validate_shader_groups(const Pipeline& pipeline) {
    require(!pipeline.shader_groups.empty(), "a ray tracing pipeline needs shader groups");
    require_at_most(pipeline.shader_groups.size(), limits::shader_groups, "its group count");
    const auto require_stage = [&](std::int32_t index, ShaderStage stages) {
        if (index != -1 && (static_cast<std::uint32_t>(index) >= pipeline.shaders.size() ||
                            !any(pipeline.shaders[index].stage & stages))) {
            reject("a group names shader {}, which is no {} shader", index, to_string(stages));
        }
    };
    for (const ShaderGroup& group : pipeline.shader_groups) {
        require_stage(group.general, general_stages);
        require_stage(group.closest_hit, ShaderStage::ClosestHit);
        require_stage(group.any_hit, ShaderStage::AnyHit);
        require_stage(group.intersection, ShaderStage::Intersection);
        require(group.general == -1 ||
                    std::max({group.closest_hit, group.any_hit, group.intersection}) == -1,
                "a group has both a general shader and hit shaders");
        require(group.handle.size() == group_handle_bytes, "a group's handle is not 32 bytes");
    }
}

bool parses(const std::vector<std::uint32_t>& code) {
    const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(
        spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
    return spvBinaryParse(context.get(), nullptr, code.data(), code.size(), nullptr, nullptr,
                          nullptr) == SPV_SUCCESS;
}

} // namespace

void validate_object(const Shader& shader, const Objects& /*objects*/) {
    require_at_most(shader.spirv.size() * sizeof(std::uint32_t), limits::shader_bytes, "its size");
    require(shader.spirv.size() > spirv_header_words && shader.spirv.front() == SpvMagicNumber,
            "its code is not SPIR-V");
    require_at_most(shader.bytecode.size(), limits::shader_bytes, "its bytecode's size");
    if (const auto older = in_older_words(shader.spirv)) {
        require(parses(*older), "its SPIR-V does not parse");
        return;
    }
    // Shipped programs break Vulkan's own rules for SPIR-V in ways that drivers accept, so only
    // the language's rules apply.
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    std::string problem;
    tools.SetMessageConsumer(
        [&](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
            if (level <= SPV_MSG_ERROR && problem.empty()) {
                problem.assign(message, std::strcspn(message, "\n"));
            }
        });
    spvtools::ValidatorOptions options;
    options.SetSkipBlockLayout(true);
    options.SetRelaxStructStore(true);
    options.SetAllowLocalSizeId(true);
    options.SetFriendlyNames(false);
    if (!tools.Validate(shader.spirv.data(), shader.spirv.size(), options)) {
        reject("its SPIR-V is invalid: {}", problem);
    }
}

void validate_object(const Pipeline& pipeline, const Objects& objects) {
    need(objects, pipeline.layout, "its layout");
    ShaderStage stages = ShaderStage::None;
    for (const PipelineShader& stage : pipeline.shaders) {
        require(!any(stages & stage.stage & ~ray_stages), "it has two shaders for one stage");
        validate_stage(stage, objects);
        stages |= stage.stage;
    }
    if (any(stages & ray_stages)) {
        require(has_all(ray_stages, stages) && any(stages & ShaderStage::Raygen),
                "it needs a ray generation shader, and no shaders but those of ray tracing");
        validate_shader_groups(pipeline);
        return;
    }
    require(pipeline.shader_groups.empty(), "only a ray tracing pipeline has shader groups");
    require(!any(stages & (ShaderStage::Task | ShaderStage::Mesh)) ||
                has_all(mesh_pipeline_stages, stages),
            "it mixes task or mesh shaders with those for vertices");
    require(any(stages & ShaderStage::Compute)
                ? stages == ShaderStage::Compute
                : any(stages & (ShaderStage::Vertex | ShaderStage::Mesh)),
            "it needs either a compute shader alone, or a vertex or mesh shader");
    require(any(stages & ShaderStage::TessellationControl) ==
                any(stages & ShaderStage::TessellationEvaluation),
            "it has one tessellation shader without the other");
}

} // namespace barrier::validation
