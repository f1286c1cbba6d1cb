#include "format/spirv_words.h"

#include <spirv/unified1/spirv.h>

namespace barrier {
namespace {

struct StageRow {
    ShaderStage stage;
    SpvExecutionModel model;
};

constexpr StageRow stage_rows[] = {
    {ShaderStage::Vertex, SpvExecutionModelVertex},
    {ShaderStage::TessellationControl, SpvExecutionModelTessellationControl},
    {ShaderStage::TessellationEvaluation, SpvExecutionModelTessellationEvaluation},
    {ShaderStage::Geometry, SpvExecutionModelGeometry},
    {ShaderStage::Fragment, SpvExecutionModelFragment},
    {ShaderStage::Compute, SpvExecutionModelGLCompute},
    {ShaderStage::Task, SpvExecutionModelTaskEXT},
    {ShaderStage::Mesh, SpvExecutionModelMeshEXT},
    {ShaderStage::Raygen, SpvExecutionModelRayGenerationKHR},
    {ShaderStage::AnyHit, SpvExecutionModelAnyHitKHR},
    {ShaderStage::ClosestHit, SpvExecutionModelClosestHitKHR},
    {ShaderStage::Miss, SpvExecutionModelMissKHR},
    {ShaderStage::Intersection, SpvExecutionModelIntersectionKHR},
    {ShaderStage::Callable, SpvExecutionModelCallableKHR},
};

} // namespace

std::optional<std::uint32_t> execution_model(ShaderStage stage) {
    for (const StageRow& row : stage_rows) {
        if (row.stage == stage) {
            return row.model;
        }
    }
    return std::nullopt;
}

} // namespace barrier
