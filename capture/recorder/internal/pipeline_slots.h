// What a pipeline's shaders expect to be bound.
#pragma once

#include <map>

#include "capture/recorder/descriptions.h"

namespace barrier::recording {

struct Slot {
    BindingLayout layout;
    ImageViewType view_type{};
    bool operator==(const Slot&) const = default;
};

struct PipelineSlots {
    /// Adds what the entry point uses. Throws BadInput if it can't be read, or contradicts another
    /// shader of the pipeline.
    void add(const Shader& shader, const PipelineShader& stage);

    /// The length of an array to which the shaders give none.
    std::uint32_t table_size = 0;
    /// By set, then by binding.
    std::vector<std::map<std::uint32_t, Slot>> sets;
    ConstantRange constants{};
    bool follows_addresses = false;
};

} // namespace barrier::recording
