#include "sync/advice/barrier_fate.h"

#include <algorithm>

namespace barrier::sync {

std::vector<BarrierFate> barrier_fates(const Plan& plan) {
    std::vector<BarrierFate> fates;
    for (std::uint32_t index = 0; index < plan.steps.size(); ++index) {
        if (plan.steps[index].replaced) {
            fates.push_back({index});
        }
    }
    const auto fate_of = [&](std::uint32_t command) -> BarrierFate* {
        const auto fate =
            std::partition_point(fates.begin(), fates.end(),
                                 [&](const BarrierFate& other) { return other.command < command; });
        return fate != fates.end() && fate->command == command ? &*fate : nullptr;
    };
    for (const Position& position : plan.positions) {
        if (BarrierFate* fate = fate_of(position.gap)) {
            fate->kept = &position;
        }
        for (const std::uint32_t need : position.needs) {
            if (BarrierFate* fate = fate_of(plan.needs[need].source)) {
                fate->merged_into = &position;
            }
        }
    }
    return fates;
}

bool is_wider(const Barrier& written, const Barrier& planned) {
    // Stages that the first generation of barriers, or another dialect, can't tell apart count as
    // one.
    const auto coarse = [](StageSet stages) {
        for (const Stage group : {Stage::AllTransfer, Stage::VertexInput,
                                  Stage::EarlyFragmentTests | Stage::LateFragmentTests}) {
            stages |= (stages & named_stages(group)) != 0 ? named_stages(group) : 0;
        }
        return stages & device_stages;
    };
    const auto scopes = [&](const Barrier& barrier) {
        std::pair<StageSet, StageSet> stages;
        for (const Dependency& dependency : barrier.dependencies) {
            stages.first |= coarse(source_stages(dependency.src_stages));
            stages.second |= coarse(destination_stages(dependency.dst_stages));
        }
        return stages;
    };
    const auto [written_sources, written_destinations] = scopes(written);
    const auto [planned_sources, planned_destinations] = scopes(planned);
    return (written_sources & ~planned_sources) != 0 ||
           (written_destinations & ~planned_destinations) != 0;
}

} // namespace barrier::sync
