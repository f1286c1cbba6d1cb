#include "format/newer_spirv.h"

#include <algorithm>
#include <bit>
#include <string_view>

#include <spirv/unified1/spirv.h>

#include "format/spirv_words.h"

namespace barrier {
namespace {

/// The capture layer's generator reads these names.
constexpr std::string_view newer_extensions[] = {
    "SPV_EXT_replicated_composites",
    "SPV_KHR_bfloat16",
    "SPV_KHR_compute_shader_derivatives",
    "SPV_KHR_cooperative_matrix",
    "SPV_KHR_float_controls2",
    "SPV_KHR_maximal_reconvergence",
    "SPV_KHR_quad_control",
    "SPV_KHR_relaxed_extended_instruction",
    "SPV_NV_cooperative_matrix2",
    "SPV_NV_tensor_addressing",
};

constexpr std::uint32_t newer_modes[] = {
    5088, // QuadDerivativesKHR
    5089, // RequireFullQuadsKHR
    6023, // MaximallyReconvergesKHR
    6028, // FPFastMathDefault
};

using Operands = std::span<const std::uint32_t>;

constexpr std::uint32_t matrix_length = 4460;
constexpr std::uint32_t load_tensor = 5367;

struct StandIn {
    std::uint32_t newer;
    SpvOp older;
    /// Which operands it takes, by their positions. A plus adds all that follow the highest.
    std::string_view picks;
};
constexpr StandIn stand_ins[] = {
    {SpvOpTypeFloat, SpvOpTypeFloat, "01"},               // without its encoding
    {4433, SpvOpExtInst, "0+"},                           // OpExtInstWithForwardRefsKHR
    {4456, SpvOpTypeCooperativeMatrixNV, "01234"},        // OpTypeCooperativeMatrixKHR
    {4457, SpvOpCooperativeMatrixLoadNV, "01233"},        // OpCooperativeMatrixLoadKHR
    {4458, SpvOpCooperativeMatrixStoreNV, "0122"},        // OpCooperativeMatrixStoreKHR
    {4461, SpvOpConstantComposite, "0+"},                 // OpConstantCompositeReplicateEXT
    {4462, SpvOpSpecConstantComposite, "0+"},             // OpSpecConstantCompositeReplicateEXT
    {4463, SpvOpCompositeConstruct, "0+"},                // OpCompositeConstructReplicateEXT
    {5366, SpvOpFunctionCall, "01422"},                   // OpCooperativeMatrixReduceNV
    {load_tensor, SpvOpCooperativeMatrixLoadNV, "01244"}, // OpCooperativeMatrixLoadTensorNV
    {5368, SpvOpCooperativeMatrixStoreNV, "0122"},        // OpCooperativeMatrixStoreTensorNV
    {5369, SpvOpFunctionCall, "013222+"},                 // OpCooperativeMatrixPerElementOpNV
    {5370, SpvOpTypeEvent, "0"},                          // OpTypeTensorLayoutNV
    {5371, SpvOpTypeEvent, "0"},                          // OpTypeTensorViewNV
};

/// They make a value of other values and touch no memory: those of matrices and quads, and from
/// 5372 to 5384 those of tensors' layouts and views.
constexpr std::uint32_t computations[] = {4459, matrix_length, 5110, 5111, 5293, 5372, 5373, 5374,
                                          5375, 5376,          5377, 5378, 5379, 5382, 5384, 5390};

struct Instruction {
    std::uint32_t op;
    std::vector<std::uint32_t> operands;
};

/// One that is short of operands gets fewer too, and then doesn't parse.
Instruction picked(SpvOp op, Operands operands, std::string_view picks) {
    Instruction older{op, {}};
    std::size_t rest = 0;
    for (const char pick : picks) {
        if (pick == '+') {
            older.operands.insert(older.operands.end(), operands.begin() + rest, operands.end());
        } else if (const std::size_t position = pick - '0'; position < operands.size()) {
            older.operands.push_back(operands[position]);
            rest = std::max(rest, position + 1);
        }
    }
    return older;
}

/// Whether a tensor's load hands its pointer to a function, which is then its last operand.
bool has_decoder(Operands operands) {
    constexpr std::size_t memory_mask = 5;
    constexpr std::uint32_t with_operand = SpvMemoryAccessAlignedMask |
                                           SpvMemoryAccessMakePointerAvailableMask |
                                           SpvMemoryAccessMakePointerVisibleMask;
    constexpr std::uint32_t decodes = 2;
    if (operands.size() <= memory_mask) {
        return false;
    }
    const std::size_t mask = memory_mask + 1 + std::popcount(operands[memory_mask] & with_operand);
    return mask < operands.size() && (operands[mask] & decodes) != 0;
}

Instruction older_form(std::uint32_t op, Operands operands) {
    const std::uint32_t second = operands.size() > 1 ? operands[1] : 0;
    const bool is_mode = op == SpvOpExecutionMode || op == SpvOpExecutionModeId;
    if (op == SpvOpCapability || (op == SpvOpDecorate && second == SpvDecorationFPFastMathMode) ||
        (is_mode && std::count(std::begin(newer_modes), std::end(newer_modes), second) != 0)) {
        return {SpvOpNop, {}};
    }
    if (std::count(std::begin(computations), std::end(computations), op) != 0 ||
        (op == SpvOpSpecConstantOp && operands.size() > 2 && operands[2] == matrix_length)) {
        return picked(SpvOpUndef, operands, "01");
    }
    if (op == load_tensor && has_decoder(operands)) {
        return {SpvOpFunctionCall, {operands[0], operands[1], operands.back(), operands[2]}};
    }
    for (const StandIn& row : stand_ins) {
        if (row.newer == op) {
            return picked(row.older, operands, row.picks);
        }
    }
    return {op, {operands.begin(), operands.end()}};
}

} // namespace

bool is_newer_extension(std::string_view name) {
    return std::count(std::begin(newer_extensions), std::end(newer_extensions), name) != 0;
}

std::optional<std::vector<std::uint32_t>> in_older_words(std::span<const std::uint32_t> code) {
    bool is_newer = false;
    std::size_t whole_words = spirv_header_words;
    for_each_instruction<std::uint32_t>(code, [&](std::uint32_t op, auto operands) {
        whole_words += operands.size() + 1;
        is_newer = is_newer || (op == SpvOpExtension && is_newer_extension(spirv_text(operands)));
    });
    if (!is_newer || whole_words != code.size()) {
        return std::nullopt;
    }
    std::vector<std::uint32_t> older(code.begin(), code.begin() + spirv_header_words);
    for_each_instruction<std::uint32_t>(code, [&](std::uint32_t op, auto operands) {
        const auto [stand_in, words] = older_form(op, operands);
        // A stand-in that has grown too long gets no length, and so doesn't parse.
        const std::uint32_t length = words.size() < UINT16_MAX ? words.size() + 1 : 0;
        older.push_back(length << SpvWordCountShift | stand_in);
        older.insert(older.end(), words.begin(), words.end());
    });
    return older;
}

} // namespace barrier
