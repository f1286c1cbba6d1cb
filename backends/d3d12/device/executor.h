// Runs executions on a device, and frees what they used once it is done with them.
#pragma once

#include <deque>

#include "backends/d3d12/device/encoder.h"
#include "backends/d3d12/device/timer.h"
#include "backends/d3d12/rules/rules.h"

namespace barrier::backends::d3d12 {

class Executor final : public ExecutionSink {
public:
    Executor(Device& device, Pipelines& pipelines, const Objects& objects,
             const BackendOptions& options);

    void execute(const Execution& execution) override;
    void forget(const Resource& resource) override;
    /// Of heaps, query pools and pipelines.
    void retire(const Retire& retire);

    std::optional<RuleChecker> rules;
    std::optional<Timer> timer;

private:
    std::unique_ptr<Batch> next_batch(QueueKind queue);
    void keep_while_in_use(KeepAlive dead);

    Device& device_;
    bool keeps_pipelines_;
    DeviceObjects shared_;
    /// By queue, oldest first.
    std::array<std::deque<std::unique_ptr<Batch>>, 3> batches_;
    std::deque<std::pair<FenceValues, KeepAlive>> dying_;
};

} // namespace barrier::backends::d3d12
