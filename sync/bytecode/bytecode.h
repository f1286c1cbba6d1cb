// Direct3D's shaders. Each function throws Unavailable without vkd3d-shader.
#pragma once

#include <span>

#include "format/trace.h"

namespace barrier::sync {

/// Keeps DXBC or DXIL, and adds its registers, its inputs, and SPIR-V with the entry point main.
/// The stages of one pipeline get different bindings. Throws BadInput if it can't be translated.
Shader translate_bytecode(std::span<const std::uint8_t> bytecode, ShaderStage stage,
                          bool blends_two_sources);

struct CompiledHlsl {
    /// Empty if it failed.
    std::string bytecode;
    std::string messages;
};

/// To DXBC, with vkd3d-shader's own compiler.
CompiledHlsl compile_with_vkd3d(const std::string& source, const char* profile);

} // namespace barrier::sync
