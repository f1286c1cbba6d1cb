// Vulkan's barriers and subpass dependencies as code.
#pragma once

#include "sync/dialects/traits.h"

namespace barrier::sync {

Code vulkan1_code(const NamedCall& call);
Code vulkan2_code(const NamedCall& call);

/// The first generation has coarser flags, and one pair of stage masks for a call.
void round_to_vulkan1(Barrier& barrier);

/// Whether two entries are the halves of one structure, whose layouts treat depth and stencil
/// differently.
bool are_halves(const Dependency& depth, const Dependency& stencil);

} // namespace barrier::sync
