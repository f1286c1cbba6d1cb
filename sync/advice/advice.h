// What a programmer is told to change. All text in here comes from the trace and is untrusted.
#pragma once

#include <optional>

#include "sync/hazards/findings.h"
#include "sync/plan/lookahead.h"

namespace barrier::sync {

enum class EditAction { Delete, Replace, InsertBefore, Move };

/// "delete" and so on.
std::string_view action_name(EditAction action);

/// What becomes of one entry of a call, whichever resource it names in a run.
struct EntryEdit {
    bool stays = true;
    /// Its stages and accesses, with their native values.
    Dependency masks;
    /// It also takes the layout before from `masks`.
    bool starts_elsewhere = false;
    bool operator==(const EntryEdit&) const = default;
};

/// It holds for every run of its site.
struct Edit {
    EditAction action{};
    std::string site; ///< as site_key() gives it
    Party where;
    std::uint64_t runs = 0;

    /// One for each entry of the call that is replaced or moved.
    std::vector<EntryEdit> entries;
    /// Their masks are added to those that a run has.
    bool widens = false;
    /// The site whose next run, or whose last one, takes the entries that move.
    std::string host;
    bool moves_down = false;
    Barrier inserted;
    /// It goes right before the command, and not before the pass that the command is in.
    bool stays_in_pass = false;

    std::string text;
    CodeLines code;       ///< the whole call, in the program's dialect
    CodeLines difference; ///< what that changes, where it replaces one
};

/// Edits that must go together. Any subset of the changes of one Advice is safe.
struct Change {
    std::string id; ///< made of its sites, so that it names no other change after an edit
    std::string title;
    std::vector<Edit> edits;
    std::uint64_t barrier_calls_saved = 0;
    bool mends = false; ///< it is the fix for a hazard
    std::optional<double> gpu_ms_saved;
};

enum class PatternKind { Tracker, Loop, Layout, Scratch, IdleLayout, Reorder };

/// "tracker" and so on.
std::string_view kind_name(PatternKind kind);

/// A gain that no edit of a fixed text can bring. It has counts and examples, and no proof.
struct Pattern {
    PatternKind kind{};
    Party where;
    std::string title;
    std::vector<std::string> details;
    std::uint64_t barrier_calls = 0;
    std::uint64_t barrier_calls_saved = 0;
    std::uint64_t scratch_bytes = 0;
};

/// A site that might have been tuned, and was not looked into.
struct LeftAlone {
    Party where;
    std::uint64_t runs = 0;
    Pin why{};
};

std::string_view reason_text(Pin why);

struct Advice {
    /// Fixes first, then by the calls that they save.
    std::vector<Change> changes;
    std::vector<Pattern> patterns;
    std::vector<LeftAlone> left_alone;
    std::uint64_t barrier_calls = 0;
    /// No trace shows one frame following another, so barriers at the ends were kept.
    bool saw_one_frame = false;
};

} // namespace barrier::sync
