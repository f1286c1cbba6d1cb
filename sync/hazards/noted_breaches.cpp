#include "sync/hazards/noted_breaches.h"

#include "format/commands.h"
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/d3d12.h"
#include "sync/rules/subresources.h"

namespace barrier::sync {
namespace {

HazardKind kind_of_breach(BreachKind kind) {
    return kind == BreachKind::ModelChange || kind == BreachKind::SyncNoneAfterUse ||
                   kind == BreachKind::NotActivated
               ? HazardKind::InvalidBarrier
               : HazardKind::LayoutMismatch;
}

/// Both APIs let the first use of a buffer go without a barrier.
bool is_only_suspect(const Breach& breach) {
    return breach.kind == BreachKind::UnnamedRange ||
           (breach.kind == BreachKind::BufferState && breach.found == 0);
}

} // namespace

void NotedBreaches::command(const Command& command, std::span<const Use> uses,
                            const Origin& origin) {
    if (const auto* call = std::get_if<Barrier>(&command.op)) {
        barrier(*call, origin);
        return;
    }
    in_pass_ = std::holds_alternative<BeginPass>(command.op) ||
               (in_pass_ && !std::holds_alternative<EndPass>(command.op));
    if (open_.empty()) {
        return;
    }
    for (const Use& use : uses) {
        if (use.grade != Grade::Possible) {
            settle(resource_of(use), use.range, &use, origin);
        }
    }
    // What the command or its pass has not touched after all is not at fault.
    if (!in_pass_ && !is_label(command)) {
        open_.clear();
    }
}

void NotedBreaches::barrier(const Barrier& barrier, const Origin& origin) {
    for (const Dependency& dependency : barrier.dependencies) {
        if (const std::optional<Breach> breach = noted_breach(dependency)) {
            open_.emplace(resource_of(dependency), Note{dependency, *breach, barrier.dialect});
        } else if (!open_.empty() && has_native_values(dependency)) {
            settle(resource_of(dependency), dependency.range, nullptr, origin);
        }
    }
}

void NotedBreaches::settle(ObjectId resource, const ImageRange& range, const Use* use,
                           const Origin& origin) {
    for (auto [entry, last] = open_.equal_range(resource); entry != last;) {
        const auto& [where, breach, dialect] = entry->second;
        if (breach.of_barrier != (use == nullptr) ||
            (where.image != ImageId::None && !overlap(where.range, range))) {
            ++entry;
            continue;
        }
        const BreachText text =
            breach_text(breach, dialect, name_in_code(with_name(where, objects_)));
        if (!text.cause.empty()) {
            report_({.kind = kind_of_breach(breach.kind),
                     .object = resource,
                     .later = origin,
                     .use = use,
                     .in_barrier = breach.of_barrier,
                     .cause = text.cause,
                     .fix = text.fix,
                     .is_warning = is_only_suspect(breach)});
        }
        entry = open_.erase(entry);
    }
}

} // namespace barrier::sync
