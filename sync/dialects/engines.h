// What the dialects other than Vulkan's have in common.
#pragma once

#include <algorithm>

#include <fmt/core.h>

#include "sync/dialects/traits.h"
#include "sync/dialects/words.h"

namespace barrier::sync::dialect {

template <class E, std::size_t N>
std::string in_words(E mask, const Words<E> (&rows)[N], std::string_view Words<E>::*column,
                     std::string_view prefix, std::string_view none) {
    std::vector<std::string_view> used;
    std::string text;
    for (const Words<E>& row : rows) {
        if (any(mask & row.ours) &&
            std::find(used.begin(), used.end(), row.*column) == used.end()) {
            text += fmt::format("{}{}{}", used.empty() ? "" : " | ", prefix, row.*column);
            used.push_back(row.*column);
        }
    }
    return used.empty() ? fmt::format("{}{}", prefix, none) : text;
}

/// One side of a dependency. A buffer, and all memory, count as in the layout General.
struct Side {
    Stage stages;
    Access access;
    Layout layout;
};

Side before(const Dependency& d);
Side after(const Dependency& d);

/// The accesses as these dialects divide them.
Access engine_access(const Side& side);

/// D3D12 has no barrier of order alone: NO_ACCESS would shut the resource off. So such a side names
/// what its stages can do in its layout, and of that the writes only where they are `wanted`.
Side with_some_access(Side side, bool writes_wanted);

/// State-only and legacy barriers order two storage accesses by a call of their own.
bool is_between_storage_accesses(const Dependency& d);
bool is_partial(const NamedDependency& named);

// These give a cause, or nothing.
std::string layout_fault(const Dependency& dependency, QueueKind queue);
std::string mix_fault(std::uint32_t state, std::uint32_t write_states);

/// The first of the causes that is not empty, unless something changes inside a pass.
BarrierFault first_fault(bool changes_in_pass, std::initializer_list<std::string> causes);

} // namespace barrier::sync::dialect
