// What the optimizer tells a programmer to change.
#pragma once

#include <optional>

#include "sync/hazards/findings.h"

namespace barrier::sync {

enum class AdviceKind {
    Delete,
    Replace,
    InsertBefore,
    InsertAfter,
    Keep,   ///< as it is written
    Varies, ///< no one change holds for all the runs that the trace can tell apart
    Layout, ///< a further gain, from naming another layout in the commands
    Scratch ///< a further gain, from more memory
};

/// "delete" and so on.
std::string_view kind_name(AdviceKind kind);

/// Tells some runs of a call site from its others.
struct Occasion {
    std::string after;    ///< the label, or else the pipeline, of the work before the call
    std::string before;   ///< and of the work after it
    std::string resource; ///< the first that the call names, if that has a name
    ImageRange range{};
    Layout old_layout{};
    Layout new_layout{};
};

struct Advice {
    AdviceKind kind{};
    Party where;
    /// Nothing: it holds for every run of the site that no other advice singles out.
    std::optional<Occasion> when;
    std::string text;
    std::vector<std::string> code; ///< the one call to write there, in the trace's dialect
    std::uint64_t calls_saved = 0;
    std::uint64_t scratch_bytes = 0;
};

} // namespace barrier::sync
