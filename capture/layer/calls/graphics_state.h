// Conversions that a pipeline's state and the commands that set it have in common.
#pragma once

#include "capture/layer/state/state.h"

namespace barrier::layer {

/// The element at `index`, which is made if the vector is too short.
template <class T> T& grown_to(std::vector<T>& values, std::size_t index) {
    values.resize(std::max(values.size(), index + 1));
    return values[index];
}

template <class Ours, class Theirs>
void assign_lowered(std::vector<Ours>& values, std::size_t first, std::span<const Theirs> given) {
    for (const Theirs& value : given) {
        grown_to(values, first++) = lower(value);
    }
}

template <class Equation> void assign_equation(Blend& blend, const Equation& given) {
    blend.src_color = static_cast<BlendFactor>(given.srcColorBlendFactor);
    blend.dst_color = static_cast<BlendFactor>(given.dstColorBlendFactor);
    blend.color_op = static_cast<BlendOp>(given.colorBlendOp);
    blend.src_alpha = static_cast<BlendFactor>(given.srcAlphaBlendFactor);
    blend.dst_alpha = static_cast<BlendFactor>(given.dstAlphaBlendFactor);
    blend.alpha_op = static_cast<BlendOp>(given.alphaBlendOp);
}

inline StencilOps lower_stencil_ops(VkStencilOp fail, VkStencilOp pass, VkStencilOp depth_fail,
                                    VkCompareOp compare) {
    return {static_cast<StencilOp>(fail), static_cast<StencilOp>(pass),
            static_cast<StencilOp>(depth_fail), static_cast<CompareOp>(compare)};
}

inline std::uint64_t lower_sample_mask(VkSampleCountFlagBits samples, const VkSampleMask* words) {
    const std::uint64_t high = samples == VK_SAMPLE_COUNT_64_BIT ? words[1] : ~0U;
    return high << 32 | words[0];
}

inline std::uint32_t lower_color_writes(std::span<const VkBool32> enables) {
    std::uint32_t mask = ~0U;
    for (std::size_t i = 0; i < enables.size() && i < 32; ++i) {
        mask &= enables[i] != VK_FALSE ? ~0U : ~(1U << i);
    }
    return mask;
}

} // namespace barrier::layer
