// What a check counts by frame, and which frames it reports on.
#pragma once

#include <map>

#include "format/frames.h"
#include "format/io/trace_reader.h"
#include "sync/hazards/hazard_log.h"

namespace barrier::sync {

/// Both included, and numbered as the program did.
struct CheckedFrames {
    FrameRule rule{};
    std::uint64_t first = 0;
    std::uint64_t last = 0;
};

/// The whole trace is always followed. A deadlock is reported wherever it is, since it keeps work
/// from being checked.
struct FrameChoice {
    /// Those to report on. Nothing: all.
    std::optional<CheckedFrames> reported;
    /// Those of them whose barrier calls and waste count.
    std::optional<CheckedFrames> budgeted;
};

struct FrameLoad {
    std::uint64_t frame = 1;
    std::uint64_t barrier_calls = 0;
    /// Who made them, and how many each.
    std::vector<std::pair<Party, std::uint64_t>> callers;
};

struct CheckResult {
    Findings findings;
    FrameLoad busiest; ///< the first of the frames with the most barrier calls
    std::uint64_t frames = 0;
    bool is_cut_off = false;
    bool is_stuck = false; ///< some work never ran, as it waits for what nothing signals
};

class FrameTally {
public:
    FrameTally(const FrameChoice& choice, const TraceInfo& info, HazardLog& log,
               const PartyTable& parties)
        : choice_(choice), log_(log), parties_(parties), counters_(info.first_frame),
          earlier_frames_(counters_.under(FrameRule::Presents).frame() - 1) {}

    /// Call it before the checker takes the record.
    void begin(const Record& record);
    [[nodiscard]] bool is_budgeted() const { return is_budgeted_; }
    void count_call(const Origin& origin);

    /// Call it before the checker's own finish(), and result() after that.
    void end();
    /// Throws BadInput if a frame that was asked for is missing.
    CheckResult result(const TraceReader& trace);

private:
    struct Load {
        std::uint64_t frame = 1;
        std::uint64_t calls = 0;
        std::map<PartyId, std::pair<Origin, std::uint64_t>> callers;
    };
    struct UnderRule {
        Load current;
        Load busiest;
        std::vector<std::uint64_t> first_frames; ///< of each hazard
    };

    [[nodiscard]] bool holds(const std::optional<CheckedFrames>& frames) const;
    void note_hazards();

    FrameChoice choice_;
    HazardLog& log_;
    const PartyTable& parties_;
    /// Only the trace's end shows which rule holds.
    FrameCounters counters_;
    std::uint64_t earlier_frames_; ///< of the program, before the trace starts
    std::array<UnderRule, 2> rules_;
    std::array<std::uint64_t, 2> last_with_work_{};
    bool is_budgeted_ = true;
};

} // namespace barrier::sync
