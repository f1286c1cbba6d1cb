// Has SPIRV-Cross translate the flattened SPIR-V.
#include "backends/d3d12/shaders/hlsl.h"

#include <memory>

#include <fmt/core.h>
#include <spirv_cross/spirv_cross_c.h>

#include "backends/d3d12/shaders/flat_spirv.h"
#include "format/error.h"
#include "format/spirv_words.h"

namespace barrier::backends::d3d12 {
namespace {

class Cross {
public:
    Cross(const std::vector<std::uint32_t>& words, const PipelineShader& stage) {
        spvc_context context = nullptr;
        spvc_context_create(&context);
        context_.reset(context);
        spvc_parsed_ir parsed = nullptr;
        require(spvc_context_parse_spirv(context, words.data(), words.size(), &parsed));
        require(spvc_context_create_compiler(context, SPVC_BACKEND_HLSL, parsed,
                                             SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_));
        require(spvc_compiler_set_entry_point(
            compiler_, stage.entry.c_str(),
            static_cast<SpvExecutionModel>(execution_model(stage.stage).value())));
        spvc_set active = nullptr;
        require(spvc_compiler_get_active_interface_variables(compiler_, &active));
        require(spvc_compiler_set_enabled_interface_variables(compiler_, active));
        require(spvc_compiler_create_shader_resources_for_active_variables(compiler_, &resources_,
                                                                           active));
    }

    void name_interface(CrossShader& result) {
        for (const auto type : {SPVC_RESOURCE_TYPE_STAGE_INPUT, SPVC_RESOURCE_TYPE_STAGE_OUTPUT}) {
            for (const spvc_reflected_resource& each : list(type)) {
                const std::string name = fmt::format("io{}", each.id);
                spvc_compiler_set_name(compiler_, each.id, name.c_str());
                result.components[name] =
                    spvc_compiler_get_decoration(compiler_, each.id, SpvDecorationComponent);
            }
        }
    }

    void name_resources(const std::vector<CrossResource>& variables, const StageSlots& stage,
                        CrossShader& result) {
        for (const auto type :
             {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, SPVC_RESOURCE_TYPE_STORAGE_BUFFER,
              SPVC_RESOURCE_TYPE_SUBPASS_INPUT, SPVC_RESOURCE_TYPE_STORAGE_IMAGE,
              SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, SPVC_RESOURCE_TYPE_SEPARATE_IMAGE,
              SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS}) {
            for (const spvc_reflected_resource& each : list(type)) {
                if (spvc_type_get_num_array_dimensions(type_of(each.type_id)) != 0) {
                    throw Unavailable("an array of descriptors that is used as a whole");
                }
                const std::uint32_t label =
                    spvc_compiler_get_decoration(compiler_, each.id, SpvDecorationBinding);
                CrossResource resource = variables.at(label >> element_bits);
                resource.element = label % (1U << element_bits);
                resource.name = fmt::format("resource{}", each.id);
                spvc_compiler_set_name(compiler_, each.id, resource.name.c_str());
                spvc_compiler_set_decoration(compiler_, each.id, SpvDecorationBinding, each.id);
                if (type == SPVC_RESOURCE_TYPE_UNIFORM_BUFFER) {
                    // A cbuffer can't have every layout that a block can.
                    require(spvc_compiler_get_declared_struct_size(
                        compiler_, type_of(each.base_type_id), &resource.bytes));
                    spvc_compiler_unset_decoration(compiler_, each.base_type_id,
                                                   SpvDecorationBlock);
                    spvc_compiler_set_decoration(compiler_, each.base_type_id,
                                                 SpvDecorationBufferBlock, 0);
                } else if (type == SPVC_RESOURCE_TYPE_STORAGE_IMAGE) {
                    const Slot* slot = find_slot(stage, resource);
                    if (slot != nullptr && !slot->unordered) {
                        spvc_compiler_set_decoration(compiler_, each.id, SpvDecorationNonWritable,
                                                     0);
                    } else {
                        spvc_compiler_unset_decoration(compiler_, each.id,
                                                       SpvDecorationNonWritable);
                    }
                }
                result.resources.push_back(std::move(resource));
            }
        }
    }

    std::string compile() {
        spvc_compiler_options options = nullptr;
        require(spvc_compiler_create_compiler_options(compiler_, &options));
        spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 51);
        for (const auto option : {SPVC_COMPILER_OPTION_HLSL_POINT_SIZE_COMPAT,
                                  SPVC_COMPILER_OPTION_HLSL_POINT_COORD_COMPAT,
                                  SPVC_COMPILER_OPTION_HLSL_NONWRITABLE_UAV_TEXTURE_AS_SRV,
                                  SPVC_COMPILER_OPTION_HLSL_FLATTEN_MATRIX_VERTEX_INPUT_SEMANTICS,
                                  SPVC_COMPILER_OPTION_FORCE_ZERO_INITIALIZED_VARIABLES}) {
            spvc_compiler_options_set_bool(options, option, SPVC_TRUE);
        }
        require(spvc_compiler_install_compiler_options(compiler_, options));
        const char* code = nullptr;
        require(spvc_compiler_compile(compiler_, &code));
        return '\n' + std::string(code);
    }

private:
    void require(spvc_result result) const {
        if (result != SPVC_SUCCESS) {
            throw Unavailable(spvc_context_get_last_error_string(context_.get()));
        }
    }

    [[nodiscard]] spvc_type type_of(spvc_type_id id) const {
        return spvc_compiler_get_type_handle(compiler_, id);
    }

    [[nodiscard]] std::span<const spvc_reflected_resource> list(spvc_resource_type type) const {
        const spvc_reflected_resource* first = nullptr;
        std::size_t count = 0;
        require(spvc_resources_get_resource_list_for_type(resources_, type, &first, &count));
        return {first, count};
    }

    std::unique_ptr<spvc_context_s, void (*)(spvc_context)> context_{nullptr, spvc_context_destroy};
    spvc_compiler compiler_ = nullptr;
    spvc_resources resources_ = nullptr;
};

} // namespace

CrossShader cross_compile(const Shader& shader, const StageSlots& stage) {
    const auto [words, variables] = flatten(shader, stage);
    Cross cross(words, stage.shader);
    CrossShader result;
    cross.name_interface(result);
    cross.name_resources(variables, stage, result);
    result.code = cross.compile();
    return result;
}

} // namespace barrier::backends::d3d12
