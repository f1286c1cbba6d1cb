// What a shader declares that it wants bound.
#pragma once

#include "format/trace.h"

namespace barrier::sync {

/// One variable. Several may share a set and a binding.
struct DeclaredBinding {
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    std::uint32_t count = 1; ///< 0 for an array whose length the code doesn't fix
    DescriptorType type{};   ///< the plainest that can stand behind it
    ImageViewType view_type{};
    std::uint32_t bytes = 0; ///< of a uniform block
    bool is_used = false;    ///< the entry point, or a function that it calls, names it
};

struct ShaderInterface {
    std::vector<DeclaredBinding> bindings;
    /// The size of the push constants, if the entry point uses any.
    std::uint32_t constant_bytes = 0;
    bool follows_addresses = false;
};

/// Throws BadInput on malformed SPIR-V or a missing entry point.
ShaderInterface shader_interface(const Shader& shader, const PipelineShader& stage);

/// Whether a descriptor of one type can stand behind a variable that is declared as the other.
bool can_serve(DescriptorType given, DescriptorType declared);

} // namespace barrier::sync
