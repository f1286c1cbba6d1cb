#include "sync/rewrite/reorder.h"

#include <algorithm>

#include "format/commands.h"
#include "format/formats.h"
#include "sync/rewrite/levels.h"
#include "sync/tracker/missing_dependency.h"
#include "sync/uses/pipelines.h"

namespace barrier::sync {
namespace {

template <class... T> bool is_one_of(const Operation& op) {
    return (std::holds_alternative<T>(op) || ...);
}

/// A stretch of a submission in which everything may move.
class Schedule {
public:
    explicit Schedule(const Planned& planned)
        : plan_(planned.plan), objects_(planned.objects), pins_(planned.lookahead.pins),
          finder_(objects_) {}

    /// Takes the commands from `index` up to the first that must keep its place, and returns that.
    std::uint32_t build(std::uint32_t index) {
        while (index < plan_.steps.size() && add(index, plan_.gaps.after(index))) {
            index = plan_.gaps.after(index);
        }
        return index;
    }

    /// The barriers that the levels need at the most, those for other submissions' sake left out.
    [[nodiscard]] std::size_t barriers() const {
        return levels_.empty() ? 0 : levels_.size() - (levels_.front().transitions.empty() ? 1 : 0);
    }

    [[nodiscard]] std::vector<Command> commands() const {
        std::vector<Command> commands;
        std::vector<std::uint32_t> open;
        for (const Level& level : levels_) {
            commands.push_back({full_barrier()});
            if (!level.transitions.empty()) {
                commands.insert(commands.end(), level.transitions.begin(), level.transitions.end());
                commands.push_back({full_barrier()});
            }
            for (const Work& work : level.work) {
                relabel(open, work.labels, commands);
                for (std::uint32_t index = work.first; index < work.end; ++index) {
                    commands.push_back(*plan_.commands[index]);
                }
            }
        }
        relabel(open, labels_, commands);
        commands.push_back({full_barrier()});
        commands.insert(commands.end(), for_host_.begin(), for_host_.end());
        return commands;
    }

private:
    struct Work {
        std::uint32_t first;
        std::uint32_t end;
        std::vector<std::uint32_t> labels;
    };
    struct Level {
        std::vector<Command> transitions;
        std::vector<Work> work;
    };

    bool add(std::uint32_t first, std::uint32_t end) {
        const Operation& op = plan_.commands[first]->op;
        // A barrier anywhere between the two commands of a hazard would hide it.
        if (pins_.touches(plan_.steps[first].origin.id, plan_.steps[end - 1].origin.id)) {
            return false;
        }
        if (plan_.steps[first].replaced) {
            return add_barrier(*plan_.commands[first]);
        }
        if (is_one_of<BeginLabel>(op)) {
            labels_.push_back(first);
        } else if (is_one_of<EndLabel>(op) && !labels_.empty()) {
            labels_.pop_back();
        } else {
            return add_work(first, end);
        }
        return true;
    }

    Level& level_for(std::span<const Use> uses, bool is_transition) {
        const std::uint32_t level = finder_.add(uses, is_transition);
        levels_.resize(std::max<std::size_t>(levels_.size(), level + 1));
        return levels_[level];
    }

    /// Depth and stencil change their layout together.
    [[nodiscard]] Use written(ImageId image, ImageRange range) const {
        range.aspects = aspects_of(objects_.get(image).format);
        return {.image = image, .range = range, .writes = true};
    }

    /// False if it takes writes from the host, and so must keep its place.
    bool add_barrier(const Command& command) {
        const std::vector<Dependency>& entries = std::get<Barrier>(command.op).dependencies;
        if (std::ranges::any_of(entries, [](const Dependency& entry) {
                return takes_host_writes(entry) && !is_transition(entry);
            })) {
            return false;
        }
        for (Dependency dependency : entries) {
            if (is_transition(dependency)) {
                const Use use = written(dependency.image, dependency.range);
                dependency.src_stages = Stage::AllCommands;
                dependency.src_access = Access::MemoryWrite;
                level_for({&use, 1}, true)
                    .transitions.push_back({Barrier{{dependency}, Dialect::Derived}, command.site});
            } else if (serves_host_read(dependency)) {
                for_host_.push_back({Barrier{{{dependency.src_stages, dependency.src_access,
                                               Stage::Host, Access::HostRead}},
                                             Dialect::Derived},
                                     command.site});
            }
        }
        return true;
    }

