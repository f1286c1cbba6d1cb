#include "sync/shaders/uses.h"

#include <random>

#include <gmock/gmock.h>
#include <spirv-tools/libspirv.hpp>

#include "format/error.h"
#include "format/spirv_words.h"

namespace barrier::sync {
namespace {

const std::vector<std::uint32_t> kinds_code = {
#include "kinds.comp.inc"
};
const std::vector<std::uint32_t> indexed_code = {
#include "indexed.comp.inc"
};
const std::vector<std::uint32_t> addresses_code = {
#include "addresses.comp.inc"
};
const std::vector<std::uint32_t> inputs_code = {
#include "inputs.vert.inc"
};
const std::vector<std::uint32_t> early_code = {
#include "early.frag.inc"
};

ShaderUses uses_of(const std::vector<std::uint32_t>& code, ShaderStage stage = ShaderStage::Compute,
                   const std::vector<Specialization>& values = {}) {
    return shader_uses({.name = "tested", .spirv = code},
                       {.stage = stage, .entry = "main", .specializations = values});
}

/// One word for each use, such as "0.3[1]:rw", with '*' for a dynamic index and 'a' for atomic.
std::string summary(const ShaderUses& uses) {
    std::string text;
    for (const BindingUse& use : uses.bindings) {
        text += (text.empty() ? "" : " ") + std::to_string(use.set) + "." +
                std::to_string(use.binding) + "[" +
                (use.element ? std::to_string(*use.element) : "*") + "]:" + (use.reads ? "r" : "") +
                (use.writes ? "w" : "") + (use.atomic ? "a" : "");
    }
    return text;
}

/// For what GLSL can't say. The body sees buffers %a, %b and %c, and the array of buffers %many.
std::vector<std::uint32_t> assemble(const std::string& body, const std::string& functions = "") {
    const std::string text = R"(
        OpCapability Shader
        OpCapability VariablePointers
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpEntryPoint Fragment %other "main"
        OpDecorate %a Binding 0
        OpDecorate %b Binding 1
        OpDecorate %c Binding 2
        OpDecorate %many Binding 3
        OpDecorate %second_set DescriptorSet 2
        %second_set = OpDecorationGroup
        OpGroupDecorate %second_set %many
        %void = OpTypeVoid
        %action = OpTypeFunction %void
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %two = OpConstant %uint 2
        %unknown = OpUndef %bool
        %block = OpTypeStruct %uint
        %blocks = OpTypeRuntimeArray %block
        %to_block = OpTypePointer StorageBuffer %block
        %to_blocks = OpTypePointer StorageBuffer %blocks
        %to_uint = OpTypePointer StorageBuffer %uint
        %to_pointer = OpTypePointer Function %to_block
        %getter = OpTypeFunction %to_uint %to_block
        %a = OpVariable %to_block StorageBuffer
        %b = OpVariable %to_block StorageBuffer
        %c = OpVariable %to_block StorageBuffer
        %many = OpVariable %to_blocks StorageBuffer
        %other = OpFunction %void None %action
        %other_start = OpLabel
        %other_value = OpLoad %block %c
        OpReturn
        OpFunctionEnd
        %main = OpFunction %void None %action
        %start = OpLabel
    )" + body + "\nOpReturn\nOpFunctionEnd\n" +
                             functions;
    std::vector<std::uint32_t> code;
    EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_1).Assemble(text, &code));
    return code;
}

TEST(ShaderUses, TheCodeDecidesWhatIsReadAndWritten) {
    const ShaderUses uses = uses_of(kinds_code);
    EXPECT_EQ(summary(uses), "0.0[0]:r 0.1[0]:r 0.2[0]:w 0.3[0]:rwa 0.4[0]:rw 0.5[0]: 0.7[0]:w "
                             "1.0[0]:r 1.1[0]: 1.2[0]:r 1.3[0]:w 1.4[0]:rwa 1.5[0]: 1.6[0]:r");
    EXPECT_TRUE(uses.addresses.empty());
    EXPECT_FALSE(uses.early_fragment_tests);
}

