#include "backends/d3d12/spirv/image_call.h"

#include <algorithm>
#include <bit>

namespace barrier::backends::d3d12::spirv {
namespace {

std::uint32_t bound_at(const Module& module, Id value, std::size_t half) {
    for (;;) {
        const Instruction& made = module[value];
        if (const auto binding = module.decoration(value, spv::DecorationBinding)) {
            return *binding;
        }
        if (made.op != OpSampledImage && made.op != OpImage && made.op != OpLoad &&
            made.op != OpCopyObject) {
            reject("an image or a sampler that is kept in a variable");
        }
        value = made.operands.at(made.op == OpSampledImage ? half : 0);
    }
}

} // namespace

ImageCall::ImageCall(const Module& module, const Instruction& instruction)
    : op(instruction.op), type(instruction.type), image(instruction.operands.at(0)),
      coordinate(instruction.operands.at(1)) {
    const Words& operands = instruction.operands;
    std::size_t at = 2;
    if (op == OpImageSampleDrefImplicitLod || op == OpImageSampleDrefExplicitLod ||
        op == OpImageSampleProjDrefImplicitLod || op == OpImageSampleProjDrefExplicitLod ||
        op == OpImageGather || op == OpImageDrefGather) {
        extra = operands.at(at++);
    }
    for (std::uint32_t mask = at < operands.size() ? operands[at++] : 0; mask != 0;
         mask &= mask - 1) {
        const auto option = static_cast<spv::ImageOperandsShift>(std::countr_zero(mask));
        if (option == spv::ImageOperandsMinLodShift || option == spv::ImageOperandsOffsetsShift) {
            reject("sampling with a least level, or with four computed offsets");
        }
        // Those that follow are hints, or belong to the memory model.
        if (option < spv::ImageOperandsMinLodShift) {
            options[option].push_back(operands.at(at++));
        }
        if (option == spv::ImageOperandsGradShift) {
            options[option].push_back(operands.at(at++));
        }
    }
    const Words& shape = image_type_of(module, image).operands;
    axes = shape.at(1) == spv::Dim1D || shape[1] == spv::DimBuffer ? 1
           : shape[1] == spv::Dim3D || shape[1] == spv::DimCube    ? 3
                                                                   : 2;
    layered = shape.at(3) != 0;
}

Id ImageCall::take(spv::ImageOperandsShift option) {
    const auto node = options.extract(option);
    return node ? node.mapped().at(0) : 0;
}

Id ImageCall::emit(Module& module) const {
    Words operands{image, coordinate};
    if (extra != 0) {
        operands.push_back(extra);
    }
    const std::size_t mask = operands.size();
    for (const auto& [option, values] : options) {
        operands.resize(std::max(operands.size(), mask + 1));
        operands[mask] |= 1U << option;
        operands.insert(operands.end(), values.begin(), values.end());
    }
    return module.emit(op, type, operands);
}

const Instruction& image_type_of(const Module& module, Id value) {
    const Instruction& type = module[module.type_of(value)];
    return type.op == OpTypeSampledImage ? module[type.operands.at(0)] : type;
}

std::uint32_t image_register(const Module& module, Id value) { return bound_at(module, value, 0); }

std::uint32_t sampler_register(const Module& module, Id value) {
    return bound_at(module, value, 1);
}

void shift_coordinate(Module& module, ImageCall& call, Id by) {
    const Id scalar = module.scalar_type(module.type_of(call.coordinate));
    Words parts;
    for (std::uint32_t axis = 0; axis < call.axes; ++axis) {
        parts.push_back(module.apply(module[scalar].op == OpTypeFloat ? OpFAdd : OpIAdd,
                                     module.part(call.coordinate, axis),
                                     module.cast(scalar, module.part(by, axis))));
    }
    if (call.layered) {
        parts.push_back(module.part(call.coordinate, call.axes));
    }
    call.coordinate = module.join(parts);
}

} // namespace barrier::backends::d3d12::spirv
