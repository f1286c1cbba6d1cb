// Puts code before each access of a shader that says what it touches.
#pragma once

#include "replay/instrument/accesses.h"
#include "replay/instrument/spirv_writer.h"

namespace barrier::replay {

/// A binding that a pipeline uses. Its index among those is its place in the command's facts.
struct ProbedSlot {
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    /// Every access is marked. Otherwise only computed elements are, and what leaves its buffer.
    bool is_exact = false;
};

/// `set` is where the table and the facts are bound. Appends the sites that are marked. Nothing if
/// there are none.
std::optional<SpirvWords> add_probes(const SpirvWords& source, const sync::SpirvModule& module,
                                     const ShaderAccesses& found, std::span<const ProbedSlot> slots,
                                     std::uint32_t set, std::vector<sync::AccessSite>& sites);

} // namespace barrier::replay
