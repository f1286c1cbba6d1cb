#include "backends/d3d12/barriers/planner.h"

#include <algorithm>

namespace barrier::backends::d3d12 {
namespace {

constexpr std::uint64_t most_gathered_bytes = 64 << 20;
/// A wait for an older value takes a later one.
constexpr std::size_t longest_history = 4096;

void remember(std::map<std::uint64_t, FenceValues>& history, std::uint64_t key,
              const FenceValues& values) {
    history[key] = values;
    if (history.size() > longest_history) {
        history.erase(history.begin());
    }
}

/// The trace's kind of queue, or a more able one where a step needs that.
QueueKind queue_for(std::span<const Step> steps, QueueKind wanted) {
    for (const Step& step : steps) {
        if (std::holds_alternative<Query>(step.action) ||
            std::holds_alternative<DispatchCall>(step.action)) {
            wanted = std::min(wanted, QueueKind::Compute);
        }
        if (std::holds_alternative<DrawCall>(step.action) ||
            std::holds_alternative<Refused>(step.action)) {
            return QueueKind::Graphics;
        }
        for (const Touch& touch : step.touches) {
            if (!can_name(QueueKind::Compute, touch.usage, true) ||
                (touch.resource->is_depth() && touch.stage == Stage::Copy)) {
                return QueueKind::Graphics;
            }
        }
    }
    return wanted;
}

} // namespace

void Planner::gather(std::vector<Step> steps) {
    const auto append = [&](std::vector<Step> more) {
        for (Step& step : more) {
            const auto* upload = std::get_if<Upload>(&step.action);
            gathered_bytes_ += sizeof step + (upload != nullptr ? upload->bytes.size() : 0);
            gathered_.push_back(std::move(step));
        }
    };
    for (const Bytes& fresh : resources_.take_fresh()) {
        append(translator_.zero(fresh));
    }
    append(std::move(steps));
    if (gathered_bytes_ > most_gathered_bytes) {
        flush();
    }
}

void Planner::flush() {
    if (!gathered_.empty()) {
        Execution own{.steps = std::exchange(gathered_, {})};
        gathered_bytes_ = 0;
        run(own);
    }
}

/// Direct3D has one state for all queues, and lets one of them write a resource at a time.
void Planner::order_between_queues(Execution& execution) {
    std::unordered_map<const Resource*, bool> writes;
    execution.for_each(Overloaded{[&](const Step& step) {
                                      for (const Touch& touch : step.touches) {
                                          writes[touch.resource] |= any(touch.usage & write_usages);
                                      }
                                  },
                                  [&](const BarrierCall& call) {
                                      for (const auto& each : call.legacy) {
                                          writes[each.resource] |= each.resource->image.has_value();
                                      }
                                      for (const auto& each : call.textures) {
                                          writes[each.resource] = true;
                                      }
                                  }});
    for (const auto& [resource, written] : writes) {
        // The copy queue needs the common state to itself.
        const bool alone = written || (resource->image && execution.queue == QueueKind::Transfer);
        LastUses& last = last_uses_[resource];
        execution.waits.join(alone ? last.any : last.writes);
        for (const Resource* alias : resource->aliases) {
            execution.waits.join(alone ? last_uses_[alias].any : last_uses_[alias].writes);
        }
        if (resource->heap != HeapId::None && last.any.values == FenceValues{}.values) {
            execution.waits.join(vacated_[resource->heap]);
        }
        last.any[execution.queue] = execution.signal;
        if (alone) {
            last.writes[execution.queue] = execution.signal;
        }
    }
    FenceValues& waited = waited_.at(raw(execution.queue));
    for (const QueueKind queue : all_queues) {
        if (queue == execution.queue || execution.waits[queue] <= waited[queue]) {
            execution.waits[queue] = 0;
        }
    }
    waited.join(execution.waits);
}

void Planner::run(Execution& execution) {
    if (std::vector<Touch> touches = states_.out_of_reach(execution.steps, execution.queue);
        !touches.empty()) {
        Execution own{.steps = {{HandOver{}, std::move(touches)}}};
        run(own);
    }
    std::vector<Change> changes = states_.follow(execution.steps, execution.queue);
    if (options_.legacy && options_.copies_overlap) {
        changes = keep_copies_apart(changes);
    }
    execution.barriers = (options_.legacy ? lower_to_legacy : lower_to_enhanced)(std::move(changes),
                                                                                 execution.queue);
    execution.signal = ++submitted_[execution.queue];
    execution.waits = execution.trace_waits;
    order_between_queues(execution);
    sink_.execute(execution);
}

void Planner::submit(const Submission& submission, std::span<const Command* const> commands) {
    std::vector<const Command*> listed;
    if (commands.empty()) {
        for_each_command(objects_, submission,
                         [&](const Command& command) { listed.push_back(&command); });
        commands = listed;
    }
    Execution execution{.submission = &submission, .steps = translator_.translate(commands)};
    History& history = histories_[object_id(submission.queue)];
    FenceValues done = history.empty() ? FenceValues{} : history.rbegin()->second;
    for (const SemaphoreOp& wait : submission.waits) {
        done.join(signalled(wait));
    }
    if (!execution.steps.empty()) {
        gather({});
        flush();
        execution.queue = queue_for(execution.steps, objects_.get(submission.queue).kind);
        if (execution.queue == QueueKind::Transfer && !options_.use_copy_queue) {
            execution.queue = QueueKind::Compute;
        }
        execution.trace_waits = done;
        run(execution);
        done[execution.queue] = execution.signal;
    }
    remember(history, submission.serial, done);
    for (const Command* command : commands) {
        if (const auto* set = std::get_if<SetEvent>(&command->op)) {
            remember(histories_[object_id(set->event)], 0, done);
        }
    }
    for (const SemaphoreOp& signal : submission.signals) {
        signal_semaphore(signal, done);
    }
}

void Planner::signal_semaphore(const SemaphoreOp& op, const FenceValues& values) {
    if (const Semaphore* semaphore = objects_.find(op.semaphore)) {
        remember(histories_[object_id(op.semaphore)], semaphore->timeline ? op.value : 0, values);
    }
}

FenceValues Planner::signalled(const SemaphoreOp& op) {
    const Semaphore& semaphore = objects_.get(op.semaphore);
    const History& history = histories_[object_id(op.semaphore)];
    const auto found = history.lower_bound(semaphore.timeline ? op.value : 0);
    const bool from_start = semaphore.timeline && op.value <= semaphore.initial_value;
    return from_start || found == history.end() ? FenceValues{} : found->second;
}

FenceValues Planner::awaited(const HostWait& wait) {
    FenceValues values;
    for (const QueuePoint& point : wait.work) {
        const History& history = histories_[object_id(point.queue)];
        if (const auto after = history.upper_bound(point.serial); after != history.begin()) {
            values.join(std::prev(after)->second);
        }
    }
    for (const SemaphoreOp& op : wait.semaphores) {
        values.join(signalled(op));
    }
    for (const EventId event : wait.events) {
        values.join(histories_[object_id(event)][0]);
    }
    return values;
}

void Planner::apply(const HostWrite& write) {
    if (write.data != BlobId::None) {
        gather(translator_.write(write));
    }
}

void Planner::apply(const HostImageWrite& write) {
    if (write.data != BlobId::None) {
        gather(translator_.write(write));
    }
}

void Planner::read(const Present& present, std::shared_ptr<Delivery> to) {
    read(Output{.image = present.image, .layers = {Aspect::Color, 0, 0, 1}}, std::move(to));
}

void Planner::read(const Output& output, std::shared_ptr<Delivery> to) {
    gather(output.buffer != BufferId::None
               ? translator_.read(output.buffer, output.ranges, std::move(to))
               : translator_.read(output.image, output.layers, std::move(to)));
    flush();
}

void Planner::apply(const Retire& retire) {
    translator_.apply(retire);
    for (const ObjectId dead : retire.objects) {
        const ObjectId id = resources_.twins.retire(dead);
        if (const Resource* resource = resources_.find(id)) {
            flush();
            if (resource->heap != HeapId::None &&
                (!resource->image || resource->may_share_memory())) {
                vacated_[resource->heap].join(last_uses_[resource].any);
            }
            for (const Resource* each : {resource, resource->structures.get()}) {
                if (each != nullptr) {
                    states_.forget(*each);
                    last_uses_.erase(each);
                    sink_.forget(*each);
                }
            }
        }
        resources_.erase(id);

        histories_.erase(id);
        vacated_.erase(static_cast<HeapId>(raw(id)));
    }
}

void plan(Planner& planner, const Record& record) {
    std::visit(Overloaded{[&](const Submission& submission) { planner.submit(submission); },
                          [&](const Present& present) { planner.read(present, nullptr); },
                          [&](const Output& output) { planner.read(output, nullptr); },
                          [&](const auto& other) {
                              if constexpr (requires { planner.apply(other); }) {
                                  planner.apply(other);
                              }
                          }},
               record);
}

} // namespace barrier::backends::d3d12
