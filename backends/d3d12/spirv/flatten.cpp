// What SPIRV-Tools does for us, and what it needs for that.
#include "backends/d3d12/spirv/passes.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include <fmt/core.h>
#include <spirv-tools/optimizer.hpp>

#include "format/spirv_words.h"

namespace barrier::backends::d3d12::spirv {
namespace {

/// From the next version on, an entry point lists all variables, and no listed array is split.
constexpr std::uint32_t spirv_1_3 = 0x10300;

template <class F> Words optimize(const Words& words, F add_passes) {
    std::string problem = "code that SPIRV-Tools can't simplify";
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    optimizer.SetMessageConsumer(
        [&](spv_message_level_t, const char*, const spv_position_t&, const char* text) {
            problem = std::string(text, std::strcspn(text, "\n"));
        });
    add_passes(optimizer);
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    Words result;
    if (!optimizer.Run(words.data(), words.size(), &result, options)) {
        reject(problem);
    }
    return result;
}

Words specialize(const Words& words, const PipelineShader& stage) {
    using namespace spvtools;
    std::unordered_map<std::uint32_t, Words> values;
    for (const auto& [constant, size, bits] : stage.specializations) {
        values[constant] = {static_cast<std::uint32_t>(bits)};
        if (size > 4) {
            values[constant].push_back(static_cast<std::uint32_t>(bits >> 32U));
        }
    }
    return optimize(words, [&](Optimizer& optimizer) {
        optimizer.RegisterPass(CreateStripNonSemanticInfoPass())
            .RegisterPass(CreateStripDebugInfoPass())
            .RegisterPass(CreateFlattenDecorationPass())
            .RegisterPass(CreateSetSpecConstantDefaultValuePass(values))
            .RegisterPass(CreateFreezeSpecConstantValuePass())
            .RegisterPass(CreateFoldSpecConstantOpAndCompositePass());
    });
}

void keep_one_entry_point(Module& module, const PipelineShader& stage) {
    const Words name = encode_text(stage.entry);
    const auto chosen = std::ranges::find_if(module.head, [&](const Instruction& each) {
        return each.op == OpEntryPoint && each.operands.size() >= 2 + name.size() &&
               each.operands[0] == execution_model(stage.stage) &&
               std::equal(name.begin(), name.end(), each.operands.begin() + 2);
    });
    if (chosen == module.head.end()) {
        reject("a missing entry point");
    }
    Instruction entry = *chosen;
    Words& listed = entry.operands;
    listed.erase(std::remove_if(listed.begin() + 2 + name.size(), listed.end(),
                                [&](Id variable) {
                                    const std::uint32_t storage = module[variable].operands.at(0);
                                    return storage != spv::StorageClassInput &&
                                           storage != spv::StorageClassOutput;
                                }),
                 listed.end());
    // SPIRV-Tools leaves alone a module with an extension that it doesn't know.
    std::erase_if(module.head, [&](const Instruction& each) {
        const bool is_mode = each.op == OpExecutionMode || each.op == OpExecutionModeId;
        return each.op == OpEntryPoint || each.op == OpExtension ||
               (is_mode && each.operands.at(0) != listed[1]);
    });
    module.head.push_back(std::move(entry));
}

/// None of these passes reorders arithmetic, so results keep their rounding.
Words inline_functions(Words words) {
    using namespace spvtools;
    words[1] = std::min(words[1], spirv_1_3);
    return optimize(words, [](Optimizer& optimizer) {
        optimizer.RegisterPass(CreateEliminateDeadFunctionsPass())
            .RegisterPass(CreateRemoveDontInlinePass())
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
            .RegisterPass(CreateAggressiveDCEPass());
    });
}

Words split_arrays(const Words& words) {
    using namespace spvtools;
    return optimize(words, [](Optimizer& optimizer) {
        optimizer.RegisterPass(CreateReplaceDescArrayAccessUsingVarIndexPass())
            .RegisterPass(CreateAggressiveDCEPass())
            .RegisterPass(CreateDescriptorScalarReplacementPass())
            .RegisterPass(CreateAggressiveDCEPass());
    });
}

/// SPIRV-Tools numbers an array's elements from its binding on. So each variable gets a run of
/// numbers of its own, which leads back to the slots.
class BindingNumbers {
public:
    BindingNumbers(Module& module, const StageSlots& stage) : module_(module), stage_(stage) {
        for (const Instruction& each : std::vector(module.globals)) {
            if (const auto binding = module.decoration(each.id, spv::DecorationBinding)) {
                add(each, module.decoration(each.id, spv::DecorationDescriptorSet).value_or(0),
                    *binding);
            }
        }
        module.rewrite([&](Instruction& each) {
            if (is_access_chain(each.op) && each.operands.size() > 1 &&
                tables_.contains(each.operands[0])) {
                each.operands[1] = look_up(tables_[each.operands[0]], each.operands[1]);
            }
            return Module::kept;
        });
    }

