#include "sync/rules/scopes.h"

#include <bit>
#include <initializer_list>

namespace barrier::sync {
namespace {

constexpr std::array<Stage, stage_count> single_stages = {Stage::DrawIndirect,
                                                          Stage::IndexInput,
                                                          Stage::VertexAttributeInput,
                                                          Stage::VertexShader,
                                                          Stage::TessellationControlShader,
                                                          Stage::TessellationEvaluationShader,
                                                          Stage::GeometryShader,
                                                          Stage::TransformFeedback,
                                                          Stage::TaskShader,
                                                          Stage::MeshShader,
                                                          Stage::FragmentShadingRateAttachment,
                                                          Stage::EarlyFragmentTests,
                                                          Stage::FragmentShader,
                                                          Stage::LateFragmentTests,
                                                          Stage::ColorAttachmentOutput,
                                                          Stage::ConditionalRendering,
                                                          Stage::ComputeShader,
                                                          Stage::RayTracingShader,
                                                          Stage::Copy,
                                                          Stage::Blit,
                                                          Stage::Resolve,
                                                          Stage::Clear,
                                                          Stage::AccelerationStructureCopy,
                                                          Stage::AccelerationStructureBuild,
                                                          Stage::Host,
                                                          Stage::AllCommands};

/// For masks of single stages only.
constexpr StageSet set_of(Stage mask) {
    StageSet set = 0;
    for (std::size_t index = 0; index < stage_count; ++index) {
        set |= any(mask & single_stages[index]) ? 1U << index : 0;
    }
    return set;
}

/// The stages from `first` to `last` in the list above.
constexpr StageSet run_of(Stage first, Stage last) { return set_of(last) * 2 - set_of(first); }

constexpr StageSet fragment_stages =
    run_of(Stage::FragmentShadingRateAttachment, Stage::ColorAttachmentOutput);
constexpr StageSet mesh_stages = set_of(Stage::TaskShader | Stage::MeshShader);
constexpr StageSet pre_rasterization =
    run_of(Stage::VertexShader, Stage::GeometryShader) | mesh_stages;
constexpr StageSet shaders =
    pre_rasterization |
    set_of(Stage::FragmentShader | Stage::ComputeShader | Stage::RayTracingShader);
constexpr StageSet test_stages = set_of(Stage::EarlyFragmentTests | Stage::LateFragmentTests);
constexpr StageSet transfers = run_of(Stage::Copy, Stage::AccelerationStructureCopy);
constexpr StageSet builds = set_of(Stage::AccelerationStructureBuild);
constexpr StageSet structure_work = builds | set_of(Stage::AccelerationStructureCopy);

/// Within each pipeline, a lower bit is a logically earlier stage.
constexpr StageSet pipelines[] = {
    run_of(Stage::DrawIndirect, Stage::TransformFeedback) | fragment_stages,
    set_of(Stage::DrawIndirect) | mesh_stages | fragment_stages,
    set_of(Stage::DrawIndirect | Stage::ComputeShader),
    set_of(Stage::DrawIndirect | Stage::RayTracingShader),
};

struct ScopeRow {
    StageSet named = 0;
    StageSet source = 0;
    StageSet destination = 0;
};

constexpr StageSet expand(Stage flag) {
    switch (flag) {
    case Stage::AllCommands: return device_stages;
    case Stage::AllGraphics: return run_of(Stage::DrawIndirect, Stage::ConditionalRendering);
    case Stage::AllTransfer: return transfers;
    case Stage::VertexInput: return set_of(Stage::IndexInput | Stage::VertexAttributeInput);
    case Stage::PreRasterizationShaders: return pre_rasterization;
    case Stage::AccelerationStructureBuild: return structure_work;
    default: return set_of(flag);
    }
}

/// By bit position in a Stage mask.
constexpr std::array<ScopeRow, 64> scope_rows = [] {
    std::array<ScopeRow, 64> rows{};
    for (std::size_t position = 0; position < rows.size(); ++position) {
        const auto flag = static_cast<Stage>(std::uint64_t{1} << position);
        ScopeRow& row = rows[position];
        row.named = row.source = row.destination = expand(flag);
        for (const StageSet pipeline : pipelines) {
            if (const StageSet named = row.named & pipeline; named != 0) {
                row.source |= pipeline & (std::bit_floor(named) - 1);
                row.destination |= pipeline & ~((1U << std::countr_zero(named)) - 1);
            }
        }
        row.source |= flag == Stage::BottomOfPipe ? device_stages : 0;
        row.destination |= flag == Stage::TopOfPipe ? device_stages : 0;
    }
    return rows;
}();

StageSet collect(Stage mask, StageSet ScopeRow::*column) {
    StageSet set = 0;
    for_each_flag(mask,
                  [&](Stage flag) { set |= scope_rows[std::countr_zero(raw(flag))].*column; });
    return set;
}

enum Kind { Write, Read, UniformRead, SampledRead, InputRead, StructureRead, DescriptorRead };

struct AccessRow {
    Access flags;
    Kind kind;
    StageSet stages;
};

constexpr AccessRow access_rows[] = {
    {Access::IndirectCommandRead, Read, set_of(Stage::DrawIndirect)},
    {Access::IndirectCommandRead, UniformRead, builds},
    {Access::IndexRead, Read, set_of(Stage::IndexInput)},
    {Access::VertexAttributeRead, Read, set_of(Stage::VertexAttributeInput)},
    {Access::UniformRead, UniformRead, shaders},
    {Access::InputAttachmentRead, InputRead, set_of(Stage::FragmentShader)},
    {Access::ShaderBindingTableRead | Access::ShaderRead, InputRead,
     set_of(Stage::RayTracingShader)},
    {Access::ShaderSampledRead | Access::ShaderRead, SampledRead, shaders},
    {Access::ShaderStorageRead | Access::ShaderRead, Read, shaders},
    {Access::ShaderRead, SampledRead, builds},
    {Access::ShaderStorageWrite | Access::ShaderWrite, Write, shaders},
    {Access::ColorAttachmentRead, Read, set_of(Stage::ColorAttachmentOutput)},
    {Access::ColorAttachmentWrite, Write, set_of(Stage::ColorAttachmentOutput)},
    {Access::DepthStencilAttachmentRead, Read, test_stages},
    {Access::DepthStencilAttachmentWrite, Write, test_stages},
    {Access::TransferRead, Read, transfers | builds},
    {Access::TransferWrite, Write, transfers},
    {Access::HostRead, Read, host_stage},
    {Access::HostWrite, Write, host_stage},
    {Access::AccelerationStructureRead, StructureRead, shaders | structure_work},
    {Access::AccelerationStructureWrite, Write, structure_work},
    {Access::DescriptorBufferRead, DescriptorRead, shaders},
    {Access::ConditionalRenderingRead, Read, set_of(Stage::ConditionalRendering)},
    {Access::FragmentShadingRateAttachmentRead, Read, set_of(Stage::FragmentShadingRateAttachment)},
    {Access::TransformFeedbackCounterRead, UniformRead, set_of(Stage::DrawIndirect)},
    {Access::TransformFeedbackCounterRead, Read, set_of(Stage::TransformFeedback)},
    {Access::TransformFeedbackWrite | Access::TransformFeedbackCounterWrite, Write,
     set_of(Stage::TransformFeedback)},
};

/// By bit position in an Access mask: the pairs that the flag can stand for.
constexpr std::array<AccessPairs, 64> pairs_by_access = [] {
    std::array<AccessPairs, 64> pairs{};
    for (const AccessRow& row : access_rows) {
        const Access generic = row.kind == Write ? Access::MemoryWrite : Access::MemoryRead;
        for_each_flag(row.flags | generic, [&](Access flag) {
            pairs[std::countr_zero(raw(flag))].stages[row.kind] |= row.stages;
        });
    }
    return pairs;
}();

} // namespace

StageSet named_stages(Stage mask) { return collect(mask, &ScopeRow::named); }
StageSet source_stages(Stage mask) { return collect(mask, &ScopeRow::source); }
StageSet destination_stages(Stage mask) { return collect(mask, &ScopeRow::destination); }

StageSet framebuffer_stages() {
    return run_of(Stage::EarlyFragmentTests, Stage::ColorAttachmentOutput);
}

Stage to_mask(StageSet stages) {
    Stage mask = Stage::None;
    for (stages &= (stages & no_stage) != 0 ? no_stage | host_stage : ~0U; stages != 0;
         stages &= stages - 1) {
        mask |= single_stages[std::countr_zero(stages)];
    }
    return mask;
}

Stage source_chaining_to(StageSet stages) {
    stages &= device_stages;
    // Of a wait for everything, only AllCommands is known to exist on the queue.
    return stages == device_stages ? Stage::AllCommands : to_mask(stages & (~stages + 1));
}

AccessPairs access_pairs(StageSet stages, Access access) {
    AccessPairs pairs;
    for_each_flag(access,
                  [&](Access flag) { pairs.add(pairs_by_access[std::countr_zero(raw(flag))]); });
    for (StageSet& set : pairs.stages) {
        set &= stages;
    }
    return pairs;
}

Access impossible_accesses(StageSet stages, Access access) {
    Access impossible = Access::None;
    for_each_flag(access & ~(Access::MemoryRead | Access::MemoryWrite), [&](Access flag) {
        const bool modelled = !pairs_by_access[std::countr_zero(raw(flag))].empty();
        impossible |= modelled && access_pairs(stages, flag).empty() ? flag : Access::None;
    });
    return impossible;
}

} // namespace barrier::sync
