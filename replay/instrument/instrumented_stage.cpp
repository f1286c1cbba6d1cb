#include "replay/instrument/instrumented_stage.h"

#include <spirv-tools/optimizer.hpp>

#include "sync/uses/pipelines.h"

namespace barrier::replay {

InstrumentedStage::InstrumentedStage(Shader shader, PipelineShader stage)
    : shader_(std::move(shader)), stage_(std::move(stage)) {
    analyze();
    if (found_.loses_buffers) {
        inline_calls();
    }
    if (found_.loses_buffers) {
        throw Unobservable("it chooses between pointers into buffers");
    }
}

void InstrumentedStage::analyze() {
    module_ = std::make_unique<sync::SpirvModule>(shader_, stage_);
    found_ = find_accesses(*module_, sync::pipeline_stage(stage_.stage));
}

void InstrumentedStage::inline_calls() {
    if (std::exchange(is_inlined_, true)) {
        return;
    }
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    optimizer.SetMessageConsumer(
        [](spv_message_level_t, const char*, const spv_position_t&, const char*) {});
    optimizer.RegisterPass(spvtools::CreateWrapOpKillPass())
        .RegisterPass(spvtools::CreateDeadBranchElimPass())
        .RegisterPass(spvtools::CreateMergeReturnPass())
        .RegisterPass(spvtools::CreateInlineExhaustivePass())
        .RegisterPass(spvtools::CreateEliminateDeadFunctionsPass())
        .RegisterPass(spvtools::CreateLocalSingleBlockLoadStoreElimPass())
        .RegisterPass(spvtools::CreateLocalSingleStoreElimPass());
    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    SpirvWords inlined;
    if (optimizer.Run(shader_.spirv.data(), shader_.spirv.size(), &inlined, options)) {
        shader_.spirv = std::move(inlined);
        analyze();
    }
}

std::uint64_t InstrumentedStage::least_bytes(std::uint32_t set, std::uint32_t binding) const {
    std::uint64_t bytes = 0;
    for (const ShaderAccess& access : found_.accesses) {
        const sync::AccessSite& site = access.site;
        if (site.addressing == sync::Addressing::Buffer && site.set == set &&
            site.binding == binding) {
            bytes = std::max(bytes, site.footprint.back().end);
        }
    }
    return bytes;
}

bool InstrumentedStage::indexes(std::uint32_t set, std::uint32_t binding) const {
    return std::ranges::any_of(
        module_->instructions(), [&](const sync::SpirvInstruction& variable) {
            if (variable.op != spv::Op::OpVariable) {
                return false;
            }
            const spv::Op type = module_->definition(module_->definition(variable.type).id(0)).op;
            return (type == spv::Op::OpTypeArray || type == spv::Op::OpTypeRuntimeArray) &&
                   module_->decoration(variable.result, spv::Decoration::Binding) == binding &&
                   module_->decoration(variable.result, spv::Decoration::DescriptorSet)
                           .value_or(0) == set;
        });
}

std::optional<SpirvWords> InstrumentedStage::code(std::span<const ProbedSlot> slots,
                                                  bool needs_images, std::uint32_t set,
                                                  std::vector<sync::AccessSite>& sites) {
    const bool picks = std::ranges::any_of(found_.picks, &DescriptorPick::is_computed);
    if (found_.loses_images && (needs_images || picks)) {
        inline_calls();
        if (found_.loses_images) {
            throw Unobservable("it chooses between the handles of images");
        }
    }
    return add_probes(shader_.spirv, *module_, found_, slots, set, sites);
}

} // namespace barrier::replay
