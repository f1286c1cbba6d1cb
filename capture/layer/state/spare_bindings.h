#pragma once

#include "format/commands.h"

namespace barrier::layer {

/// The bindings of commands that are gone. Using their vectors again saves a draw's allocations.
class SpareBindings {
public:
    Bindings take() {
        if (spare_.empty()) {
            return {};
        }
        Bindings bindings = std::move(spare_.back());
        spare_.pop_back();
        bindings.groups.clear();
        bindings.dynamic_offsets.clear();
        bindings.constants.clear();
        return bindings;
    }

    void salvage(std::vector<Command>& commands) {
        for (auto each = commands.begin(); each != commands.end() && spare_.size() < most; ++each) {
            if (auto* draw = std::get_if<Draw>(&each->op)) {
                spare_.push_back(std::move(draw->bindings));
            } else if (auto* dispatch = std::get_if<Dispatch>(&each->op)) {
                spare_.push_back(std::move(dispatch->bindings));
            }
        }
    }

private:
    static constexpr std::size_t most = 1 << 15;

    std::vector<Bindings> spare_;
};

} // namespace barrier::layer
