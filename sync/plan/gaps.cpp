#include "sync/plan/gaps.h"

#include <algorithm>

#include "format/commands.h"

namespace barrier::sync {
namespace {

bool enters_a_subpass(const Barrier& barrier) {
    return std::any_of(barrier.dependencies.begin(), barrier.dependencies.end(),
                       [](const Dependency& dependency) { return dependency.dst_subpass >= 0; });
}

} // namespace

Gaps::Gaps(std::span<const Command* const> commands)
    : before_(commands.size() + 1), after_(commands.size() + 1) {
    const auto count = static_cast<std::uint32_t>(commands.size());
    std::vector<bool> closed(count + 1);
    bool inside = false;
    bool continued = false;
    std::uint32_t last_end = 0;
    for (std::uint32_t index = 0; index < count; ++index) {
        const Operation& op = commands[index]->op;
        if (const auto* begin = std::get_if<BeginPass>(&op)) {
            if (begin->subpass > 0 || continued) {
                std::fill(closed.begin() + last_end + 1, closed.begin() + index + 1, true);
            }
            inside = true;
            continued = leaves_attachments(*begin);
        } else if (std::holds_alternative<EndPass>(op)) {
            inside = false;
            last_end = index;
        } else if (const auto* barrier = std::get_if<Barrier>(&op);
                   barrier != nullptr && barrier->origin == BarrierOrigin::RenderPass) {
            const bool after_pass =
                index > 0 && std::holds_alternative<EndPass>(commands[index - 1]->op);
            const bool opens = index + 1 < count &&
                               std::holds_alternative<BeginPass>(commands[index + 1]->op) &&
                               (!after_pass || enters_a_subpass(*barrier));
            if (opens || after_pass) {
                closed[opens ? index + 1 : index] = true;
            }
        }
        closed[index + 1] = closed[index + 1] || inside;
    }
    closed[0] = closed[count] = false;
    for (std::uint32_t gap = 1; gap <= count; ++gap) {
        before_[gap] = closed[gap] ? before_[gap - 1] : gap;
    }
    after_[count] = count;
    for (std::uint32_t command = count; command-- > 0;) {
        after_[command] = closed[command + 1] ? after_[command + 1] : command + 1;
    }
}

} // namespace barrier::sync
