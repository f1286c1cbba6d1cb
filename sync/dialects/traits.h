// What a dialect can say. Code outside this folder asks the traits, and doesn't name dialects.
#pragma once

#include "format/commands.h"

namespace barrier::sync {

/// A dependency that can be written after its resource is gone.
struct NamedDependency {
    Dependency dependency;
    std::string resource; ///< its debug name, or empty for all memory
    ImageRange whole;     ///< all of its image
    bool is_disjoint = false;
    /// What differs between the runs of its site. The code has a variable there.
    bool resource_varies = false;
    bool range_varies = false;
    bool layouts_vary = false;
};

/// One barrier call, or the dependencies of a render pass.
struct NamedCall {
    std::vector<NamedDependency> entries;
    Dialect dialect{};
    DependencyFlags flags{};
    bool in_pass = false;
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

struct CodeLine {
    static constexpr int frame = -1;  ///< it only holds the entries together
    static constexpr int shared = -2; ///< it has masks that hold for all entries
    std::string text;
    int entry = frame;
};

using Code = std::vector<CodeLine>;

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
    /// What its own rules forbid, judged by the words that the user wrote.
    BarrierFault (*fault)(const Dependency&, const BarrierContext&) = nullptr;
    Code (*call_code)(const NamedCall&) = nullptr;
    /// Gives a barrier the masks and native values that it has once it is written in these words.
    void (*round)(Barrier&) = nullptr;
    /// Whether it does more than the trace's vocabulary shows, so that it must stay as written.
    bool (*is_required)(const Dependency&) = nullptr;
};

const DialectTraits& traits(Dialect dialect);

/// D3D12's own name for a layout or a state, and the trace's in the other dialects.
std::string layout_name(Layout layout, Dialect dialect);

/// Whether it is a barrier call that its dialect requires, whatever the accesses around it are.
bool is_required_call(const Command& command);

// Each stands in its dialect's file.
extern const DialectTraits vulkan1_traits, vulkan2_traits, derived_traits;
extern const DialectTraits litefx_traits, evergine_traits;
extern const DialectTraits d3d12_enhanced_traits, d3d12_legacy_traits;

} // namespace barrier::sync
