// Gives a command's marks their meaning, by what the command has bound.
#pragma once

#include "sync/observe/observations.h"
#include "sync/observe/suspects.h"
#include "sync/observe/touches.h"

namespace barrier::sync {

/// An access that reaches no descriptor, or leaves its buffer.
struct StrayAccess {
    HazardKind kind{};
    Use use;
    ShaderPlace place;
    std::string cause;
    std::string_view fix;
    bool is_warning = false;
};

struct ShaderTouches {
    /// Of suspect memory only.
    std::vector<Touch> touches;
    /// Those that stand for all of a view, each with its whole use and no spans.
    std::vector<Touch> views;
    std::vector<StrayAccess> strays;
};

/// `is_robust`: the program had robustBufferAccess.
ShaderTouches touches_of(const Objects& objects, const Suspects& suspects, bool is_robust,
                         const Bindings& bindings, const ShaderMarks& marks);

} // namespace barrier::sync
