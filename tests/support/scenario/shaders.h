#pragma once

#include "tests/support/scenario/scenario.h"

namespace barrier {

/// An act of a shader, and where its descriptor is.
struct BoundAct {
    Act act;
    std::uint32_t binding = 0;
    bool is_depth = false;
};

/// A shader that folds a push constant and all that it reads into one number, and writes that
/// number everywhere else. A vertex shader covers the target and hands its number on.
const std::vector<std::uint32_t>& scenario_shader(ShaderStage stage,
                                                  const std::vector<BoundAct>& acts);

} // namespace barrier
