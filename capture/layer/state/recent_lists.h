#pragma once

#include <list>
#include <unordered_map>

#include "format/trace_builder.h"

namespace barrier::layer {

/// The lists of command buffers that have been reset. A program often records the same commands
/// again, so the latest stay in the trace; the rest would only take up every reader's memory.
class RecentLists {
public:
    explicit RecentLists(TraceBuilder& builder) : builder_(builder) {}

    void release(CommandListId id, std::size_t commands) {
        reuse(id);
        positions_[id] = released_.insert(released_.end(), {id, commands});
        commands_ += commands;
    }

    void reuse(CommandListId id) {
        if (const auto found = positions_.extract(id)) {
            commands_ -= found.mapped()->commands;
            released_.erase(found.mapped());
        }
    }

    /// Call it between submissions.
    void retire_oldest() {
        while (commands_ > most_commands) {
            const CommandListId id = released_.front().id;
            reuse(id);
            if (builder_.is_shared(id)) {
                builder_.retire(id);
            }
        }
    }

private:
    static constexpr std::size_t most_commands = 1 << 15;

    struct Released {
        CommandListId id;
        std::size_t commands;
    };

    TraceBuilder& builder_;
    std::list<Released> released_; ///< oldest first
    std::unordered_map<CommandListId, std::list<Released>::iterator> positions_;
    std::size_t commands_ = 0;
};

} // namespace barrier::layer
