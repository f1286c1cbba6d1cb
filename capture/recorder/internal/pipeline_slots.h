// What a pipeline's shaders expect to be bound.
#pragma once

#include <map>

#include "capture/recorder/descriptions.h"

namespace barrier::recording {

inline constexpr std::size_t max_constant_bytes = 256;

struct Slot {
    BindingLayout layout;
    ImageViewType view_type{};
    /// Bytecode may have an array whose elements it never reaches, in any state.
    bool may_go_unused = false;
    bool operator==(const Slot&) const = default;
};

/// Registers that a pipeline's shaders use, and where they are in its sets.
struct RegisterSlot {
    RegisterKind kind;
    /// The first of them.
    HlslRegister place;
    std::uint32_t set;
    Slot slot;
    /// What the shader declares of a constant buffer.
    std::uint32_t bytes = 0;
    /// For root constants: where they are in the push constants.
    std::uint32_t constants_offset = 0;
};

struct PipelineSlots {
    /// Adds what the entry point uses. Throws BadInput if it can't be read, or contradicts another
    /// shader of the pipeline.
    void add(const Shader& shader, const PipelineShader& stage);

    const PipelineDescription& description;
    /// By set, then by binding.
    std::vector<std::map<std::uint32_t, Slot>> sets;
    ConstantRange constants{};
    bool follows_addresses = false;
    std::optional<std::vector<RegisterSlot>> registers;
};

} // namespace barrier::recording
