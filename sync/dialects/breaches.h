// Breaches of a dialect's rules that only the Recorder can see, since the trace's vocabulary has no
// states of buffers, no skipped calls and no layouts of one kind of queue. It notes each in an
// engine's barrier that orders nothing, before the command that is at fault.
#pragma once

#include <optional>

#include "format/trace.h"

namespace barrier::sync {

/// Stored in traces, so append only.
enum class BreachKind : std::uint32_t {
    BufferState = 1,  ///< a buffer's state doesn't permit its use
    UnnamedRange,     ///< a barrier on another range may have changed the state
    CopyQueueEntry,   ///< a texture comes to a copy queue outside COMMON
    OtherQueueLayout, ///< its layout is that of another kind of queue
    LayoutBefore,     ///< a barrier's layout before is not the texture's
    ModelChange,      ///< legacy and enhanced barriers take turns outside COMMON
    SyncNoneAfterUse,
    NotActivated ///< the aliasing barriers since an alias was used are for other resources
};

struct Breach {
    BreachKind kind{};
    /// States or layouts, as the dialect of the note's barrier has them.
    std::uint32_t found = 0;
    std::uint32_t wanted = 0;
    bool of_barrier = false; ///< the next barrier is at fault, and not the next use
};

/// No dialect has this sync.
inline constexpr std::uint32_t breach_mark = 0x40000000;

/// The dependency that stands for it, yet to be given a resource.
inline Dependency as_note(const Breach& breach) {
    return {.native_src_sync = breach_mark,
            .native_dst_sync = raw(breach.kind),
            .native_src_access = breach.of_barrier ? 1U : 0U,
            .native_old_layout = breach.found,
            .native_new_layout = breach.wanted};
}

inline std::optional<Breach> noted_breach(const Dependency& note) {
    if (note.native_src_sync != breach_mark) {
        return std::nullopt;
    }
    return Breach{static_cast<BreachKind>(note.native_dst_sync), note.native_old_layout,
                  note.native_new_layout, note.native_src_access != 0};
}

struct BreachText {
    std::string cause; ///< empty for a kind that this version doesn't know
    std::string fix;
};

/// `name` is the resource, as code shall have it.
BreachText breach_text(const Breach& breach, Dialect dialect, const std::string& name);

} // namespace barrier::sync
