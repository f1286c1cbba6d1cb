// Shader objects. Those that are bound together become a pipeline whose state is all dynamic.
#include "capture/layer/state/capture.h"

#ifdef VK_VERSION_1_4
namespace barrier::layer {
namespace {

std::shared_ptr<PipelineState> read_shader_object(Capture& capture,
                                                  const VkShaderCreateInfoEXT& info) {
    auto state = std::make_shared<PipelineState>();
    state->layout =
        read_pipeline_layout(capture, items(info.pSetLayouts, info.setLayoutCount),
                             items(info.pPushConstantRanges, info.pushConstantRangeCount));
    if (info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        state->unsupported = "a shader object made from a driver's binary";
        return state;
    }
    const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, info.pNext, 0,
                                        info.codeSize,
                                        static_cast<const std::uint32_t*>(info.pCode)};
    // The two flags of subgroups are those of a pipeline's stage, one bit higher.
    const VkFlags subgroups = (info.flags & (VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT |
                                             VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT)) >>
                              1U;
    add_stage(capture, *state,
              {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, &code, subgroups, info.stage,
               VK_NULL_HANDLE, info.pName, info.pSpecializationInfo});
    return state;
}

std::shared_ptr<PipelineState> joined_shader_objects(Capture& capture, const ShaderObjects& bound) {
    if (bound.empty()) {
        return nullptr;
    }
    std::shared_ptr<PipelineState>& state = capture.pipelines.of_shader_objects[bound];
    if (!state) {
        state = std::make_shared<PipelineState>(PipelineState{.is_all_dynamic = true});
        for (const auto& [stage, handle] : bound) {
            link_shaders(*state, *capture.pipelines.shader_objects.get(handle));
        }
    }
    return state;
}

} // namespace

void create_shaders(Capture& capture, std::uint32_t count, const VkShaderCreateInfoEXT* infos,
                    VkShaderEXT* handles) {
    for (std::uint32_t i = 0; i < count; ++i) {
        if (handles[i] != VK_NULL_HANDLE) {
            capture.pipelines.shader_objects.add(handles[i], read_shader_object(capture, infos[i]));
        }
    }
}

void destroy_shader(Capture& capture, VkShaderEXT handle) {
    std::erase_if(capture.pipelines.of_shader_objects, [&](const auto& entry) {
        const bool has_it = std::any_of(entry.first.begin(), entry.first.end(),
                                        [&](const auto& bound) { return bound.second == handle; });
        if (has_it) {
            retire_pipeline(capture, *entry.second);
        }
        return has_it;
    });
    capture.pipelines.shader_objects.erase(handle);
}

void cmd_bind_shaders(CommandBuffer& recording, std::uint32_t count,
                      const VkShaderStageFlagBits* stages, const VkShaderEXT* handles) {
    bool is_graphics = false;
    for (std::uint32_t i = 0; i < count; ++i) {
        const bool is_given = handles != nullptr && handles[i] != VK_NULL_HANDLE;
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) {
            recording.compute.pipeline =
                is_given ? joined_shader_objects(*recording.capture, {{stages[i], handles[i]}})
                         : nullptr;
            continue;
        }
        is_graphics = true;
        if (is_given) {
            recording.shader_objects[stages[i]] = handles[i];
        } else {
            recording.shader_objects.erase(stages[i]);
        }
    }
    if (is_graphics) {
        recording.graphics.pipeline =
            joined_shader_objects(*recording.capture, recording.shader_objects);
        recording.change_state();
    }
}

} // namespace barrier::layer
#endif
