#include "sync/dialects/barrier_faults.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "sync/dialects/faults.h"
#include "sync/rules/scopes.h"

namespace barrier::sync {
namespace {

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

BarrierFault pass_fault(const Dependency& dependency, const Barrier& barrier) {
    if (is_transition(dependency) || transfers_ownership(dependency)) {
        return {"it changes a layout or an owner inside a pass", "move it before the pass"};
    }
    const StageSet framebuffer =
        named_stages(Stage::FragmentShader | Stage::EarlyFragmentTests | Stage::LateFragmentTests |
                     Stage::ColorAttachmentOutput);
    if ((named_stages(dependency.src_stages) & framebuffer) != 0 &&
        ((named_stages(dependency.dst_stages) & ~framebuffer) != 0 ||
         !any(barrier.flags & DependencyFlags::ByRegion))) {
        return {
            "inside a pass, a barrier from a fragment stage must go to fragment stages, by region",
            "narrow it so, or end the pass"};
    }
    return {};
}

} // namespace

BarrierFault barrier_fault(const Dependency& dependency, const Barrier& barrier, QueueKind queue,
                           bool in_pass) {
    if (dependency.image != ImageId::None) {
        if (covers_nothing(dependency)) {
            return {"its count of mips or layers is zero, so it covers nothing",
                    "give the real counts"};
        }
        if (has_impossible_layout(dependency)) {
            return {fmt::format("no image can go into {}", to_string(dependency.new_layout)),
                    "give the layout of the next use"};
        }
    }
    if (barrier.dialect != Dialect::Vulkan1 && barrier.dialect != Dialect::Vulkan2) {
        if (in_pass && (barrier.dialect == Dialect::StateOnly || is_transition(dependency))) {
            return {"it changes a state or a layout inside a pass", "move it before the pass"};
        }
        std::string cause = dialect_fault(dependency, barrier.dialect, queue);
        return cause.empty() ? BarrierFault{}
                             : BarrierFault{std::move(cause), "name the uses before and after it, "
                                                              "in words that this queue has"};
    }
    BarrierFault fault = mask_fault("source", dependency.src_stages, dependency.src_access);
    if (fault.cause.empty()) {
        fault = mask_fault("destination", dependency.dst_stages, dependency.dst_access);
    }
    if (fault.cause.empty()) {
        fault = queue_fault(dependency, queue);
    }
    return fault.cause.empty() && in_pass ? pass_fault(dependency, barrier) : fault;
}

} // namespace barrier::sync
