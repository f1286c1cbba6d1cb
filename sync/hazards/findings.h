// What the checker reports. All text in here comes from the trace and is untrusted.
#pragma once

#include <array>
#include <optional>

#include "sync/dialects/traits.h"
#include "sync/tracker/hazard_kind.h"

namespace barrier::sync {

/// "read-after-write" and so on.
std::string_view kind_name(HazardKind kind);

/// A place on the timeline: a command, or an act of the host.
struct Place {
    std::uint64_t serial = 0;  ///< of the submission; 0 for the host
    std::uint32_t command = 0; ///< counts from 0 through all lists of the submission
    bool operator==(const Place&) const = default;
};

enum class PartyKind : std::uint8_t { Work, BarrierCall, RenderPassBarrier, EngineBarrier };

/// Where in a shader an observed access was.
struct ShaderPlace {
    /// The set, binding and element. Nothing: it went through a device address.
    std::optional<std::array<std::uint32_t, 3>> descriptor;
    std::string file; ///< empty without debug information
    std::uint32_t line = 0;
};

/// One side of a finding, as it was the first time.
struct Party {
    std::string what;  ///< "dispatch", "layout transition", "host write"
    std::string label; ///< the innermost debug label
    std::string pipeline;
    std::vector<StackFrame> stack;
    Place place;
    Stage stage{};
    Access access{};
    PartyKind kind{};
    std::string queue; ///< empty in a trace that has used only one so far
    /// How many of the innermost frames only pass the command on. The next one is its site.
    std::size_t wrappers = 0;
    std::optional<ShaderPlace> shader;

    [[nodiscard]] const StackFrame* site() const {
        return stack.empty() ? nullptr : &stack[wrappers];
    }
};

/// What an edit of the source needs to know, to mend all occurrences of a hazard.
struct Remedy {
    /// A call to add before `anchor`, or a dependency for the render pass that begins there.
    NamedCall added;
    Party anchor;
    /// Different occurrences want different calls, or the trace can't show what one would do.
    bool can_be_proved = true;
    /// A call that stands between the two in all occurrences, and the entry that falls short.
    struct Widening {
        Party party;
        NamedCall written;
        std::size_t entry = 0;
        Dependency masks;
    };
    std::optional<Widening> widening;
};

/// All occurrences of one cause.
struct Hazard {
    HazardKind kind{};
    std::string resource;
    /// The first few other resources of the same cause.
    std::vector<std::string> also_on;
    std::string part; ///< "mip 2", "bytes 0-255"; empty for the whole resource
    std::uint64_t count = 0;
    std::uint64_t first_frame = 0;
    Party earlier;
    Party later;
    std::string cause;
    bool rests_on_binding = false; ///< a shader may touch less than what is bound to it
    /// The dependency to add before `later`, where one would mend it.
    Dependency missing;
    std::string fix;
    CodeLines code;       ///< in the trace's dialect
    CodeLines difference; ///< what that changes, where it replaces a call
    bool is_proved = false;
    std::optional<Remedy> remedy;
    bool is_warning = false; ///< legal but suspect, or right only by luck
    /// `resource` and then the others, since names need not differ. At most 256.
    std::vector<ObjectId> objects;
};

/// Something that the checker could not judge.
struct Unanalyzed {
    std::string reason;
    std::string resource;
    std::uint64_t count = 0;
    Party where;
    bool rests_on_data = false; ///< what the command really touches would settle it
};

enum class WasteKind {
    Needless,
    Mergeable,
    WideMasks,
    ReadToRead,
    RoundTrip,
    SubresourceLoop,
    MissedDiscard,
    IdleLayout
};

std::string_view kind_name(WasteKind kind);

struct Waste {
    WasteKind kind{};
    std::string resource;
    std::uint64_t count = 0;
    Party where;
    std::string fix;
    CodeLines code;
};

struct Findings {
    std::vector<Hazard> hazards;
    std::vector<Waste> waste;
    std::vector<Unanalyzed> unanalyzed;
    std::vector<Hazard> warnings;
    bool is_observed = false;

    [[nodiscard]] bool may_gain_by_observing() const;
};

} // namespace barrier::sync
