// The trace's timeline as ExecuteCommandLists calls and fences, with no device.
#pragma once

#include "backends/d3d12/translate/translator.h"

#include "backends/d3d12/barriers/lowering.h"

namespace barrier::backends::d3d12 {

struct PlanOptions {
    bool legacy = false;
    /// A copy queue may have no timestamps.
    bool use_copy_queue = true;
    /// What the fences have reached in earlier replays.
    FenceValues start;
    /// Legacy barriers promise that copies run in turn, but vkd3d lets them overlap.
    bool copies_overlap = false;
};

/// Takes records as a Backend does. The objects and the sink must outlive it.
class Planner {
public:
    Planner(const Objects& objects, PlanOptions options, ExecutionSink& sink)
        : objects_(objects), options_(options), sink_(sink), resources_(objects),
          translator_(objects, resources_, options.legacy), states_(options.legacy),
          submitted_(options.start) {}

    void submit(const Submission& submission, std::span<const Command* const> commands = {});
    void apply(const Image& image) { resources_.twins.define(image); }
    void apply(const HostWrite& write);
    void apply(const HostImageWrite& write);
    void apply(const HostSignal& signal) { signal_semaphore({signal.semaphore, signal.value}, {}); }
    void apply(const HostSetEvent& event) {
        translator_.apply(event);
        histories_.erase(object_id(event.event));
    }
    void apply(const HostResetQueries& reset) { translator_.apply(reset); }
    void apply(const Acquire& acquire) { signal_semaphore({acquire.semaphore}, {}); }
    void apply(const Retire& retire);

    void read(const Present& present, std::shared_ptr<Delivery> to);
    void read(const Output& output, std::shared_ptr<Delivery> to);

    /// What the host has to wait for.
    FenceValues awaited(const HostWait& wait);

    /// Runs the host's work that has gathered.
    void flush();

private:
    /// What each value of a semaphore, or each serial of a queue, stands for. An event has one
    /// entry, for its last set.
    using History = std::map<std::uint64_t, FenceValues>;
    struct LastUses {
        FenceValues any;
        FenceValues writes;
    };

    void gather(std::vector<Step> steps);
    void signal_semaphore(const SemaphoreOp& op, const FenceValues& values);
    FenceValues signalled(const SemaphoreOp& op);
    void run(Execution& execution);
    void order_between_queues(Execution& execution);

    const Objects& objects_;
    PlanOptions options_;
    ExecutionSink& sink_;
    Resources resources_;
    Translator translator_;
    States states_;
    std::vector<Step> gathered_;
    std::uint64_t gathered_bytes_ = 0;
    FenceValues submitted_;
    /// By queue: all that it has waited for.
    std::array<FenceValues, 3> waited_;
    std::unordered_map<ObjectId, History> histories_;
    std::unordered_map<const Resource*, LastUses> last_uses_;
    /// The last uses of a heap's dead buffers, whose bytes a new one may take.
    std::unordered_map<HeapId, FenceValues> vacated_;
};

/// Gives the planner a record as a replay would, but for reading outputs.
void plan(Planner& planner, const Record& record);

} // namespace barrier::backends::d3d12
