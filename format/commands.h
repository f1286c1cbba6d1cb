// What holds for a command or a dependency whatever stands around it.
#pragma once

#include <algorithm>
#include <bit>

#include "format/trace.h"

namespace barrier {

/// For a visitor that lists the commands which it leaves alone.
template <class T, class... Listed>
concept OneOf = (std::is_same_v<T, Listed> || ...);

enum class CommandKind : std::uint8_t {
    Synchronization,
    Pass,
    Draw,
    Dispatch,
    Transfer,
    Structure,
    Query,
    Label,
    Unknown
};

enum class PassPlace : std::uint8_t { Anywhere, Inside, Outside };

struct CommandTraits {
    const char* name; ///< as findings and errors call it
    CommandKind kind;
    /// A trace that breaks one of these two is refused.
    PassPlace place;
    QueueKind least_queue;
    Stage stages; ///< where it works, but for reading indirect arguments
};

const CommandTraits& traits(const Operation& op);

inline bool is_label(const Command& command) {
    return traits(command.op).kind == CommandKind::Label;
}

/// Those of a draw, a dispatch or a trace of rays; null for any other command.
const Bindings* bindings_of(const Operation& op);

/// Null for a command that always runs.
const Condition* condition_of(const Operation& op);

/// The barrier that a command is, or that it waits for events with. Null for any other command.
inline const Barrier* barrier_in(const Command& command) {
    const auto* wait = std::get_if<WaitEvent>(&command.op);
    return wait != nullptr ? &wait->barrier : std::get_if<Barrier>(&command.op);
}

/// The barrier call of the program that a command is, or null.
inline const Barrier* barrier_call(const Command& command) {
    const auto* barrier = std::get_if<Barrier>(&command.op);
    return barrier != nullptr && barrier->origin == BarrierOrigin::Call ? barrier : nullptr;
}

/// Orders all earlier work of a queue before all later work, and makes every write visible.
inline Barrier full_barrier(BarrierOrigin origin = BarrierOrigin::Call) {
    return {{{Stage::AllCommands, Access::MemoryWrite, Stage::AllCommands,
              Access::MemoryRead | Access::MemoryWrite}},
            Dialect::Derived,
            origin};
}

/// The buffer or image of a dependency, an output or the like; None for a global dependency.
template <class Ranged> ObjectId resource_of(const Ranged& ranged) {
    return ranged.image != ImageId::None ? object_id(ranged.image) : object_id(ranged.buffer);
}

inline bool is_global(const Dependency& dependency) {
    return resource_of(dependency) == ObjectId::None;
}

/// Adds the stages and accesses of `masks`.
inline void widen(Dependency& dependency, const Dependency& masks) {
    dependency.src_stages |= masks.src_stages;
    dependency.src_access |= masks.src_access;
    dependency.dst_stages |= masks.dst_stages;
    dependency.dst_access |= masks.dst_access;
}

inline bool covers_nothing(const Dependency& dependency) {
    return dependency.image != ImageId::None &&
           (dependency.range.mips == 0 || dependency.range.layers == 0);
}

inline bool is_transition(const Dependency& dependency) {
    return dependency.image != ImageId::None && dependency.old_layout != dependency.new_layout;
}

/// A transition into a layout that an image can only start in.
inline bool has_impossible_layout(const Dependency& dependency) {
    return is_transition(dependency) && (dependency.new_layout == Layout::Undefined ||
                                         dependency.new_layout == Layout::Preinitialized);
}

/// One half of an ownership transfer: a release or an acquire.
inline bool transfers_ownership(const Dependency& dependency) {
    const auto [from, to] = std::pair(dependency.src_family, dependency.dst_family);
    return from != to &&
           ((from != 0 && to != 0) || from == external_family || to == external_family);
}

/// Whether it is the first half, on a queue of this family.
inline bool is_release(const Dependency& dependency, std::uint32_t family) {
    return transfers_ownership(dependency) &&
           (dependency.src_family == family || dependency.src_family == 0);
}

/// A call of Vulkan's first generation is one dependency, so the accesses of its global entries
/// hold for its buffers and images too. Gives the entry with those.
inline Dependency with_shared_accesses(Dependency entry, const Barrier& barrier) {
    if (barrier.dialect == Dialect::Vulkan1 && barrier.origin == BarrierOrigin::Call) {
        // The layer puts the global entries first.
        for (auto other = barrier.dependencies.begin();
             other != barrier.dependencies.end() && is_global(*other); ++other) {
            entry.src_access |= other->src_access;
            entry.dst_access |= other->dst_access;
        }
    }
    return entry;
}

/// Calls `visit(first, count)` for each run of a view's layers that a pass renders to: those of the
/// view mask, or without one the first `layers`.
template <class F>
void for_each_layer_run(std::uint32_t view_mask, std::uint32_t layers, std::uint32_t view_layers,
                        F&& visit) {
    const auto add = [&](std::uint32_t first, std::uint32_t count) {
        if (first < view_layers && count != 0) {
            visit(first, std::min(count, view_layers - first));
        }
    };
    add(0, view_mask == 0 ? layers : 0);
    for (std::uint64_t rest = view_mask; rest != 0;) {
        const int first = std::countr_zero(rest);
        const int count = std::countr_one(rest >> first);
        add(first, count);
        rest = rest >> (first + count) << (first + count);
    }
}

/// Whether it takes up the attachments of a pass that was suspended, or of the subpass before.
inline bool continues_attachments(const BeginPass& pass) {
    const auto continues = [](const Attachment& target) { return target.load == LoadOp::Continue; };
    return continues(pass.depth) || continues(pass.stencil) ||
           std::any_of(pass.colors.begin(), pass.colors.end(), continues);
}

/// Whether it leaves its attachments to a resumption, or to a later subpass.
inline bool leaves_attachments(const BeginPass& pass) {
    const auto leaves = [](const Attachment& target) { return target.store == StoreOp::Continue; };
    return leaves(pass.depth) || leaves(pass.stencil) ||
           std::any_of(pass.colors.begin(), pass.colors.end(), leaves);
}

} // namespace barrier
