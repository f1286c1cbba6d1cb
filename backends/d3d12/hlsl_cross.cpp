// Prepares SPIR-V with SPIRV-Tools, and has SPIRV-Cross translate it.
#include "backends/d3d12/hlsl.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>
#include <spirv-tools/optimizer.hpp>
#include <spirv_cross/spirv_cross_c.h>

#include "backends/d3d12/spirv_words.h"
#include "format/error.h"

namespace barrier::d3d12 {
namespace {

using Words = std::vector<std::uint32_t>;

/// A variable's binding becomes its number from 1 in the bits above these. Splitting an array then
/// adds the element.
constexpr std::uint32_t element_bits = 20;

constexpr std::pair<spv::BuiltIn, std::uint32_t> builtin_locations[] = {
    {spv::BuiltInBaseVertex, base_vertex_location},
    {spv::BuiltInBaseInstance, base_instance_location},
    {spv::BuiltInDrawIndex, draw_index_location},
    {spv::BuiltInNumWorkgroups, group_count_location}};

/// Returns the variables by their numbers. Number 0 is the push constants, now a uniform block.
std::vector<CrossResource> relabel(Words& words) {
    std::vector<CrossResource> variables{{.is_push_constants = true}};
    std::map<std::uint32_t, std::size_t> numbers;
    const auto number_of = [&](std::uint32_t id) {
        const std::size_t number = numbers.emplace(id, variables.size()).first->second;
        variables.resize(std::max(variables.size(), number + 1));
        return static_cast<std::uint32_t>(number);
    };
    for_each_instruction(words, [&](spv::Op op, std::span<std::uint32_t> operands) {
        if (op == spv::OpTypePointer || op == spv::OpVariable) {
            std::uint32_t& storage = operands[op == spv::OpVariable ? 2 : 1];
            if (storage == spv::StorageClassPushConstant) {
                storage = spv::StorageClassUniform;
            }
        } else if (op == spv::OpDecorate && operands[1] == spv::DecorationDescriptorSet) {
            const std::uint32_t number = number_of(operands[0]);
            variables[number].set = operands[2];
        } else if (op == spv::OpDecorate && operands[1] == spv::DecorationBinding) {
            const std::uint32_t number = number_of(operands[0]);
            variables[number].binding = std::exchange(operands[2], number << element_bits);
        } else if (op == spv::OpDecorate && operands[1] == spv::DecorationBuiltIn) {
            for (const auto& [builtin, location] : builtin_locations) {
                if (operands[2] == builtin) {
                    operands[1] = spv::DecorationLocation;
                    operands[2] = location;
                    break;
                }
            }
        }
    });
    if (variables.size() >> (32 - element_bits) != 0) {
        throw Unavailable("more than 4,095 bindings");
    }
    return variables;
}

/// None of these passes reorders arithmetic, so results keep their rounding.
Words flatten(const Words& words, const PipelineShader& stage) {
    using namespace spvtools;
    std::unordered_map<std::uint32_t, Words> values;
    for (const auto& [constant, size, bits] : stage.specializations) {
        values[constant] = {static_cast<std::uint32_t>(bits)};
        if (size > 4) {
            values[constant].push_back(static_cast<std::uint32_t>(bits >> 32U));
        }
    }
    std::string problem = "code that SPIRV-Tools can't simplify";
    Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    optimizer.SetMessageConsumer(
        [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) {
            problem = std::string(text, std::strcspn(text, "\n"));
        });
    optimizer.RegisterPass(CreateStripNonSemanticInfoPass())
        .RegisterPass(CreateStripDebugInfoPass())
        .RegisterPass(CreateSetSpecConstantDefaultValuePass(values))
        .RegisterPass(CreateFreezeSpecConstantValuePass())
        .RegisterPass(CreateFoldSpecConstantOpAndCompositePass())
        .RegisterPass(CreateWrapOpKillPass())
        .RegisterPass(CreateDeadBranchElimPass())
        .RegisterPass(CreateMergeReturnPass())
        .RegisterPass(CreateInlineExhaustivePass())
        .RegisterPass(CreateEliminateDeadFunctionsPass())
        .RegisterPass(CreateLocalSingleBlockLoadStoreElimPass())
        .RegisterPass(CreateLocalSingleStoreElimPass())
        .RegisterPass(CreateCCPPass())
        .RegisterPass(CreateDeadBranchElimPass())
        .RegisterPass(CreateReduceLoadSizePass(1.1))
        .RegisterPass(CreateAggressiveDCEPass())
        .RegisterPass(CreateReplaceDescArrayAccessUsingVarIndexPass())
        .RegisterPass(CreateAggressiveDCEPass())
        .RegisterPass(CreateDescriptorScalarReplacementPass())
        .RegisterPass(CreateAggressiveDCEPass());
    OptimizerOptions options;
    options.set_run_validator(false);
    Words result;
    if (!optimizer.Run(words.data(), words.size(), &result, options)) {
        throw Unavailable(problem);
    }
    return result;
}

class Cross {
public:
    Cross(const Words& words, const PipelineShader& stage) {
        spvc_context context = nullptr;
        spvc_context_create(&context);
        context_.reset(context);
        spvc_parsed_ir parsed = nullptr;
        require(spvc_context_parse_spirv(context, words.data(), words.size(), &parsed));
        require(spvc_context_create_compiler(context, SPVC_BACKEND_HLSL, parsed,
                                             SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_));
        require(spvc_compiler_set_entry_point(
            compiler_, stage.entry.c_str(),
            stage.stage == ShaderStage::Vertex     ? SpvExecutionModelVertex
            : stage.stage == ShaderStage::Fragment ? SpvExecutionModelFragment
                                                   : SpvExecutionModelGLCompute));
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
                    throw Unavailable("an array of descriptors with no fixed size");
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
    Words words = shader.spirv;
    const std::vector<CrossResource> variables = relabel(words);
    Cross cross(flatten(words, stage.shader), stage.shader);
    CrossShader result;
    cross.name_interface(result);
    cross.name_resources(variables, stage, result);
    result.code = cross.compile();
    return result;
}

} // namespace barrier::d3d12
