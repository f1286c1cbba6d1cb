// What all runs of each barrier call have needed, over any number of traces.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "sync/hazards/findings.h"
#include "sync/plan/lookahead.h"

namespace barrier::sync {

/// One entry of a call, over all its runs.
struct Slot {
    NamedDependency written;
    Dependency needed;          ///< masks only
    bool orders_others = false; ///< it covers some pair by its masks, and not by its transition
    bool is_used = false;       ///< something needs the layout that it gives
    /// That side stays as written, as it is a link of a chain.
    bool keeps_source = false;
    bool keeps_destination = false;
    /// In some run the trace shows an access to its resource on that side.
    bool saw_before = false;
    bool saw_after = false;
    bool is_near_a_write = false;
    std::uint64_t transitions = 0;
    std::uint64_t overwritten = 0; ///< transitions whose contents nothing reads

    void add(const Slot& other);
};

/// A count, and where the first of them is.
struct Examples {
    std::uint64_t count = 0;
    Party first;

    void add(const Examples& other) {
        first = count == 0 ? other.first : first;
        count += other.count;
    }
};

/// The barrier calls that come from one call stack, or later from one site.
struct Call {
    Party party;
    Dialect dialect{};
    std::vector<Slot> slots;
    /// Its runs differ in more than resources, ranges and layouts, so no text is theirs.
    bool varies = false;
    Pin pin{};
    bool is_needed = false;

    std::uint64_t runs = 0;
    std::uint64_t budgeted_runs = 0;
    Examples idle;     ///< runs that nothing needs
    Examples wide;     ///< runs that name more stages than are needed
    Examples adjacent; ///< runs with no work between them and the call before
    Examples repeated; ///< those of them where that call is the same
    bool loops_over_parts = false;
    /// Runs that only the reuse of memory needs, the most bytes of one, and whose they are.
    std::uint64_t reuses = 0;
    std::uint64_t reused_bytes = 0;
    std::string reused;
    /// An image that it leaves outside Common at the end of a submission.
    std::optional<NamedDependency> left_idle;

    [[nodiscard]] NamedCall written() const;
    [[nodiscard]] bool has_fixed_text() const { return !varies && pin == Pin::None; }
    void add(const Call& other);
};

bool have_one_text(const Dependency& a, const Dependency& b, Dialect dialect);

/// Nobody writes a longer call by hand.
inline constexpr std::uint32_t most_entries = 64;

struct SlotId {
    std::uint32_t call = 0;
    std::uint32_t entry = 0;

    [[nodiscard]] std::uint32_t number() const { return call * (most_entries + 1) + entry; }
    static SlotId of(std::uint32_t number) {
        return {number / (most_entries + 1), number % (most_entries + 1)};
    }
    auto operator<=>(const SlotId&) const = default; // NOLINT(modernize-use-nullptr)
};

/// A run of a call in a submission, and how far it could move. All count commands.
struct Placement {
    std::uint32_t call = 0;
    std::uint32_t command = 0;
    std::uint32_t list = 0;
    std::uint32_t stretch = 0; ///< the same for calls with no work between them
    std::uint32_t earliest = 0;
    std::uint32_t latest = UINT32_MAX;
};

struct CallLog {
    /// They stay in place.
    std::deque<Call> calls;
    std::map<std::string, std::uint32_t> by_stack;
    /// Submissions with their calls in the same places share an entry.
    std::map<std::vector<std::uint32_t>, std::vector<Placement>> submissions;
    /// Transitions that follow another with no use between. The number counts those of the same
    /// range in the same command list.
    std::map<std::pair<SlotId, SlotId>, std::uint64_t> followers;
    /// With Direct3D's barriers: entries that may be the last before another on its resource.
    std::set<std::pair<SlotId, SlotId>> sequences;
    bool has_seen_a_seam = false;
};

} // namespace barrier::sync
