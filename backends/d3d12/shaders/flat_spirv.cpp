#include "backends/d3d12/shaders/flat_spirv.h"

#include <spirv_cross/spirv.hpp>

#include <algorithm>
#include <cstring>
#include <set>

#include <spirv-tools/optimizer.hpp>

#include "format/error.h"
#include "format/spirv_words.h"

namespace barrier::backends::d3d12 {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::uint32_t spirv_1_3 = 0x10300;

constexpr std::pair<spv::BuiltIn, std::uint32_t> builtin_locations[] = {
    {spv::BuiltInBaseVertex, base_vertex_location},
    {spv::BuiltInBaseInstance, base_instance_location},
    {spv::BuiltInDrawIndex, draw_index_location},
    {spv::BuiltInNumWorkgroups, group_count_location}};

std::vector<CrossResource> relabel(Words& words) {
    std::vector<CrossResource> variables{{.is_push_constants = true}};
    std::map<std::uint32_t, std::size_t> numbers;
    const auto number_of = [&](std::uint32_t id) {
        const std::size_t number = numbers.emplace(id, variables.size()).first->second;
        variables.resize(std::max(variables.size(), number + 1));
        return static_cast<std::uint32_t>(number);
    };
    for_each_instruction<spv::Op>(words, [&](spv::Op op, std::span<std::uint32_t> operands) {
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
Words simplify(const Words& words, const PipelineShader& stage) {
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

/// What make_splittable has to know before it meets it.
struct Declarations {
    explicit Declarations(const Words& words) {
        std::map<std::uint32_t, std::uint32_t> pointees;
        for_each_instruction<spv::Op>(
            words, [&](spv::Op op, std::span<const std::uint32_t> operands) {
                if (op == spv::OpTypeInt && operands[1] == 32 && operands[2] == 0) {
                    uint_type = operands[0];
                } else if (op == spv::OpTypePointer) {
                    pointees[operands[0]] = operands[2];
                } else if (op == spv::OpVariable) {
                    variable_types.insert(pointees[operands[0]]);
                    if (operands[2] == spv::StorageClassInput ||
                        operands[2] == spv::StorageClassOutput) {
                        interface_variables.insert(operands[1]);
                    }
                }
            });
    }

    std::uint32_t uint_type = 0;
    std::set<std::uint32_t> variable_types;
    std::set<std::uint32_t> interface_variables;
};

/// SPIRV-Tools splits no array that lacks a length, or that an entry point lists as it does from
/// SPIR-V 1.4 on.
Words make_splittable(const Words& words, std::uint32_t length) {
    const Declarations known(words);
    const std::uint32_t length_id = words[3];
    const std::uint32_t uint_type = known.uint_type != 0 ? known.uint_type : length_id + 1;
    Words result{words[0], std::min(words[1], spirv_1_3), words[2], length_id + 2, words[4]};
    const auto add = [&](spv::Op op, const Words& operands) {
        result.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift |
                         op);
        result.insert(result.end(), operands.begin(), operands.end());
    };
    bool has_length = false;
    for_each_instruction<spv::Op>(words, [&](spv::Op op, std::span<const std::uint32_t> given) {
        Words operands(given.begin(), given.end());
        if (op >= spv::OpTypeVoid && op <= spv::OpTypeFunction &&
            !std::exchange(has_length, true)) {
            add(spv::OpTypeInt, {uint_type, 32, 0});
            add(spv::OpConstant, {uint_type, length_id, length});
        }
        if (op == spv::OpEntryPoint) {
            const auto name_end = std::find_if(operands.begin() + 2, operands.end(),
                                               [](std::uint32_t word) { return word >> 24U == 0; });
            operands.erase(std::remove_if(name_end + 1, operands.end(),
                                          [&](std::uint32_t id) {
                                              return !known.interface_variables.contains(id);
                                          }),
                           operands.end());
        } else if (op == spv::OpTypeRuntimeArray && known.variable_types.contains(operands[0])) {
            op = spv::OpTypeArray;
            operands.push_back(length_id);
        }
        if (op != spv::OpTypeInt || operands[0] != uint_type) {
            add(op, operands);
        }
    });
    return result;
}

} // namespace

FlatSpirv flatten(const Shader& shader, const StageSlots& stage) {
    std::uint32_t elements = 1;
    for (const Slot& slot : stage.slots) {
        elements = std::max(elements, slot.element + 1);
    }
    if (elements > 1U << element_bits) {
        throw Unavailable("an array of more than a million descriptors");
    }
    Words words = make_splittable(shader.spirv, elements);
    std::vector<CrossResource> variables = relabel(words);
    return {simplify(words, stage.shader), std::move(variables)};
}

} // namespace barrier::backends::d3d12
