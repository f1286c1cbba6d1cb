#pragma once

#include "backends/d3d12/spirv/module.h"

namespace barrier::backends::d3d12 {

/// Has SPIRV-Cross translate a module that all passes have run on. Its entry point becomes
/// `void run_shader()`. Throws Unavailable with just the construct that it can't translate.
std::string cross_compile(const spirv::Module& module);

} // namespace barrier::backends::d3d12
