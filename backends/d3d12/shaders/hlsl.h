// From a pipeline's SPIR-V to HLSL for shader model 5.1. Passes simplify each shader, SPIRV-Cross
// translates it, and a main function of ours joins it to the other stages.
#pragma once

#include "backends/d3d12/spirv/passes.h"

namespace barrier::backends::d3d12 {

/// All that the code depends on, beside the shaders and their slots.
struct HlslOptions {
    bool for_vkd3d = false;
    bool is_software_device = false;
    /// A bit for each location that is fetched as A2B10G10R10Uint, in place of the Snorm that DXGI
    /// lacks.
    std::uint64_t signed_attributes = 0;
    std::uint32_t patch_points = 0;
    /// The tessellator's domain starts at the lower left.
    bool flips_winding = false;
    /// What is drawn, if flat values come from a primitive's last vertex.
    std::optional<PrimitiveTopology> flat_from_last;
    auto operator<=>(const HlslOptions&) const = default; // NOLINT(modernize-use-nullptr)
};

struct HlslStage {
    std::string code;
    /// For messages.
    std::string name;
    std::vector<spirv::Sampling> samplings;
};

struct HlslProgram {
    /// It may have a geometry shader that the pipeline lacks.
    std::map<ShaderStage, HlslStage> stages;
    /// What the shaders make, if that is not up to the topology.
    std::optional<PrimitiveTopology> primitives;
    bool sizes_points = false;
    bool writes_depth = false;
    bool has_flat_inputs = false;
};

/// Throws Unavailable, naming the shader and the construct.
HlslProgram translate_pipeline(const PipelineSlots& slots, const Objects& objects,
                               const HlslOptions& options);

} // namespace barrier::backends::d3d12
