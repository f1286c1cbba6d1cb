// What a dialect can say. Code outside this folder asks the traits, and doesn't name dialects.
#pragma once

#include "format/commands.h"

namespace barrier::sync {

/// A dependency that can be written after its resource is gone.
struct NamedDependency {
    Dependency dependency;
    std::string name; ///< the resource, as the code shall have it
    ImageRange whole; ///< all of its image
};

/// Where a dependency stands.
struct BarrierContext {
    DependencyFlags flags{};
    QueueKind queue{};
    bool in_pass = false;
};

struct BarrierFault {
    std::string cause; ///< empty if the dependency is valid
    std::string fix;
};

using CodeLines = std::vector<std::string>;

struct DialectTraits {
    /// Written with Vulkan's own calls.
    bool is_vulkan = false;
    /// A barrier orders only the stages and the resource that it names, and passes on one target
    /// need none.
    bool is_d3d12 = false;
    /// A state names no stages, so its writer can't narrow them.
    bool names_stages = true;
    bool has_global_barriers = true;
    /// Passes and other queues expect an idle image in the layout Common.
    bool rests_in_common = false;
    /// The dialect of the optimizer's advice for a program that is written in this one.
    Dialect advised_in{};

    /// What its own rules forbid, judged by the words that the user wrote.
    BarrierFault (*fault)(const Dependency&, const BarrierContext&) = nullptr;
    std::string (*dependency_code)(const NamedDependency&) = nullptr;
    std::string (*layout_code)(Layout) = nullptr;
    /// Where a call has one pair of stage masks: returns how it starts, and may edit its lines.
    std::string (*start_call)(Stage sources, Stage destinations, CodeLines& lines) = nullptr;
    /// Whether it does more than the trace's vocabulary shows, so that it must stay as written.
    bool (*is_required)(const Dependency&) = nullptr;
};

const DialectTraits& traits(Dialect dialect);

/// Whether it is a barrier call that its dialect requires, whatever the accesses around it are.
bool is_required_call(const Command& command);

// Each stands in its dialect's file.
extern const DialectTraits vulkan1_traits, vulkan2_traits, derived_traits;
extern const DialectTraits litefx_traits, evergine_traits;
extern const DialectTraits d3d12_enhanced_traits, d3d12_legacy_traits;

} // namespace barrier::sync
