// What the queues have been given. The trace follows the states of resources, so work enters it in
// an order in which it can run: after the signals that it waits for.
#pragma once

#include <deque>
#include <map>

#include "capture/recorder/descriptions.h"

namespace barrier::recording {

class Device;
class Encoder;

/// Needs the device's lock. Its functions throw BadInput.
class Schedule {
public:
    explicit Schedule(Device& device) : device_(device) {}

    Fence submit(QueueId queue, std::vector<std::shared_ptr<const Encoder>> buffers,
                 std::vector<Fence> waits, const Site& site);
    void present(QueueId queue, ImageId image, const Site& site);

    void add_timeline(SemaphoreId timeline, std::uint64_t value) {
        timelines_[timeline] = {{value, {}}};
    }
    void wait(QueueId queue, SemaphoreId timeline, std::uint64_t value, const Site& site);
    /// With no queue, by the host.
    void signal(QueueId queue, SemaphoreId timeline, std::uint64_t value, const Site& site);

    /// What gives a timeline that value. Nothing if no signal so far does.
    [[nodiscard]] std::optional<Fence> signal_of(SemaphoreId timeline, std::uint64_t value) const;

    /// Writes a host wait for those that are not empty.
    void wait_on_host(const std::vector<Fence>& fences, const Site& site);
    /// Whether the host has waited for it, or for work that did.
    [[nodiscard]] bool has_finished(Fence fence) const;
    [[nodiscard]] bool holds_work_back() const;

    /// At the end of the trace: drops what still waits, and says so there.
    void give_up();

private:
    struct Batch {
        std::uint64_t serial = 0;
        std::vector<std::shared_ptr<const Encoder>> buffers;
        std::vector<Fence> waits;
        ImageId shown{};
    };
    struct TimelineOp {
        SemaphoreId timeline;
        std::uint64_t value;
        bool is_signal;
        /// For a submission that only waits, in case the signal needs one.
        std::uint64_t serial = 0;
    };
    struct Given {
        std::variant<Batch, TimelineOp> what;
        Site site;
    };
    struct Lane {
        std::deque<Given> given;
        /// For the next submission.
        std::vector<Fence> waits;
        /// What its submissions waited for, by their serials, until they are seen to finish.
        std::multimap<std::uint64_t, Fence> waited;
        std::uint64_t finished = 0;
    };

    std::uint64_t next_serial(QueueId queue);
    void require_timeline(SemaphoreId timeline) const;
    void give(QueueId queue, Given given);
    void advance();
    [[nodiscard]] bool is_ready(const Given& given) const;
    void run(QueueId queue, Batch batch, const Site& site);
    void run(QueueId queue, const TimelineOp& op, const Site& site);
    void set_value(SemaphoreId timeline, std::uint64_t value, Fence by);
    void mark_finished(Fence fence);

    Device& device_;
    std::map<QueueId, Lane> lanes_;
    /// The values that each has been given, since it last went down.
    std::map<SemaphoreId, std::map<std::uint64_t, Fence>> timelines_;
};

} // namespace barrier::recording
