#pragma once

#include <deque>
#include <map>
#include <optional>

#include "format/objects.h"

namespace barrier {

/// Puts timeline records into an order in which every wait comes after its signal.
class ExecutionOrder {
public:
    explicit ExecutionOrder(const Objects& objects) : objects_(objects) {}

    /// True if the record can run now, which this then assumes. Otherwise it is moved from and
    /// held.
    bool admit(Record& record);

    /// A held record that can run by now.
    std::optional<Record> release();

    /// The host writes that were admitted while the record that was released last was held.
    [[nodiscard]] const std::vector<HostWrite>& overtaking_writes() const { return overtaking_; }

    /// Whether a held record names this object.
    [[nodiscard]] bool holds(ObjectId id) const { return held_names_.contains(id); }

    [[nodiscard]] std::vector<Record> held() const;
    [[nodiscard]] std::uint64_t held_bytes() const { return held_bytes_; }

    void forget(ObjectId id);

private:
    [[nodiscard]] bool is_signalled(SemaphoreId semaphore, std::uint64_t value) const;
    [[nodiscard]] bool can_run(const Record& record) const;
    void run(const Record& record);
    void signal(SemaphoreId semaphore, std::uint64_t value);
    void consume(SemaphoreId semaphore);

    const Objects& objects_;
    struct Held {
        Record record;
        std::uint64_t writes_before = 0;
    };

    /// The records that wait, by queue; the host's are under None.
    std::map<QueueId, std::deque<Held>> lines_;
    /// The last of all the host writes that came while something was held.
    std::deque<HostWrite> writes_;
    std::uint64_t write_count_ = 0;
    std::vector<HostWrite> overtaking_;
    std::unordered_map<ObjectId, std::size_t> held_names_;
    std::uint64_t held_bytes_ = 0;
    std::unordered_map<SemaphoreId, std::uint64_t> values_;
};

} // namespace barrier
