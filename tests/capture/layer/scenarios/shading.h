// Shaders and their descriptor sets, for the scenarios.
#pragma once

#include "tests/capture/layer/scenarios/gpu.h"

namespace scenarios {

using Code = std::vector<std::uint32_t>;

inline const Code add_code = {
#include "add.comp.inc"
};
inline const Code cover_code = {
#include "cover.vert.inc"
};
inline const Code green_code = {
#include "green.frag.inc"
};

inline constexpr VkDescriptorSetLayoutBinding one_buffer{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                         VK_SHADER_STAGE_COMPUTE_BIT};

VkPipelineShaderStageCreateInfo stage(const Gpu& gpu, VkShaderStageFlagBits which,
                                      const Code& code);

/// The shader's module is gone by the time that it returns.
VkPipeline compute_pipeline(const Gpu& gpu, VkPipelineLayout layout, const Code& code,
                            const VkSpecializationInfo* specialization = nullptr);

/// A set, and a pipeline layout of it with 16 bytes of push constants for compute shaders.
struct OneSet {
    /// A bindless set is partially bound, and may be updated after it is bound.
    OneSet(const Gpu& gpu, const std::vector<VkDescriptorSetLayoutBinding>& bindings,
           bool bindless = false);

    /// Every pointer is garbage until the caller sets the one that counts.
    [[nodiscard]] VkWriteDescriptorSet write(std::uint32_t binding, VkDescriptorType type) const;
    /// Writes the descriptor of a whole storage buffer.
    void store(const Gpu& gpu, std::uint32_t binding, const Buffer& buffer,
               std::uint32_t element = 0) const;
    /// Runs one invocation.
    void dispatch(VkCommandBuffer commands, VkPipeline pipeline, std::uint64_t first = 0,
                  std::uint64_t second = 0) const;

    VkPipelineLayout layout{};
    VkDescriptorSet set{};
};

} // namespace scenarios
