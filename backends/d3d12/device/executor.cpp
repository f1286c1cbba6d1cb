#include "backends/d3d12/device/executor.h"

namespace barrier::backends::d3d12 {
namespace {

/// Bounds the memory of a trace that never waits.
constexpr std::size_t most_batches_of_a_queue = 32;

} // namespace

Executor::Executor(Device& device, Pipelines& pipelines, const Objects& objects,
                   const BackendOptions& options)
    : device_(device), keeps_pipelines_(options.time), shared_(device, pipelines, objects) {
    if (options.validate) {
        rules.emplace(device.uses_legacy_barriers());
    }
    if (options.time) {
        timer.emplace(device, options.time_labels);
    }
}

std::unique_ptr<Batch> Executor::next_batch(QueueKind queue) {
    auto& batches = batches_.at(raw(queue));
    if (batches.empty() ||
        (batches.size() < most_batches_of_a_queue && !device_.has_reached(batches[0]->done_at))) {
        return std::make_unique<Batch>(device_, queue);
    }
    device_.wait(batches[0]->done_at);
    std::unique_ptr<Batch> batch = std::move(batches[0]);
    batches.pop_front();
    batch->restart();
    return batch;
}

void Executor::execute(const Execution& execution) {
    if (rules) {
        rules->execute(execution);
    }
    keep_while_in_use({});
    std::unique_ptr<Batch> batch = next_batch(execution.queue);
    batch->done_at[execution.queue] = execution.signal;
    const bool timed = timer && execution.submission != nullptr;
    if (timed) {
        timer->begin_submission(*batch->list(), execution.submission->queue);
    }
    Encoder encoder(shared_, *batch);
    execution.for_each(Overloaded{[&](const BarrierCall& call) { encoder.encode(call); },
                                  [&](const Step& step) {
                                      encoder.encode(step);
                                      const auto* label = std::get_if<Label>(&step.action);
                                      if (timed && label != nullptr) {
                                          timer->mark(*label);
                                      }
                                  }});
    if (timed) {
        timer->end_submission();
    }
    encoder.close();
    device_.execute(execution,
                    *batches_.at(raw(execution.queue)).emplace_back(std::move(batch))->list());
}

void Executor::keep_while_in_use(KeepAlive dead) {
    if (!dead.empty()) {
        dying_.emplace_back(device_.submitted(), std::move(dead));
    }
    while (!dying_.empty() && device_.has_reached(dying_.front().first)) {
        dying_.pop_front();
    }
}

void Executor::forget(const Resource& resource) {
    if (rules) {
        rules->forget(resource);
    }
    KeepAlive dead;
    shared_.memory.forget(resource, dead);
    keep_while_in_use(std::move(dead));
}

void Executor::retire(const Retire& retire) {
    KeepAlive dead;
    for (const ObjectId id : retire.objects) {
        shared_.memory.forget(static_cast<HeapId>(raw(id)));
        if (auto node = shared_.query_heaps.extract(static_cast<QueryPoolId>(raw(id)))) {
            dead.push_back(std::move(node.mapped()));
        }
        if (!keeps_pipelines_) {
            shared_.pipelines.forget(static_cast<PipelineId>(raw(id)), dead);
        }
    }
    keep_while_in_use(std::move(dead));
}

} // namespace barrier::backends::d3d12
