// Direct3D 12's rules on what may follow what within one ExecuteCommandLists call.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <unordered_map>

#include "sync/dialects/d3d12.h"
#include "sync/tracker/conflict.h"

namespace barrier::sync {

/// Judges the native values that the trace's own vocabulary can't hold: that each enhanced barrier
/// takes up where the last one left off, that the halves of a split barrier match, and the states
/// of buffers under legacy barriers.
class D3d12Sequence {
public:
    /// Make one for each submission: at its end all scopes close, and buffers decay.
    D3d12Sequence(const Objects& objects, const Submission& submission,
                  std::function<void(const Fault&)> report)
        : objects_(objects), submission_(submission), report_(std::move(report)) {}

    void command(const Command& command, std::span<const Use> uses, const Origin& origin);

    /// Whether it is a transition of a buffer that must stay as written. While any legacy barrier
    /// of the submission does, the states of its buffers count.
    bool relies_on(const Command& command);

private:
    struct LastBarrier {
        Origin origin; ///< with no id if there was none
        std::uint32_t sync_after = 0;
        std::uint32_t globals_before = 0;
        bool shuts_off = false; ///< its access after is NO_ACCESS
        /// Of the first half of a split barrier: the accesses, and the layouts or states.
        std::optional<std::array<std::uint32_t, 4>> split;
        Origin split_origin;
        bool operator==(const LastBarrier&) const = default;
    };
    struct BufferState : LegacyState {
        Origin changed;
    };

    template <class Ranged, class F> void update_last(const Ranged& ranged, F&& visit);
    void invalid(ObjectId resource, const Origin& earlier, const Origin& later,
                 std::string_view cause, std::string_view fix);
    void follow_split(const Dependency& dependency, const Origin& origin);
    void check_open(const Use& use, const Origin& origin);
    void enhanced(const Dependency& dependency, const Origin& origin);
    void legacy(const Dependency& dependency, const Origin& origin);
    void access(const Use& use, const Origin& origin);
    void wrong_state(BufferId buffer, const BufferState& known, std::uint32_t needed,
                     bool in_barrier, const Origin& origin);

    const Objects& objects_;
    const Submission& submission_;
    std::optional<bool> stays_legacy_;
    std::function<void(const Fault&)> report_;
    std::uint32_t globals_ = 0;
    std::unordered_map<ObjectId, IntervalMap<LastBarrier>> last_barriers_;
    std::unordered_map<BufferId, BufferState> buffers_;
    bool has_closed_any_ = false; ///< by NO_ACCESS, or by the first half of a split barrier
    bool legacy_ = false;         ///< the generation of the last barrier call
};

} // namespace barrier::sync