    [[nodiscard]] bool has_arrays() const { return has_arrays_; }

    void replace_by_registers(Module& module) const {
        for (const Instruction& each : module.globals) {
            const auto number = module.decoration(each.id, spv::DecorationBinding);
            if (!number) {
                continue;
            }
            if (module[module.pointee(each.id)].op == OpTypeArray) {
                reject("an array of descriptors that is used as a whole");
            }
            const auto& [first, origin] = *std::prev(runs_.upper_bound(*number));
            module.decorate(each.id, spv::DecorationDescriptorSet, {0});
            module.decorate(each.id, spv::DecorationBinding,
                            {register_of(origin, origin.element + *number - first)});
        }
    }

private:
    struct Origin {
        std::uint32_t set;
        std::uint32_t binding;
        std::uint32_t element = 0;
    };

    /// An element that the code names but never reaches has no slot, and takes that of another.
    [[nodiscard]] std::uint32_t register_of(const Origin& origin, std::uint32_t element) const {
        const Slot* found = nullptr;
        for (const Slot& slot : stage_.slots) {
            if (slot.set == origin.set && slot.binding == origin.binding &&
                (found == nullptr || slot.element == element)) {
                found = &slot;
            }
        }
        if (found == nullptr) {
            reject(fmt::format("set {}, binding {} in code that never runs", origin.set,
                               origin.binding));
        }
        return found->shader_register;
    }

    void number(Id variable, Origin origin, std::uint32_t count) {
        if (count > ~next_) {
            reject("arrays of billions of descriptors");
        }
        module_.decorate(variable, spv::DecorationDescriptorSet, {0});
        module_.decorate(variable, spv::DecorationBinding, {next_});
        runs_.emplace(std::exchange(next_, next_ + count), origin);
    }

    void add(Instruction variable, std::uint32_t set, std::uint32_t binding) {
        std::uint32_t length = 1;
        bool is_table = false;
        for (const Slot& slot : stage_.slots) {
            if (slot.set == set && slot.binding == binding) {
                is_table |= slot.element == table_element;
                length = std::max(length, slot.element == table_element ? 1 : slot.element + 1);
            }
        }
        const Instruction& type = module_[module_.pointee(variable.id)];
        const bool is_array = type.op == OpTypeArray || type.op == OpTypeRuntimeArray;
        if (type.op == OpTypeArray && !is_table) {
            length = module_.part_count(type.id);
        } else if (is_array) {
            variable.type = module_.pointer(static_cast<spv::StorageClass>(variable.operands.at(0)),
                                            module_.array(type.operands.at(0), length));
            module_.redeclare(variable);
        }
        has_arrays_ |= is_array;
        number(variable.id, {set, binding}, length);
        if (is_table) {
            tables_[variable.id] = declare_table();
            number(tables_[variable.id], {set, binding, table_element}, 1);
        }
    }

    Id declare_table() {
        const Id words = module_.array(module_.uints(), longest_table / 4);
        const Id block = module_.declare(OpTypeStruct, 0, {words});
        module_.decorate(words, spv::DecorationArrayStride, {4});
        module_.decorate(block, spv::DecorationOffset, {0}, 0);
        module_.decorate(block, spv::DecorationBlock);
        return module_.variable(spv::StorageClassUniform, block);
    }

    /// The table has a byte for each element.
    Id look_up(Id table, Id element) {
        Module& m = module_;
        const Id index = m.cast(m.uints(), element);
        const Id word =
            m.load(m.reach(table, {m.number(0), m.apply(OpShiftRightLogical, index, m.number(2))}));
        const Id shift = m.apply(OpIMul, m.apply(OpBitwiseAnd, index, m.number(3)), m.number(8));
        return m.apply(OpBitwiseAnd, m.apply(OpShiftRightLogical, word, shift), m.number(0xff));
    }

    Module& module_;
    const StageSlots& stage_;
    std::map<std::uint32_t, Origin> runs_;
    std::uint32_t next_ = 0;
    std::map<Id, Id> tables_;
    bool has_arrays_ = false;
};

} // namespace

Module flatten(const Shader& shader, const StageSlots& stage) {
    Module module(specialize(shader.spirv, stage.shader));
    keep_one_entry_point(module, stage.shader);
    module = Module(inline_functions(module.words()));
    const BindingNumbers numbers(module, stage);
    if (numbers.has_arrays()) {
        module = Module(split_arrays(module.words()));
    }
    numbers.replace_by_registers(module);
    return module;
}

} // namespace barrier::backends::d3d12::spirv
