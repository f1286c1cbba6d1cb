#include "sync/rewrite/levels.h"

#include "format/commands.h"

namespace barrier::sync {

template <class OnFloors, class OnTenancy>
void Levels::visit(const Use& use, OnFloors on_floors, OnTenancy on_tenancy) {
    Resource& resource = memory_.resource(resource_of(use));
    const ObjectId tenant = resource.is_image ? resource.id : ObjectId::None;
    resource.for_each_span(use, [&](Span span) {
        floors_[&resource.cells()].update(
            span, [&](Span /*span*/, MinimumLevels& floors) { on_floors(floors); });
        if (resource.heap != nullptr) {
            tenancies_[resource.heap].update(
                resource.is_image ? resource.placement : span,
                [&](Span /*span*/, Tenancy& tenancy) { on_tenancy(tenancy, tenant); });
        }
    });
}

std::uint32_t Levels::add(std::span<const Use> uses, bool is_transition) {
    std::uint32_t level = holds_next_ ? highest_ : lowest_;
    for (const Use& use : uses) {
        visit(
            use,
            [&](const MinimumLevels& floors) {
                level = std::max(level, is_transition ? floors.transition
                                        : use.writes  ? floors.write
                                                      : floors.read);
            },
            [&](const Tenancy& tenancy, ObjectId tenant) {
                level = std::max(level, tenancy.tenant == tenant ? tenancy.own : tenancy.others);
            });
    }
    highest_ = std::max(highest_, level);
    lowest_ = std::exchange(holds_next_, false) ? level : lowest_;
    const std::uint32_t next = is_transition ? level : level + 1;
    for (const Use& use : uses) {
        visit(
            use,
            [&](MinimumLevels& floors) {
                floors.read = use.writes ? std::max(floors.read, next) : floors.read;
                floors.write = std::max(floors.write, next);
                floors.transition = std::max(floors.transition, next);
            },
            [&](Tenancy& tenancy, ObjectId tenant) {
                tenancy.own = tenancy.tenant == tenant ? tenancy.own : tenancy.others;
                tenancy.others = std::max(tenancy.others, level + 1);
                tenancy.tenant = tenant;
            });
    }
    return level;
}

} // namespace barrier::sync
