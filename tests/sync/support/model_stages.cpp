#include "tests/sync/support/model_stages.h"

#include <algorithm>

namespace barrier::model {
namespace {

const std::vector<std::vector<Stage>> pipelines = {
    {Stage::DrawIndirect, Stage::IndexInput, Stage::VertexAttributeInput, Stage::VertexShader,
     Stage::EarlyFragmentTests, Stage::FragmentShader, Stage::LateFragmentTests,
     Stage::ColorAttachmentOutput},
    {Stage::DrawIndirect, Stage::ComputeShader},
    {Stage::Copy},
    {Stage::Blit},
    {Stage::Resolve},
    {Stage::Clear},
};

bool names_stage(Stage mask, Stage stage) {
    const auto& graphics = pipelines.front();
    const bool is_graphics = std::find(graphics.begin(), graphics.end(), stage) != graphics.end();
    const bool is_input = stage == Stage::IndexInput || stage == Stage::VertexAttributeInput;
    const bool is_transfer = !is_graphics && stage != Stage::ComputeShader;
    return any(mask & (stage | Stage::AllCommands)) ||
           (any(mask & Stage::AllGraphics) && is_graphics) ||
           (any(mask & Stage::VertexInput) && is_input) ||
           (any(mask & Stage::PreRasterizationShaders) && stage == Stage::VertexShader) ||
           (any(mask & Stage::AllTransfer) && is_transfer);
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
    return any(access & (Access::ShaderStorageWrite | Access::TransferWrite |
                         Access::ColorAttachmentWrite | Access::DepthStencilAttachmentWrite));
}

bool names(Scope scope, Stage stage, Access access) {
    Access flags = access | (is_write(access) ? Access::MemoryWrite : Access::MemoryRead);
    if (access == Access::ShaderStorageRead || access == Access::ShaderSampledRead) {
        flags |= Access::ShaderRead;
    } else if (access == Access::ShaderStorageWrite) {
        flags |= Access::ShaderWrite;
    }
    return names_stage(scope.stages, stage) && any(scope.access & flags);
}

} // namespace barrier::model
