// Both generations of Vulkan's barriers, and the derived ones, which are printed as the second.
#include "sync/dialects/engines.h"
#include "sync/dialects/vulkan_code.h"
#include "sync/rules/scopes.h"

namespace barrier::sync {
namespace {

using namespace dialect;

BarrierFault mask_fault(std::string_view side, Stage stages, Access access) {
    const Access impossible = impossible_accesses(named_stages(stages), access);
    if (!any(impossible)) {
        return {};
    }
    return {fmt::format("its {} names {}, which {} can't do", side, to_string(impossible),
                        to_string(stages)),
            "name the stage that makes the access, or leave the access out"};
}

BarrierFault queue_fault(const Dependency& dependency, QueueKind queue) {
    constexpr Stage graphics_only =
        Stage::AllGraphics | Stage::VertexInput | Stage::IndexInput | Stage::VertexAttributeInput |
        Stage::PreRasterizationShaders | Stage::VertexShader | Stage::TessellationControlShader |
        Stage::TessellationEvaluationShader | Stage::GeometryShader | Stage::TaskShader |
        Stage::MeshShader | Stage::FragmentShader | Stage::EarlyFragmentTests |
        Stage::LateFragmentTests | Stage::ColorAttachmentOutput;
    const Stage lacking = queue == QueueKind::Graphics
                              ? Stage::None
                              : graphics_only | (queue == QueueKind::Compute
                                                     ? Stage::None
                                                     : Stage::ComputeShader | Stage::DrawIndirect);
    const Stage named = (dependency.src_stages | dependency.dst_stages) & lacking;
    // The other queue's half of an ownership transfer is ignored.
    if (!any(named) || transfers_ownership(dependency)) {
        return {};
    }
    return {fmt::format("a {} queue doesn't have the stage {}", to_string(queue), to_string(named)),
            "leave it out; only a semaphore orders the work of another queue"};
}

BarrierFault pass_fault(const Dependency& dependency, DependencyFlags flags) {
    if (is_transition(dependency) || transfers_ownership(dependency)) {
        return {"it changes a layout or an owner inside a pass", "move it before the pass"};
    }
    const StageSet framebuffer = framebuffer_stages();
    if ((named_stages(dependency.src_stages) & framebuffer) != 0 &&
        ((named_stages(dependency.dst_stages) & ~framebuffer) != 0 ||
         !any(flags & DependencyFlags::ByRegion))) {
        return {
            "inside a pass, a barrier from a fragment stage must go to fragment stages, by region",
            "narrow it so, or end the pass"};
    }
    return {};
}

BarrierFault vulkan_fault(const Dependency& dependency, const BarrierContext& at) {
    BarrierFault fault = mask_fault("source", dependency.src_stages, dependency.src_access);
    if (fault.cause.empty()) {
        fault = mask_fault("destination", dependency.dst_stages, dependency.dst_access);
    }
    if (fault.cause.empty()) {
        fault = queue_fault(dependency, at.queue);
    }
    return fault.cause.empty() && at.in_pass ? pass_fault(dependency, at.flags) : fault;
}

BarrierFault derived_fault(const Dependency& dependency, const BarrierContext& at) {
    return first_fault(at.in_pass && is_transition(dependency), {});
}

} // namespace

const DialectTraits vulkan1_traits{
    .is_vulkan = true, .fault = vulkan_fault, .call_code = vulkan1_code, .round = round_to_vulkan1};

const DialectTraits vulkan2_traits{
    .is_vulkan = true, .fault = vulkan_fault, .call_code = vulkan2_code};

const DialectTraits derived_traits{.fault = derived_fault, .call_code = vulkan2_code};

} // namespace barrier::sync
