// The rules between queues, and the messages.
#include "backends/d3d12/rules/rules.h"

#include <algorithm>

#include <fmt/core.h>

#include "backends/d3d12/barriers/text.h"

namespace barrier::backends::d3d12 {

std::vector<std::uint32_t> subresources_of(const Resource& resource, const ImageRange& range) {
    std::vector<std::uint32_t> indices;
    for (std::uint32_t plane = 0; plane < resource.planes(); ++plane) {
        for (std::uint32_t layer = 0; layer < range.layers; ++layer) {
            const std::uint32_t slice = plane * resource.layers() + range.first_layer + layer;
            for (std::uint32_t mip = 0; mip < range.mips; ++mip) {
                indices.push_back(slice * resource.mips() + range.first_mip + mip);
            }
        }
    }
    return indices;
}

bool race(const Touch& earlier, const Touch& later) {
    return earlier.race != Race::Never && later.race != Race::Never &&
           (earlier.race != later.race || later.race == Race::Always) &&
           earlier.bytes.offset < later.bytes.offset + later.bytes.size &&
           later.bytes.offset < earlier.bytes.offset + earlier.bytes.size;
}

RuleChecker::RuleChecker(bool legacy)
    : model_((legacy ? make_legacy_rules : make_enhanced_rules)(
          [this](const char* id, const Resource& resource, const std::string& problem) {
              report(id, resource, problem);
          })) {}

void RuleChecker::report(const char* id, const Resource& resource, const std::string& problem) {
    const auto known = std::ranges::find(messages_, id, &ValidationMessage::id);
    if (known != messages_.end()) {
        ++known->count;
        return;
    }
    const Submission* submission = execution_->submission;
    messages_.push_back(
        {id, fmt::format("\"{}\" {}; in {}, at {}", resource.name, problem,
                         submission != nullptr ? fmt::format("submission {}", submission->serial)
                                               : "the replay's own work",
                         describe_())});
}

void RuleChecker::use(const Resource& resource, bool writes) {
    const QueueKind queue = execution_->queue;
    const auto check_order = [&](const Resource* user) {
        const QueueUses& earlier = uses_[user];
        for (const QueueKind other : all_queues) {
            if (other != queue &&
                std::max(earlier.writes[other], writes ? earlier.reads[other] : 0) >
                    waited_.at(raw(queue))[other]) {
                report("D3D12-queue-order", resource,
                       fmt::format("may still be in use on the {} queue", queue_name(other)));
            }
        }
    };
    check_order(&resource);
    std::ranges::for_each(resource.aliases, check_order);
    (writes ? uses_[&resource].writes : uses_[&resource].reads)[queue] = execution_->signal;
}

void RuleChecker::execute(const Execution& execution) {
    execution_ = &execution;
    waited_.at(raw(execution.queue)).join(execution.waits);
    model_->begin(execution.queue);
    std::size_t steps = 0;
    execution.for_each(Overloaded{
        [&](const BarrierCall& call) {
            describe_ = [&] { return fmt::format("the barrier before step {}", steps + 1); };
            model_->check(call);
            for (const auto& each : call.legacy) {
                use(*each.resource,
                    each.resource->image &&
                        each.barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_TRANSITION);
            }
            for (const auto& each : call.textures) {
                use(*each.resource, each.barrier.LayoutBefore != each.barrier.LayoutAfter);
            }
        },
        [&](const Step& step) {
            describe_ = [&] { return fmt::format("command {}: {}", step.position, text_of(step)); };
            for (const Touch& touch : step.touches) {
                if (touch.usage != Usage::Common) {
                    model_->check(touch, steps);
                    use(*touch.resource, any(touch.usage & write_usages));
                }
            }
            ++steps;
        }});
    model_->end();
}

void RuleChecker::forget(const Resource& resource) {
    model_->forget(resource);
    uses_.erase(&resource);
}

} // namespace barrier::backends::d3d12