TEST(ShaderUses, ConstantIndicesNameOneElementAndOthersNameAll) {
    EXPECT_THAT(summary(uses_of(indexed_code)), testing::StartsWith("0.0[0]:r 0.0[3]:w 0.1[*]:r"));
}

TEST(ShaderUses, SpecializationMovesAnIndex) {
    EXPECT_THAT(summary(uses_of(indexed_code, ShaderStage::Compute, {{0, 4, 5}})),
                testing::StartsWith("0.0[0]:r 0.0[7]:w"));
}

TEST(ShaderUses, CodeThatSpecializationTurnsOffTouchesNothing) {
    const auto in_mode = [](std::uint64_t mode) {
        return summary(uses_of(indexed_code, ShaderStage::Compute, {{1, 4, mode}}));
    };
    EXPECT_THAT(in_mode(0), testing::EndsWith("0.2[0]: 0.3[0]:"));
    EXPECT_THAT(in_mode(1), testing::EndsWith("0.2[0]:w 0.3[0]:"));
    EXPECT_THAT(in_mode(2), testing::EndsWith("0.2[0]: 0.3[0]:w"));
}

TEST(ShaderUses, AStoreThroughADeviceAddressIsNoticed) {
    EXPECT_EQ(uses_of(addresses_code).addresses.size(), 1U);
}

