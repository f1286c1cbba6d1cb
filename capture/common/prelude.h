#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "sync/cut/plan.h"

namespace barrier::layer {

/// Follows a program until its trace starts. It keeps only what depends on the live objects.
class Prelude {
public:
    /// A Retire must name the objects that die, and come while they can still be looked up.
    void take(const Record& record, const Objects& objects);
    /// Takes a command of a submission that comes without its lists.
    void skim(const Command& command, std::uint32_t family, const Objects& objects);

    /// The images whose memory another image has been given a layout in since. Reading one would
    /// take a change of layout, which may write over the other.
    [[nodiscard]] std::set<ImageId> overlaid_images(const Objects& objects) const;

    /// Call it once, last.
    sync::CutPlan into_plan(const Objects& objects, std::uint64_t first_frame);

private:
    void note(const Command& command);

    sync::CutPlan plan_;
    std::set<std::string> unsupported_;
    std::unordered_map<ImageId, std::uint64_t> last_transitions_;
    std::uint64_t transitions_ = 0;
};

} // namespace barrier::layer
