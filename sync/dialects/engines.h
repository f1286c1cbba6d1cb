// What the dialects other than Vulkan's have in common.
#pragma once

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "sync/dialects/native_masks.h"
#include "sync/dialects/traits.h"
#include "sync/dialects/words.h"

namespace barrier::sync::dialect {

/// The native flags that say `mask`.
template <class E, std::size_t N, std::size_t M>
std::uint32_t native_flags(E mask, const Words<E> (&rows)[N], std::string_view Words<E>::*column,
                           const NativeFlag<E> (&flags)[M]) {
    std::uint32_t bits = 0;
    for (const Words<E>& row : rows) {
        bits |= any(mask & row.ours) ? flag_named(flags, row.*column) : 0;
    }
    return bits;
}

template <class E, std::size_t N>
std::string flags_code(std::uint32_t bits, const NativeFlag<E> (&flags)[N], std::string_view prefix,
                       std::string_view none) {
    std::string text;
    for (const NativeFlag<E>& flag : flags) {
        if ((bits & flag.bit) != 0) {
            text += fmt::format("{}{}{}", text.empty() ? "" : " | ", prefix, flag.name);
        }
    }
    return text.empty() ? fmt::format("{}{}", prefix, none) : text;
}

/// Puts `prefix` before each name of "A | B".
std::string with_prefix(std::string_view prefix, std::string_view names);

/// A call that has one pair of stage masks gives it to all its entries.
void share_stages(Barrier& barrier);

/// Adds an array with a structure for each entry that has fields, and returns their number.
std::size_t add_array(Code& code, const NamedCall& call, std::string_view type,
                      std::string_view name,
                      const std::function<CodeLines(std::size_t entry)>& fields_of);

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

/// The state, without prefixes, that one side needs in a dialect which names states.
std::string state_for(const Side& side, bool is_image, bool is_legacy, bool writes_wanted);

/// State-only and legacy barriers order two storage accesses by a call of their own.
bool is_between_storage_accesses(const Dependency& d);
bool is_partial(const NamedDependency& named);

// These give a cause, or nothing.
std::string layout_fault(const Dependency& dependency, QueueKind queue);
std::string mix_fault(std::uint32_t state, std::uint32_t write_states);

/// The first of the causes that is not empty, unless something changes inside a pass.
BarrierFault first_fault(bool changes_in_pass, std::initializer_list<std::string> causes);

} // namespace barrier::sync::dialect
