// Ties each wait of a queue or of the host to what signals it.
#pragma once

#include <map>
#include <optional>

#include "format/objects.h"

namespace barrier::report {

struct TimelineSignal {
    /// -1 if it is not on the timeline.
    std::int64_t event = -1;
    /// That of the end of its work.
    std::uint32_t position = 0;
};

struct TimelineWait {
    std::int64_t event = 0;
    std::string what;
    TimelineSignal signal;
    /// False if nothing that runs signals it.
    bool is_met = true;
};

/// '"uploaded"', or with its value '"uploaded" = 3'.
std::string semaphore_text(const Objects& objects, const SemaphoreOp& op);

/// Takes records in the order that they execute. Those that are not shown have the event -1.
class WaitLinker {
public:
    explicit WaitLinker(const Objects& objects) : objects_(objects) {}

    void wait(const Record& record, std::int64_t event);
    void signal(const Record& record, TimelineSignal signal);
    void take(const Command& command, TimelineSignal at);

    /// By their events.
    std::vector<TimelineWait> take_links() { return std::move(links_); }

private:
    /// By serial or by value. Whatever has no number keeps only its last signal, as 0.
    using Signals = std::map<std::uint64_t, TimelineSignal>;

    void signal_semaphore(const SemaphoreOp& op, TimelineSignal signal);
    void wait_for_semaphore(const SemaphoreOp& op, std::int64_t event, const std::string& suffix);
    void wait_on_host(const HostWait& wait, std::int64_t event);
    void wait_for_events(const std::vector<EventId>& events, std::int64_t event);
    [[nodiscard]] std::optional<TimelineSignal> first_from(ObjectId id, std::uint64_t value) const;
    void link(std::int64_t event, std::string what, std::optional<TimelineSignal> signal);

    const Objects& objects_;
    std::map<ObjectId, Signals> signals_;
    std::vector<TimelineWait> links_;
};

} // namespace barrier::report
