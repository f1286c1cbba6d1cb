// Groups what the tracker finds by cause, and puts it into words.
#pragma once

#include <memory>

#include "sync/hazards/party_table.h"
#include "sync/hazards/unseen_writes.h"
#include "sync/tracker/tracker.h"

namespace barrier::sync {

class HazardLog {
public:
    HazardLog(const Objects& objects, const TraceInfo& info, const PartyTable& parties);

    void on_conflict(const Conflict& conflict, const Tracker& tracker);
    void on_fault(const Fault& fault);
    void before_command(const Command& command, const Origin& origin);
    /// Call after the tracker has taken the command.
    void on_command(const Command& command, std::span<const Use> uses, bool opaque,
                    const Origin& origin, QueueId queue, const Tracker& tracker);
    void end_submission();
    void on_record(const Record& record, const Origin& origin, const Tracker& tracker);
    void on_stuck(const Record& record, const Origin& origin);
    /// Returns the index of its entry, if it counts.
    std::optional<std::size_t> unanalyzed(const std::string& reason, ObjectId object,
                                          const Origin& origin, bool rests_on_data = false);

    /// The dialect of the last barrier that the program wrote.
    [[nodiscard]] Dialect dialect() const { return dialect_; }

    /// While it is off, findings are left out.
    void set_counting(bool counting) { counting_ = counting; }
    [[nodiscard]] std::size_t hazard_count() const { return hazards_.size(); }
    /// The last of those.
    Hazard& newest() { return hazards_.back(); }

    /// In the order found. `first_frames` has one for each that hazard_count() counts, or none.
    void move_into(Findings& findings, std::span<const std::uint64_t> first_frames = {});

private:
    struct Seen {
        Dependency dependency;
        Origin origin;
        std::shared_ptr<const Barrier> call;
        std::size_t entry = 0;
    };
    struct Tally {
        std::size_t index = 0;
        StepId last{}; ///< the command that was counted last
    };

    /// Counts an occurrence. Returns the hazard to fill in if it is the first of its cause.
    Hazard* count(HazardKind kind, ObjectId object, const Origin& earlier, const Origin& later,
                  bool is_warning);
    void on_barrier(const Barrier& barrier, const Origin& origin, QueueId queue);
    void follow_passes(const Command& command, const Origin& origin);
    void on_uncertain(const Conflict& conflict);
    void check_layout(const Use& use, const Origin& origin);
    void set_range(Hazard& hazard, const Resource& resource, Span span) const;

    [[nodiscard]] std::string explain(const Conflict& conflict, const Dependency& missing) const;
    /// Empty if a barrier can mend it.
    [[nodiscard]] std::string fix_in_words(const Conflict& conflict,
                                           const Dependency& missing) const;

    // remedies.cpp
    [[nodiscard]] const Seen* barrier_between(const Conflict& conflict) const;
    [[nodiscard]] std::int32_t subpass_of(StepId id) const;
    [[nodiscard]] Remedy remedy_for(const Conflict& conflict, Dependency missing) const;
    [[nodiscard]] std::optional<Remedy::Widening> widening_for(const Conflict& conflict,
                                                               const Dependency& missing) const;
    [[nodiscard]] Remedy remedy_for(const Fault& fault, Dependency missing) const;
    [[nodiscard]] Party anchor_for(const Origin& origin) const;
    void add_remedy(Hazard& hazard, Remedy remedy) const;

    const Objects& objects_;
    const PartyTable& parties_;
    Dialect dialect_;
    bool counting_ = true;
    Hazard* counted_ = nullptr; ///< by the last count(), unless that left it out
    bool in_pass_ = false;
    StepId pass_start_{};
    /// Where each subpass of the current render pass began; one entry for a pass that stands alone.
    std::vector<Origin> subpasses_;
    bool has_subpasses_ = false;
    const Command* current_ = nullptr;
    StepId last_in_pass_{}; ///< the last barrier call, if it stood inside a pass
    bool suspends_ = false;
    Origin suspended_; ///< the end of a pass that is yet to be resumed
    UnseenWrites unseen_;
    /// The last barrier call on each resource; under None, the last of all.
    std::unordered_map<ObjectId, Seen> last_barriers_;
    std::map<std::tuple<HazardKind, std::string, PartyId, PartyId, bool>, Tally> causes_;
    std::map<std::tuple<std::string, std::string, PartyId>, Tally> reasons_;
    std::vector<Hazard> hazards_;
    std::vector<Unanalyzed> unanalyzed_;
};

} // namespace barrier::sync
