#include "format/newer_spirv.h"

#include <algorithm>
#include <string_view>

#include <spirv/unified1/spirv.h>

#include "format/spirv_words.h"

namespace barrier {
namespace {

/// The capture layer's generator reads these names.
constexpr std::string_view newer_extensions[] = {
    "SPV_EXT_replicated_composites",        "SPV_KHR_compute_shader_derivatives",
    "SPV_KHR_cooperative_matrix",           "SPV_KHR_float_controls2",
    "SPV_KHR_maximal_reconvergence",        "SPV_KHR_quad_control",
    "SPV_KHR_relaxed_extended_instruction",
};

constexpr std::uint32_t newer_modes[] = {
    5088, // QuadDerivativesKHR
    5089, // RequireFullQuadsKHR
    6023, // MaximallyReconvergesKHR
    6028, // FPFastMathDefault
};

constexpr std::size_t all_operands = SIZE_MAX;
constexpr std::uint32_t matrix_length = 4460;

struct StandIn {
    std::uint32_t newer;
    SpvOp older;
    std::size_t kept_operands;
};
constexpr StandIn stand_ins[] = {
    {4433, SpvOpExtInst, all_operands},               // OpExtInstWithForwardRefsKHR
    {4456, SpvOpTypeCooperativeMatrixNV, 5},          // OpTypeCooperativeMatrixKHR
    {4457, SpvOpLoad, 3},                             // OpCooperativeMatrixLoadKHR
    {4458, SpvOpStore, 2},                            // OpCooperativeMatrixStoreKHR
    {4459, SpvOpUndef, 2},                            // OpCooperativeMatrixMulAddKHR
    {matrix_length, SpvOpUndef, 2},                   // OpCooperativeMatrixLengthKHR
    {4461, SpvOpConstantComposite, all_operands},     // OpConstantCompositeReplicateEXT
    {4462, SpvOpSpecConstantComposite, all_operands}, // OpSpecConstantCompositeReplicateEXT
    {4463, SpvOpCompositeConstruct, all_operands},    // OpCompositeConstructReplicateEXT
    {5110, SpvOpUndef, 2},                            // OpGroupNonUniformQuadAllKHR
    {5111, SpvOpUndef, 2},                            // OpGroupNonUniformQuadAnyKHR
};

std::pair<std::uint32_t, std::size_t> older_form(std::uint32_t op,
                                                 std::span<const std::uint32_t> operands) {
    const std::uint32_t second = operands.size() > 1 ? operands[1] : 0;
    const bool is_mode = op == SpvOpExecutionMode || op == SpvOpExecutionModeId;
    if (op == SpvOpCapability || (op == SpvOpDecorate && second == SpvDecorationFPFastMathMode) ||
        (is_mode && std::count(std::begin(newer_modes), std::end(newer_modes), second) != 0)) {
        return {SpvOpNop, 0};
    }
    if (op == SpvOpSpecConstantOp && operands.size() > 2 && operands[2] == matrix_length) {
        return {SpvOpUndef, 2};
    }
    for (const StandIn& row : stand_ins) {
        if (row.newer == op) {
            return {row.older, std::min(row.kept_operands, operands.size())};
        }
    }
    return {op, operands.size()};
}

} // namespace

std::optional<std::vector<std::uint32_t>> in_older_words(std::span<const std::uint32_t> code) {
    bool is_newer = false;
    std::size_t whole_words = spirv_header_words;
    for_each_instruction<std::uint32_t>(code, [&](std::uint32_t op, auto operands) {
        whole_words += operands.size() + 1;
        is_newer = is_newer || (op == SpvOpExtension &&
                                std::count(std::begin(newer_extensions), std::end(newer_extensions),
                                           spirv_text(operands)) != 0);
    });
    if (!is_newer || whole_words != code.size()) {
        return std::nullopt;
    }
    std::vector<std::uint32_t> older(code.begin(), code.begin() + spirv_header_words);
    for_each_instruction<std::uint32_t>(code, [&](std::uint32_t op, auto operands) {
        const auto [stand_in, count] = older_form(op, operands);
        older.push_back(static_cast<std::uint32_t>(count + 1) << SpvWordCountShift | stand_in);
        older.insert(older.end(), operands.begin(), operands.begin() + count);
    });
    return older;
}

} // namespace barrier
