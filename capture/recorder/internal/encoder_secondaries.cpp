// One command buffer within another.
#include "capture/recorder/internal/encoder.h"
#include "format/commands.h"

namespace barrier::recording {

void Encoder::inherit_pass() {
    if (!recording_.steps.empty() || pass_ || targets_) {
        misuse("only a new command buffer can inherit a pass");
    }
    require_graphics_queue("a pass");
    inherits_pass_ = true;
}

void Encoder::execute(const std::shared_ptr<const Encoder>& secondary, const Site& site) {
    if (!secondary || secondary->device_ != device_ || secondary.get() == this) {
        misuse("the secondary buffer is not another one of this Recorder");
    }
    const Recording& added = secondary->recording_;
    secondary->require_submittable();
    if (added.resumes || added.suspends || added.queue_kind != recording_.queue_kind) {
        misuse("the secondary buffer is for another kind of queue, or shares a pass with others");
    }
    if (!secondary->inherits_pass_) {
        leave_pass("a secondary buffer that inherits no pass");
    }
    recording_.executed.push_back(secondary);
    recording_.resources.insert(added.resources.begin(), added.resources.end());
    recording_.pipelines.insert(added.pipelines.begin(), added.pipelines.end());
    recording_.sets.insert(added.sets.begin(), added.sets.end());
    recording_.structures.insert(added.structures.begin(), added.structures.end());
    const std::size_t first_group = recording_.groups.size();
    const std::size_t first_constant = recording_.constants.size();
    recording_.groups.insert(recording_.groups.end(), added.groups.begin(), added.groups.end());
    recording_.constants.insert(recording_.constants.end(), added.constants.begin(),
                                added.constants.end());
    for (Step step : added.steps) {
        if (auto* work = std::get_if<Work>(&step.what)) {
            work->first_group += first_group;
            work->first_constant += first_constant;
            if (work->dynamic != nullptr && secondary->inherits_pass_) {
                DynamicState joined = work->dynamic->value;
                joined.viewports = joined.viewports.empty() ? dynamic_.viewports : joined.viewports;
                joined.scissors = joined.scissors.empty() ? dynamic_.scissors : joined.scissors;
                if (recording_.dynamic_states.empty() ||
                    recording_.dynamic_states.back().value != joined) {
                    recording_.dynamic_states.push_back({joined});
                }
                work->dynamic = &recording_.dynamic_states.back();
                dynamic_changed_ = true;
                if (!inherits_pass_) {
                    enter_pass(*work->pipeline, joined, site);
                }
            }
        } else if (const auto* const* call = std::get_if<const Call*>(&step.what);
                   call != nullptr && traits((*call)->op).kind != CommandKind::Label) {
            end_implied_pass();
        }
        recording_.steps.push_back(step);
    }
    if (secondary->is_in_implied_pass()) {
        append({EndPass{}}, site);
    }
}

} // namespace barrier::recording
