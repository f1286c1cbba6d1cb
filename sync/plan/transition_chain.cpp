#include "sync/plan/transition_chain.h"

#include "format/commands.h"
#include "sync/rules/subresources.h"

namespace barrier::sync {
namespace {

struct LastBarrier {
    Dependency* planned = nullptr; ///< null if it is pinned
    Stage held_back{};
    std::uint32_t globals_before = 0;
    bool exists = false;
    bool operator==(const LastBarrier&) const = default;
};

class Chains {
public:
    explicit Chains(const Objects& objects) : objects_(objects) {}

    /// `planned` is the same dependency, if it may be changed.
    void take(const Dependency& dependency, Dependency* planned) {
        if (dependency.image == ImageId::None) {
            globals_ += dependency.buffer == BufferId::None ? 1 : 0;
            return;
        }
        const Subresources subresources(objects_.get(dependency.image));
        subresources.for_each_span(dependency.range, [&](Span span) {
            last_[dependency.image].update(span, [&](Span /*span*/, LastBarrier& last) {
                if (last.exists && planned != nullptr) {
                    follow(last, *planned);
                }
                last = {planned, dependency.dst_stages, globals_, true};
            });
        });
    }

private:
    void follow(const LastBarrier& last, Dependency& next) const {
        // A global barrier in between has taken over the wait.
        if (last.globals_before == globals_ || !any(next.src_stages)) {
            const StageSet missing =
                named_stages(last.held_back) & ~named_stages(next.src_stages) & device_stages;
            next.src_stages |= to_mask(missing);
        }
        // No stage would promise that there is no other barrier on that side.
        if (last.planned != nullptr && !any(last.planned->dst_stages)) {
            next.src_stages = any(next.src_stages) ? next.src_stages : Stage::AllCommands;
            last.planned->dst_stages = next.src_stages;
        }
    }

    const Objects& objects_;
    std::unordered_map<ImageId, IntervalMap<LastBarrier>> last_;
    std::uint32_t globals_ = 0;
};

} // namespace

void chain_transitions(Plan& plan, const Objects& objects) {
    Chains chains(objects);
    for_each_in_result(
        plan,
        [&](Position& position) {
            if (position.barrier.origin == BarrierOrigin::Call) {
                for (Dependency& dependency : position.barrier.dependencies) {
                    chains.take(dependency, &dependency);
                }
            }
        },
        [&](std::uint32_t index) {
            if (const Barrier* pinned = barrier_call(*plan.commands[index])) {
                for (const Dependency& dependency : pinned->dependencies) {
                    chains.take(dependency, nullptr);
                }
            }
        });
}

} // namespace barrier::sync
