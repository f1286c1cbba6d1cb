#include "tests/support/model/stages.h"

#include <algorithm>

namespace barrier::model {
namespace {

const std::vector<std::vector<Stage>> pipelines = {
    {Stage::DrawIndirect, Stage::IndexInput, Stage::VertexAttributeInput, Stage::VertexShader,
     Stage::EarlyFragmentTests, Stage::FragmentShader, Stage::LateFragmentTests,
     Stage::ColorAttachmentOutput},
    {Stage::DrawIndirect, Stage::TaskShader, Stage::MeshShader, Stage::EarlyFragmentTests,
     Stage::FragmentShader, Stage::LateFragmentTests, Stage::ColorAttachmentOutput},
    {Stage::DrawIndirect, Stage::ComputeShader},
    {Stage::DrawIndirect, Stage::RayTracingShader},
    {Stage::AccelerationStructureBuild},
    {Stage::AccelerationStructureCopy},
    {Stage::Copy},
    {Stage::Blit},
    {Stage::Resolve},
    {Stage::Clear},
};

bool names_stage(Stage mask, Stage stage) {
    constexpr Stage inputs = Stage::IndexInput | Stage::VertexAttributeInput;
    constexpr Stage geometry = Stage::VertexShader | Stage::TaskShader | Stage::MeshShader;
    constexpr Stage graphics = Stage::DrawIndirect | inputs | geometry | Stage::EarlyFragmentTests |
                               Stage::FragmentShader | Stage::LateFragmentTests |
                               Stage::ColorAttachmentOutput;
    constexpr std::pair<Stage, Stage> groups[] = {
        {Stage::AllGraphics, graphics},
        {Stage::VertexInput, inputs},
        {Stage::PreRasterizationShaders, geometry},
        {Stage::AccelerationStructureBuild, Stage::AccelerationStructureCopy},
        {Stage::AllTransfer, Stage::Copy | Stage::Blit | Stage::Resolve | Stage::Clear |
                                 Stage::AccelerationStructureCopy}};
    return any(mask & (stage | Stage::AllCommands)) ||
           std::any_of(std::begin(groups), std::end(groups), [&](const auto& group) {
               return any(mask & group.first) && any(stage & group.second);
           });
}

Stage grow(Stage mask, bool backwards) {
    Stage grown{};
    for (std::vector<Stage> pipeline : pipelines) {
        if (backwards) {
            std::reverse(pipeline.begin(), pipeline.end());
        }
        bool reached = false;
        for (const Stage stage : pipeline) {
            reached = reached || names_stage(mask, stage);
            grown |= reached ? stage : Stage::None;
        }
    }
    return grown;
}

} // namespace

Stage with_earlier(Stage mask) {
    return grow(any(mask & Stage::BottomOfPipe) ? Stage::AllCommands : mask, true);
}

Stage with_later(Stage mask) {
    return grow(any(mask & Stage::TopOfPipe) ? Stage::AllCommands : mask, false);
}

bool is_write(Access access) {
    return any(access &
               (Access::ShaderStorageWrite | Access::TransferWrite | Access::ColorAttachmentWrite |
                Access::DepthStencilAttachmentWrite | Access::AccelerationStructureWrite));
}

bool names(Scope scope, Stage stage, Access access) {
    Access flags = access | (is_write(access) ? Access::MemoryWrite : Access::MemoryRead);
    if (access == Access::ShaderStorageRead || access == Access::ShaderSampledRead ||
        access == Access::ShaderBindingTableRead) {
        flags |= Access::ShaderRead;
    } else if (access == Access::ShaderStorageWrite) {
        flags |= Access::ShaderWrite;
    }
    return names_stage(scope.stages, stage) && any(scope.access & flags);
}

} // namespace barrier::model
