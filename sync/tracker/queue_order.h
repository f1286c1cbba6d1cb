// The order between queues and the host: semaphores, host waits and presents.
#pragma once

#include <deque>
#include <optional>

#include "sync/tracker/clock.h"

namespace barrier::sync {

/// What a wait on a semaphore gets.
struct Signal {
    Clock clock;
    ImageId acquired{}; ///< the signal came from this image's acquire
    Doubt doubt{};
};

/// Why a binary semaphore can't be signalled yet.
struct Reuse {
    Origin earlier;
    std::string_view cause;
    std::string_view fix;
};

class QueueOrder {
public:
    explicit QueueOrder(const Objects& objects) : objects_(objects) {}

    /// All that the host has seen finish.
    [[nodiscard]] const Clock& host() const { return host_; }
    /// Changes whenever host() may have.
    [[nodiscard]] std::uint64_t host_version() const { return host_version_; }

    void host_learns(const Clock& clock);
    void submitted(const Submission& submission, Clock finished);
    void host_wait(const HostWait& wait);

    /// `queue` is that of the signal, or the presentation engine for an acquire.
    std::optional<Reuse> signal(const SemaphoreOp& op, Signal signal, QueueIndex queue,
                                Origin origin);
    Signal wait(const SemaphoreOp& op, QueueIndex queue, Time time, Origin origin);

    /// Returns what the present follows. With `joins_last`, it shares the waits of the one before.
    Clock present(const Present& present, bool joins_last, Origin origin);
    /// Returns what the acquire's signal follows: the image's last present, by luck, as another run
    /// may get another image.
    Clock acquire(ImageId image);

    void forget(ObjectId id);

private:
    /// Clocks by rising serial or timeline value. It forgets those that the host has seen, which
    /// hold for all that is submitted from then on, so its size follows the work in flight.
    class History {
    public:
        void add(std::uint64_t value, Clock clock, const Clock& host);
        [[nodiscard]] const Clock* first_from(std::uint64_t value) const;
        [[nodiscard]] const Clock* last_up_to(std::uint64_t value) const;

    private:
        std::deque<std::pair<std::uint64_t, Clock>> entries_;
        std::uint64_t forgotten_ = 0;
    };

    /// The last wait on a binary semaphore, until it is known to be over.
    struct PendingWait {
        Origin origin;
        QueueIndex queue = 0;
        Time time = 0;
        StageSet stages = 0;
        QueueId present_queue{};
        ImageId presented{};
    };

    const Objects& objects_;
    Clock host_;
    Clock last_present_;
    std::uint64_t host_version_ = 0;
    std::unordered_map<QueueId, History> submissions_;
    std::unordered_map<SemaphoreId, History> timelines_;
    std::unordered_map<SemaphoreId, Doubt> timeline_doubts_; ///< of each one's last signal
    std::unordered_map<SemaphoreId, std::pair<Signal, Origin>> signalled_;
    std::unordered_map<SemaphoreId, PendingWait> waits_;
    std::unordered_map<SemaphoreId, PendingWait> present_waits_;
    std::unordered_map<ImageId, Clock> presents_;
    std::unordered_map<ImageId, Clock> acquires_;
};

} // namespace barrier::sync
