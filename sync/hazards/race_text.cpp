// The hazard log's part that says why two accesses race, and what would mend it.
#include <fmt/core.h>

#include "format/commands.h"
#include "sync/dialects/barrier_code.h"
#include "sync/hazards/hazard_log.h"

namespace barrier::sync {

std::string HazardLog::explain(const Conflict& conflict, const Dependency& missing) const {
    const PastAccess& earlier = conflict.earlier;
    if (conflict.later.stage == Stage::Host) {
        return conflict.ordering.ordered ? "the host's wait does not make that write available"
                                         : "the host has not waited for that work";
    }
    if (!conflict.on_queue) {
        return "the present's semaphores don't cover it";
    }
    if (!any(missing.src_stages)) {
        return earlier.queue == presentation_engine
                   ? "nothing waits for the image's acquire"
                   : "they are on different queues, and no wait orders them";
    }
    const std::string prefix =
        earlier.aliased ? "they share memory through two resources, and " : "";
    if (conflict.transition != nullptr) {
        return fmt::format("{}the {}'s source is {}, {}", prefix,
                           is_transition(*conflict.transition) ? "transition" : "release",
                           to_string(conflict.transition->src_stages),
                           to_string(conflict.transition->src_access));
    }
    if (earlier.is_transition() && earlier.marks.front().after == 0 && !conflict.ordering.ordered) {
        return prefix +
               "the transition has no destination, so only a barrier from all commands follows it";
    }
    if (in_pass_ && last_in_pass_ > earlier.origin.id && earlier.origin.id < pass_start_) {
        return prefix + "a barrier inside a pass covers only the work of that subpass";
    }
    const Seen* last = barrier_between(conflict);
    if (last == nullptr) {
        return prefix + "no barrier call stands between them";
    }
    const Dependency& written = last->dependency;
    const std::string barrier = prefix + "the last barrier";
    if (resource_of(written) != ObjectId::None && resource_of(written) != conflict.resource.id) {
        return fmt::format("{} is on \"{}\" only", barrier, objects_.name(resource_of(written)));
    }
    bool covers = resource_of(written) == ObjectId::None;
    conflict.resource.for_each_span(written,
                                    [&](Span span) { covers |= span.overlaps(conflict.span); });
    if (!covers) {
        return fmt::format("{} covers {} only", barrier,
                           conflict.resource.is_image
                               ? part_text(objects_.get(written.image), written.range)
                               : part_text(objects_.get(written.buffer), written.bytes));
    }
    return fmt::format(
        "{} goes from {}, {} to {}, {}{}", barrier, to_string(written.src_stages),
        to_string(written.src_access), to_string(written.dst_stages), to_string(written.dst_access),
        conflict.ordering.ordered ? ", which orders them but does not make the write visible" : "");
}

std::string HazardLog::fix_in_words(const Conflict& conflict, const Dependency& missing) const {
    if (conflict.later.stage == Stage::Host) {
        return "wait for that submission first, or keep one copy for each frame in flight";
    }
    if (!conflict.on_queue) {
        return "signal a semaphore at all commands after it, and let the present wait for that";
    }
    if (conflict.ordering.doubt == Doubt::Signal) {
        return "signal it at all commands";
    }
    if (!any(missing.src_stages)) {
        return conflict.earlier.queue == presentation_engine
                   ? "wait for the acquire's semaphore or fence before using the image"
                   : "signal a semaphore after the first, and wait for it before the second";
    }
    if (conflict.ordering.doubt == Doubt::Region) {
        return "leave BY_REGION out, unless each fragment touches only its own pixel";
    }
    return {};
}

} // namespace barrier::sync