TEST(ShaderUses, MatricesArraysAndWideVectorsCoverSeveralLocations) {
    EXPECT_EQ(uses_of(inputs_code, ShaderStage::Vertex).input_locations, 0b11'0011'0001'1101U);
}

TEST(ShaderUses, AFragmentShaderReportsEarlyTestsAndItsInputAttachment) {
    const ShaderUses uses = uses_of(early_code, ShaderStage::Fragment);
    EXPECT_TRUE(uses.early_fragment_tests);
    EXPECT_EQ(summary(uses), "0.0[0]:r");
}

TEST(ShaderUses, EntryPointsOfOneNameAreToldApartByStage) {
    const auto code = assemble("OpCopyMemory %a %b");
    EXPECT_EQ(summary(uses_of(code)), "0.0[0]:w 0.1[0]:r");
    EXPECT_EQ(summary(uses_of(code, ShaderStage::Fragment)), "0.2[0]:r");
}

TEST(ShaderUses, ASelectedPointerStandsForBothBuffers) {
    EXPECT_EQ(summary(uses_of(assemble(R"(
        %either = OpSelect %to_block %unknown %a %b
        %same = OpCopyObject %to_block %either
        %value = OpLoad %block %same)"))),
              "0.0[0]:r 0.1[0]:r");
}

TEST(ShaderUses, APointerIsFollowedAroundALoop) {
    EXPECT_EQ(summary(uses_of(assemble(R"(
        OpBranch %loop
        %loop = OpLabel
        %current = OpPhi %to_block %a %start %next %loop
        %value = OpLoad %block %current
        %next = OpCopyObject %to_block %b
        OpBranchConditional %unknown %loop %end
        %end = OpLabel)"))),
              "0.0[0]:r 0.1[0]:r");
}

TEST(ShaderUses, APointerIsFollowedThroughAVariableAParameterAndAReturn) {
    const std::string first_member = R"(
        %first_member = OpFunction %to_uint None %getter
        %parameter = OpFunctionParameter %to_block
        %body = OpLabel
        %member = OpAccessChain %to_uint %parameter %zero
        OpReturnValue %member
        OpFunctionEnd)";
    const std::string body = R"(
        %slot = OpVariable %to_pointer Function
        OpStore %slot %b
        %held = OpLoad %to_block %slot
        %target = OpFunctionCall %to_uint %first_member %held
        OpStore %target %two)";
    EXPECT_EQ(summary(uses_of(assemble(body, first_member))), "0.1[0]:w");
}

TEST(ShaderUses, SteppingFromOneBlockOfAnArrayMayReachAnyOther) {
    EXPECT_EQ(summary(uses_of(assemble(R"(
        %third = OpAccessChain %to_block %many %two
        %stepped = OpPtrAccessChain %to_uint %third %two %zero
        OpAtomicStore %stepped %two %zero %zero)"))),
              "2.3[*]:wa 2.3[2]:");
}

/// The assembler doesn't know tensors, so the body's one OpCompositeConstruct stands for `op`.
ShaderUses uses_with_tensors(std::uint32_t op, const std::string& body) {
    std::vector<std::uint32_t> code = assemble(R"(
        OpExtension "SPV_NV_cooperative_matrix2"
        %from = OpAccessChain %to_uint %a %zero
    )" + body,
                                               R"(
        %address = OpTypePointer PhysicalStorageBuffer %uint
        %decode = OpFunction %uint None %action
        %encoded = OpFunctionParameter %address
        %decoding = OpLabel
        %number = OpConvertPtrToU %uint %encoded
        %again = OpConvertUToPtr %address %number
        %decoded = OpLoad %uint %again Aligned 4
        %scale = OpLoad %block %b
        OpReturnValue %decoded
        OpFunctionEnd
        %store = OpFunction %uint None %action
        %row = OpFunctionParameter %uint
        %column = OpFunctionParameter %uint
        %element = OpFunctionParameter %uint
        %target = OpFunctionParameter %to_uint
        %storing = OpLabel
        OpStore %target %element
        OpReturnValue %element
        OpFunctionEnd
    )");
    for_each_instruction<std::uint32_t>(code, [&](std::uint32_t written, auto operands) {
        constexpr std::uint32_t composite_construct = 80;
        if (written == composite_construct) {
            operands.data()[-1] += op - written;
        }
    });
    return uses_of(code);
}

TEST(ShaderUses, TheFunctionsThatADeviceCallsForAMatrixAreFollowed) {
    constexpr std::uint32_t load_tensor = 5367;
    constexpr std::uint32_t per_element = 5369;
    const std::string load = "%m = OpCompositeConstruct %uint %from %zero %zero ";
    EXPECT_EQ(summary(uses_with_tensors(load_tensor, load + "!2 !16 !1 %zero")), "0.0[0]:r");
    const ShaderUses decoded = uses_with_tensors(load_tensor, load + "!2 !16 !3 %zero %decode");
    EXPECT_EQ(summary(decoded), "0.0[0]:r 0.1[0]:r");
    EXPECT_TRUE(decoded.addresses.empty());
    EXPECT_THAT(summary(uses_with_tensors(per_element,
                                          "%m = OpCompositeConstruct %uint %zero %store %from")),
                testing::EndsWith("w"));
}

TEST(ShaderUses, ACallForAMatrixWithTooManyOperandsIsRefused) {
    std::string longest = "%m = OpCompositeConstruct %uint %zero %store";
    for (int word = 5; word < UINT16_MAX; ++word) {
        longest += " !65536";
    }
    EXPECT_THROW(uses_with_tensors(5369, longest), BadInput);
}

TEST(ShaderUses, AMissingEntryPointIsNamed) {
    EXPECT_THAT([] { uses_of(kinds_code, ShaderStage::Vertex); },
                testing::ThrowsMessage<BadInput>(
                    testing::StrEq("shader \"tested\" has no Vertex entry point \"main\"")));
}

TEST(ShaderUses, DamagedCodeIsRefusedOrAnalyzedWithoutACrash) {
    EXPECT_THROW(uses_of({}), BadInput);
    std::mt19937 random(1);
    int refused = 0;
    constexpr int attempts = 1000;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        auto code = attempt % 2 == 0 ? kinds_code : indexed_code;
        for (int change = 0; change < 3; ++change) {
            // Small numbers are mostly ids, which still parse but make nonsense.
            std::uint32_t& word = code[random() % code.size()];
            word = word < 200 ? random() % 200 : word ^ (random() % 4);
        }
        code.resize(attempt % 10 == 0 ? random() % code.size() : code.size());
        try {
            uses_of(code);
        } catch (const BadInput&) {
            ++refused;
        }
    }
    EXPECT_THAT(refused, testing::AllOf(testing::Gt(0), testing::Lt(attempts)));
}

} // namespace
} // namespace barrier::sync
