// The optimizer's second step: follows the trace with only its pinned barriers. Whatever conflict
// that leaves open, and the input had closed, is a need.
#pragma once

#include "sync/plan/pending_layouts.h"
#include "sync/plan/survey.h"

namespace barrier::sync {

enum class Goal {
    Keep,  ///< what the input gave each pair
    Mend,  ///< that, and what each hazard lacks
    Derive ///< the meaning of the commands run one by one, with no second pass
};

class Planner final : private TrackerListener {
public:
    Planner(const Objects& objects, Contract contract, const Survey& survey, Lookahead& lookahead,
            Goal goal);

    void host(const Record& record, const Origin& origin);
    /// Fills in the needs of a plan that has been surveyed.
    void submission(const Submission& submission, const Origin& origin, Plan& plan);

private:
    // planner.cpp
    bool on_conflict(const Conflict& conflict) override;
    void on_fault(const Fault& fault) override;
    void step(std::uint32_t index);
    void replace(const Barrier& barrier, std::uint32_t index);
    void keep_in_place(const Dependency& masks, ObjectId resource, std::uint32_t index);
    void mend_for_host(const Conflict& conflict);
    [[nodiscard]] std::uint32_t gap_before(const Conflict& conflict, Dependency& masks) const;
    void note_promises();
    [[nodiscard]] bool is_promised(const PastAccess& earlier, const Dependency& masks);
    void take_demands();
    bool add_need(const Conflict& conflict, Dependency masks, const Ordering& input);
    [[nodiscard]] std::uint32_t gap_after(const Origin& origin) const;

    // planner_layouts.cpp
    bool follow_transition(const Conflict& conflict);
    bool extend_transition(const Conflict& conflict);
    void prepare_layouts(std::uint32_t index);
    void prepare_attachments(std::uint32_t index);
    void prepare(ImageId image, const ImageRange& range, Layout layout, std::uint32_t index,
                 const Use* use);
    void flush_aliases(ObjectId resource, std::uint32_t index);
    void flush(ImageId image, const ImageRange& range, std::uint32_t index, bool as_written,
               bool overwritten);
    void finish_layouts(const Submission& submission);

    const Objects& objects_;
    Contract contract_;
    const Survey& survey_;
    Lookahead& lookahead_;
    Goal goal_;
    Tracker tracker_;
    PendingLayouts layouts_;
    Plan* plan_ = nullptr;
    StepId submission_id_{};
    std::uint32_t last_work_ = no_command;
    std::uint32_t next_work_ = 0;
    const PendingLayout* planning_ = nullptr; ///< while its transition is in the tracker
    /// The number of this submission's first transition, and the need that each of them is.
    std::uint32_t first_transition_ = 0;
    std::vector<std::uint32_t> transitions_;
    /// By queue, each barrier call that was replaced.
    std::map<QueueIndex, std::vector<StepId>> replaced_;
    /// By queue, what earlier plans do for all accesses up to some step, wherever it is placed.
    std::map<QueueIndex, std::vector<Demand>> promises_;
    std::map<ImageId, StepId> last_presentable_use_;
};

} // namespace barrier::sync
