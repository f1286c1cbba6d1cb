// The fixed-function part of a graphics pipeline.
#pragma once

#include "backends/vulkan/pipelines/passes.h"

namespace barrier::backends::vulkan {

/// Owns the structs that a VkGraphicsPipelineCreateInfo points at.
class GraphicsState {
public:
    /// Throws Unavailable if the state needs a feature that the device lacks.
    GraphicsState(const Device& device, const RenderState& state, const PassShape& pass);
    GraphicsState(const GraphicsState&) = delete;

    /// Without shaders, layout and render pass.
    [[nodiscard]] VkGraphicsPipelineCreateInfo info() const;

private:
    void set_vertex_input(const Device& device, const RenderState& state);
    void set_primitives(const Device& device, const RenderState& state);
    void set_rasterization(const Device& device, const RenderState& state);
    void set_lines(const Device& device, const RenderState& state);
    void set_tests(const Device& device, const RenderState& state, const PassShape& pass);
    void set_blending(const Device& device, const RenderState& state, const PassShape& pass);

    std::vector<VkVertexInputBindingDescription> bindings_;
    std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors_;
    std::vector<VkVertexInputAttributeDescription> attributes_;
    std::vector<VkPipelineColorBlendAttachmentState> blends_;
    VkSampleMask sample_mask_[2]{};
    VkPipelineVertexInputStateCreateInfo vertex_input_{};
    VkPipelineVertexInputDivisorStateCreateInfoEXT divisor_state_{};
    VkPipelineInputAssemblyStateCreateInfo assembly_{};
    VkPipelineTessellationStateCreateInfo tessellation_{};
    VkPipelineTessellationDomainOriginStateCreateInfo origin_{};
    VkPipelineViewportStateCreateInfo viewport_{};
    VkPipelineViewportDepthClipControlCreateInfoEXT clip_control_{};
    VkPipelineRasterizationStateCreateInfo rasterization_{};
    VkPipelineRasterizationDepthClipStateCreateInfoEXT depth_clip_{};
    VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking_{};
    VkPipelineRasterizationLineStateCreateInfoEXT lines_{};
    VkPipelineRasterizationStateStreamCreateInfoEXT stream_{};
    VkPipelineMultisampleStateCreateInfo multisample_{};
    VkPipelineDepthStencilStateCreateInfo tests_{};
    VkPipelineColorBlendStateCreateInfo blending_{};
};

/// Sets all that GraphicsState leaves dynamic. A pipeline that rasterizes nothing has less of it.
void set_dynamic_state(VkCommandBuffer commands, const Device& device, const DynamicState& state,
                       bool rasterizes);

} // namespace barrier::backends::vulkan
