// The operands of an instruction that samples, gathers or fetches.
#pragma once

#include "backends/d3d12/spirv/module.h"

namespace barrier::backends::d3d12::spirv {

struct ImageCall {
    ImageCall(const Module& module, const Instruction& instruction);

    Id emit(Module& module) const;
    /// Removes an option, and returns its first operand or 0.
    Id take(spv::ImageOperandsShift option);

    spv::Op op;
    Id type;
    Id image;
    Id coordinate;
    /// The depth to compare with, the component to gather, or 0.
    Id extra = 0;
    std::map<spv::ImageOperandsShift, Words> options;
    /// Of the coordinate, without the layer.
    std::uint32_t axes = 0;
    bool layered = false;
};

/// The OpTypeImage of an image, with or without a sampler.
const Instruction& image_type_of(const Module& module, Id value);

/// Where the two halves of a sampled image are bound.
std::uint32_t image_register(const Module& module, Id value);
std::uint32_t sampler_register(const Module& module, Id value);

/// Adds to the coordinate's axes, and leaves its layer.
void shift_coordinate(Module& module, ImageCall& call, Id by);

} // namespace barrier::backends::d3d12::spirv
