// The writes to mapped memory that the host has waited for, and that no barrier has made visible to
// it. A program may give that barrier in a later submission, and read only after waiting for that.
#pragma once

#include "format/commands.h"
#include "sync/tracker/clock.h"

namespace barrier::sync {

class UnseenWrites {
public:
    /// `entry` is the caller's number for it.
    void add(ObjectId resource, std::size_t entry) { writes_[resource] = {entry}; }
    void forget(ObjectId resource) { writes_.erase(resource); }

    void command(const Command& command, std::span<const Use> uses, QueueIndex queue, Time now) {
        if (writes_.empty()) {
            return;
        }
        for (const Use& use : uses) {
            if (use.writes) {
                forget(resource_of(use));
            }
        }
        const Barrier* barrier = barrier_in(command);
        for (const Dependency& each :
             barrier != nullptr ? barrier->dependencies : std::span<const Dependency>()) {
            if (!serves_host_read(each)) {
                continue;
            }
            for (auto& [resource, write] : writes_) {
                if (write.served == 0 && (is_global(each) || resource_of(each) == resource)) {
                    write = {write.entry, queue, now};
                }
            }
        }
    }

    /// Calls `on_seen(entry)` for each whose barrier the host has now seen finish.
    template <class F> void host_wait(const Clock& host, F&& on_seen) {
        std::erase_if(writes_, [&](const auto& each) {
            const Write& write = each.second;
            const bool is_seen = write.served != 0 && host.has_finished(write.queue, write.served);
            if (is_seen) {
                on_seen(write.entry);
            }
            return is_seen;
        });
    }

private:
    struct Write {
        std::size_t entry = 0;
        QueueIndex queue = 0;
        Time served = 0; ///< when a barrier to the host came
    };

    std::unordered_map<ObjectId, Write> writes_;
};

} // namespace barrier::sync
