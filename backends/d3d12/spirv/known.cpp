// SPIRV-Cross passes over some of what it doesn't know, so only listed constructs get that far.
#include "backends/d3d12/spirv/passes.h"

#include <algorithm>

#include <fmt/core.h>
#include <spirv-tools/libspirv.h>
#include <spirv_cross/GLSL.std.450.h>

namespace barrier::backends::d3d12::spirv {
namespace {

/// From the first to the second, by their numbers.
constexpr std::pair<spv::Op, spv::Op> known_instructions[] = {
    {OpUndef, OpUndef},
    {OpExtInst, OpExtInst},
    {OpTypeVoid, OpTypeStruct},
    {OpTypePointer, OpTypeFunction},
    {OpConstantTrue, OpConstantComposite},
    {OpConstantNull, OpConstantNull},
    {OpSpecConstantTrue, OpStore},
    {OpAccessChain, OpInBoundsAccessChain},
    {OpArrayLength, OpArrayLength},
    {OpVectorExtractDynamic, OpImage},
    {OpImageQuerySizeLod, OpImageQuerySize},
    {OpImageQueryLevels, OpConvertUToF},
    {OpBitcast, OpIsInf},
    {OpLogicalEqual, OpEndPrimitive},
    {OpControlBarrier, OpAtomicCompareExchange},
    {OpAtomicIIncrement, OpUnreachable},
    {OpGroupNonUniformElect, OpGroupNonUniformQuadSwap},
    {OpCopyLogical, OpCopyLogical},
    {OpTerminateInvocation, OpTerminateInvocation},
    {OpDemoteToHelperInvocation, OpDemoteToHelperInvocation},
};

constexpr std::pair<spv::ExecutionMode, spv::ExecutionMode> known_modes[] = {
    {spv::ExecutionModeInvocations, spv::ExecutionModeVertexOrderCcw},
    {spv::ExecutionModeOriginUpperLeft, spv::ExecutionModeOriginUpperLeft},
    {spv::ExecutionModeEarlyFragmentTests, spv::ExecutionModePointMode},
    {spv::ExecutionModeDepthReplacing, spv::ExecutionModeOutputTriangleStrip},
    {spv::ExecutionModeLocalSizeId, spv::ExecutionModeLocalSizeId},
    {spv::ExecutionModeDenormFlushToZero, spv::ExecutionModeRoundingModeRTE},
};

template <class T, std::size_t N> bool is_listed(const std::pair<T, T> (&ranges)[N], T value) {
    return std::ranges::any_of(
        ranges, [&](const auto& range) { return range.first <= value && value <= range.second; });
}

void require_known_instruction(const Module& module, const Instruction& each) {
    if ((each.op == OpTypeInt || each.op == OpTypeFloat) && each.operands.at(0) != 32) {
        reject(fmt::format("{}-bit numbers", each.operands[0]));
    }
    if (!is_listed(known_instructions, each.op)) {
        reject(fmt::format("the instruction Op{}", spvOpcodeString(each.op)));
    }
    if (each.op == OpExtInst) {
        if (module[each.operands.at(0)].operands != encode_text("GLSL.std.450")) {
            reject("an instruction of a vendor's set");
        }
        if (each.operands.at(1) >= GLSLstd450InterpolateAtCentroid &&
            each.operands[1] <= GLSLstd450InterpolateAtOffset) {
            reject("interpolation at a chosen place");
        }
    }
    if (each.op == OpVariable && each.operands.at(0) == spv::StorageClassWorkgroup &&
        (each.operands.size() > 1 ||
         module.decoration(module.pointee(each.id), spv::DecorationBlock))) {
        reject("shared memory with an initializer or a layout");
    }
    if ((each.op == OpPhi || each.op == OpSelect || each.op == OpFunctionParameter) &&
        module[each.type].op == OpTypePointer) {
        reject("variable pointers");
    }
}

} // namespace

Modes execution_modes(const Module& module) {
    Modes modes;
    for (const Instruction& each : module.head) {
        if (each.op == OpExecutionMode || each.op == OpExecutionModeId) {
            const auto mode = static_cast<spv::ExecutionMode>(each.operands.at(1));
            modes[mode] = {each.operands.begin() + 2, each.operands.end()};
        }
    }
    Words size = modes.contains(spv::ExecutionModeLocalSizeId)
                     ? modes[spv::ExecutionModeLocalSizeId]
                     : Words{};
    for (const Instruction& each : module.globals) {
        if (module.decoration(each.id, spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize) {
            size = each.operands;
        }
    }
    if (!size.empty()) {
        std::ranges::transform(size, size.begin(), [&](Id id) { return module.require_known(id); });
        modes[spv::ExecutionModeLocalSize] = size;
    }
    return modes;
}

void require_known_constructs(const Module& module) {
    for (const auto* section : {&module.globals, &module.code}) {
        for (const Instruction& each : *section) {
            require_known_instruction(module, each);
        }
    }
    for (const auto& [mode, values] : execution_modes(module)) {
        if (!is_listed(known_modes, mode)) {
            reject(fmt::format("the execution mode {}", static_cast<std::uint32_t>(mode)));
        }
    }
}

} // namespace barrier::backends::d3d12::spirv