    bool add_work(std::uint32_t first, std::uint32_t end) {
        std::vector<Use> uses;
        int label_depth = 0;
        for (std::uint32_t index = first; index < end; ++index) {
            const Operation& op = plan_.commands[index]->op;
            label_depth += is_one_of<BeginLabel>(op) ? 1 : is_one_of<EndLabel>(op) ? -1 : 0;
            if (label_depth < 0 || (end == first + 1 && is_one_of<Barrier>(op)) ||
                is_one_of<SetEvent, ResetEvent, WaitEvent>(op)) {
                return false;
            }
            // A query measures the work around it.
            if (is_one_of<ResetQueries, BeginQuery, EndQuery, WriteTimestamp, CopyQueryResults>(
                    op)) {
                finder_.hold_next_in_place();
            }
            const std::span<const Use> own = plan_.uses_of(index);
            uses.insert(uses.end(), own.begin(), own.end());
            add_layout_uses(op, uses);
        }
        // Barriers to the host go to the end, and must not pass a write that the host may poll.
        const auto is_for_host = [&](const Use& use) {
            return use.writes && use.buffer != BufferId::None &&
                   objects_.get(use.buffer).host_visible;
        };
        if (label_depth != 0 || (!for_host_.empty() && std::ranges::any_of(uses, is_for_host))) {
            return false;
        }
        level_for(uses, false).work.push_back({first, end, labels_});
        return true;
    }

    /// A pass's own transitions write, and an attachment that it never touches still needs its
    /// layout.
    void add_layout_uses(const Operation& op, std::vector<Use>& uses) const {
        if (const auto* barrier = std::get_if<Barrier>(&op)) {
            for (const Dependency& dependency : barrier->dependencies) {
                if (dependency.image != ImageId::None) {
                    uses.push_back(written(dependency.image, dependency.range));
                }
            }
        } else if (const auto* pass = std::get_if<BeginPass>(&op)) {
            for (const ImageViewId view : attached_views(*pass)) {
                uses.push_back(view_use(objects_, view, {}));
            }
        }
    }

    void relabel(std::vector<std::uint32_t>& open, const std::vector<std::uint32_t>& wanted,
                 std::vector<Command>& commands) const {
        const auto shared = std::mismatch(open.begin(), open.end(), wanted.begin(), wanted.end());
        commands.insert(commands.end(), open.end() - shared.first, {EndLabel{}});
        for (auto label = shared.second; label != wanted.end(); ++label) {
            commands.push_back(*plan_.commands[*label]);
        }
        open = wanted;
    }

    const Plan& plan_;
    const Objects& objects_;
    const Pins& pins_;
    Levels finder_;
    std::vector<Level> levels_;
    std::vector<std::uint32_t> labels_;
    std::vector<Command> for_host_;
};

} // namespace

void write_reordered(const Planned& planned, PlanWriter& writer) {
    const auto& [submission, id, plan, objects, lookahead] = planned;
    // Needs that reach into other submissions may each take one more barrier, at either end.
    const auto demand = lookahead.known.of_barriers.upper_bound(id);
    const bool serves_later =
        demand != lookahead.known.of_barriers.end() && demand->first <= id + plan.steps.size();
    const bool serves_host =
        std::any_of(plan.needs.begin(), plan.needs.end(),
                    [](const Need& need) { return need.dst_stages == Stage::Host; });
    const bool follows_earlier =
        std::any_of(plan.needs.begin(), plan.needs.end(),
                    [](const Need& need) { return need.first == 0 && !need.is_transition; });
    const auto calls_before = [&positions = plan.positions](std::uint32_t gap) -> std::size_t {
        return std::ranges::lower_bound(positions, gap, {}, &Position::gap) - positions.begin();
    };
    std::vector<Command> commands;
    std::uint32_t copied = 0;
    const auto copy_up_to = [&, &original = plan.commands](std::uint32_t end) {
        for (; copied < end; ++copied) {
            commands.push_back(*original[copied]);
        }
    };
    const auto size = static_cast<std::uint32_t>(plan.steps.size());
    for (std::uint32_t first = 0; first < size;) {
        Schedule schedule(planned);
        const std::uint32_t end = schedule.build(first);
        const std::size_t at_ends = (first != 0 || follows_earlier ? 1 : 0) +
                                    (end != size || serves_later || serves_host ? 1 : 0);
        if (schedule.barriers() + at_ends < calls_before(end + 1) - calls_before(first)) {
            copy_up_to(first);
            std::ranges::move(schedule.commands(), std::back_inserter(commands));
            copied = end;
        }
        first = end < size ? plan.gaps.after(end) : size;
    }
    if (commands.empty()) {
        writer.write_unchanged(submission);
        return;
    }
    copy_up_to(size);
    writer.write(submission, {CommandList{.commands = std::move(commands)}});
}

} // namespace barrier::sync
