// Rewrites SPIR-V for the address table.
#include <cstddef>

#include "backends/vulkan/resources/address_table.h"
#include "format/error.h"
#include "sync/shaders/values.h"

namespace barrier::backends::vulkan {
namespace {

using spv::Op;
using Words = std::vector<std::uint32_t>;

constexpr std::size_t spirv_header_words = 5;
constexpr std::size_t id_bound_word = 3;

void emit(Words& code, Op op, std::initializer_list<std::uint32_t> operands) {
    code.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift |
                   raw(op));
    code.insert(code.end(), operands);
}

/// Which words of an instruction may be pointers that it accesses memory through.
std::vector<std::size_t> accessed_words(const sync::SpirvInstruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::OpStore || op == Op::OpAtomicStore || op == Op::OpCooperativeMatrixStoreNV) {
        return {1};
    }
    if (op == Op::OpCopyMemory) {
        return {1, 2};
    }
    if (op == Op::OpLoad || (op >= Op::OpAtomicLoad && op <= Op::OpAtomicXor) ||
        op == Op::OpAtomicFAddEXT || op == Op::OpAtomicFMinEXT || op == Op::OpAtomicFMaxEXT ||
        op == Op::OpCooperativeMatrixLoadNV) {
        return {3};
    }
    // Modf and Frexp.
    if (op == Op::OpExtInst && instruction.extended_set == SPV_EXT_INST_TYPE_GLSL_STD_450 &&
        instruction.ids.size() == 3) {
        return {6};
    }
    return {};
}

class Translator {
public:
    Translator(const Shader& shader, const PipelineShader& stage)
        : source_(shader.spirv), module_(shader, stage), bound_(source_[id_bound_word]) {
        for (const sync::SpirvInstruction* each : module_.code()) {
            if (each->calls_back && is_address(each->id(1))) {
                throw Unavailable("a shader decodes a matrix from a device address, which replay "
                                  "can't reproduce");
            }
            if (each->calls_back && !values_) {
                values_.emplace(module_);
            }
        }
    }

    std::optional<Words> run(AddressTable& table) {
        Words head(source_.begin(), source_.begin() + spirv_header_words);
        emit(head, Op::OpCapability, {raw(spv::Capability::Int64)});
        bool in_functions = false;
        const std::uint32_t* words = &source_[spirv_header_words];
        for (const sync::SpirvInstruction& instruction : module_.instructions()) {
            Words copy(words, words + (*words >> spv::WordCountShift));
            words += copy.size();
            in_functions = in_functions || instruction.op == Op::OpFunction;
            for (const std::size_t word : accessed_words(instruction)) {
                copy[word] = translated(copy[word]);
            }
            Words& section = in_functions ? code_ : head;
            section.insert(section.end(), copy.begin(), copy.end());
        }
        if (look_up_ == 0) {
            return std::nullopt;
        }
        define_look_up(table.buffer().address);
        head[id_bound_word] = bound_;
        head.insert(head.end(), declarations_.begin(), declarations_.end());
        head.insert(head.end(), code_.begin(), code_.end());
        return head;
    }

private:
    /// SPIR-V forbids declaring a type twice.
    std::uint32_t type(Op op, const Words& ids, const Words& literals) {
        for (const sync::SpirvInstruction& known : module_.instructions()) {
            if (known.op == op && std::ranges::equal(known.ids, ids) &&
                std::ranges::equal(known.literals, literals)) {
                return known.result;
            }
        }
        const auto words = static_cast<std::uint32_t>(2 + ids.size() + literals.size());
        declarations_.insert(declarations_.end(), {words << spv::WordCountShift | raw(op), bound_});
        declarations_.insert(declarations_.end(), literals.begin(), literals.end());
        declarations_.insert(declarations_.end(), ids.begin(), ids.end());
        return bound_++;
    }

    std::uint32_t number(std::uint64_t value) {
        emit(declarations_, Op::OpConstant,
             {integer_, bound_, static_cast<std::uint32_t>(value),
              static_cast<std::uint32_t>(value >> 32U)});
        return bound_++;
    }

    template <class... T> std::uint32_t value(Op op, std::uint32_t of_type, T... operands) {
        emit(code_, op, {of_type, bound_, operands...});
        return bound_++;
    }

    [[nodiscard]] bool is_address(std::uint32_t id) const {
        const sync::SpirvInstruction& of_type = module_.type_of(id);
        return of_type.op == Op::OpTypePointer &&
               of_type.literal(0) == raw(spv::StorageClass::PhysicalStorageBuffer);
    }

    std::uint32_t translated(std::uint32_t pointer) {
        if (!is_address(pointer) || (values_ && values_->sources({pointer}).empty())) {
            return pointer;
        }
        if (look_up_ == 0) {
            integer_ = type(Op::OpTypeInt, {}, {64, 0});
            look_up_ = bound_++;
        }
        const std::uint32_t recorded = value(Op::OpConvertPtrToU, integer_, pointer);
        return value(Op::OpConvertUToPtr, module_.type_of(pointer).result,
                     value(Op::OpFunctionCall, integer_, look_up_, recorded));
    }

    /// A binary search for the last span that begins at or before the address. No address passes
    /// through a phi: lavapipe also loads where no invocation is active, and a phi is 0 there.
    void define_look_up(std::uint64_t table) {
        using Contents = AddressTable::Contents;
        constexpr std::uint32_t aligned = raw(spv::MemoryAccessMask::Aligned);
        const std::uint32_t boolean = type(Op::OpTypeBool, {}, {});
        const std::uint32_t pointer =
            type(Op::OpTypePointer, {integer_}, {raw(spv::StorageClass::PhysicalStorageBuffer)});
        const auto sum = [&](std::uint32_t a, std::uint32_t b) {
            return value(Op::OpIAdd, integer_, a, b);
        };
        const auto load = [&](std::uint32_t from) {
            return value(Op::OpLoad, integer_, value(Op::OpConvertUToPtr, pointer, from), aligned,
                         8U);
        };
        const auto fresh = [&] { return bound_++; };
        const std::uint32_t entry = fresh();
        const std::uint32_t loop = fresh();
        const std::uint32_t step = fresh();
        const std::uint32_t found = fresh();
        const std::uint32_t miss = fresh();
        const std::uint32_t done = fresh();
        const std::uint32_t next_offset = fresh();
        const std::uint32_t next_count = fresh();
        const std::uint32_t one = number(1);
        const std::uint32_t spans = number(table + offsetof(Contents, spans));

        emit(code_, Op::OpFunction,
             {integer_, look_up_, 0, type(Op::OpTypeFunction, {integer_, integer_}, {})});
        const std::uint32_t address = value(Op::OpFunctionParameter, integer_);
        emit(code_, Op::OpLabel, {entry});
        const std::uint32_t all = load(number(table + offsetof(Contents, count)));
        emit(code_, Op::OpBranch, {loop});

        emit(code_, Op::OpLabel, {loop});
        const std::uint32_t offset =
            value(Op::OpPhi, integer_, number(0), entry, next_offset, step);
        const std::uint32_t count = value(Op::OpPhi, integer_, all, entry, next_count, step);
        const std::uint32_t several = value(Op::OpUGreaterThan, boolean, count, one);
        emit(code_, Op::OpLoopMerge, {found, step, 0});
        emit(code_, Op::OpBranchConditional, {several, step, found});

        emit(code_, Op::OpLabel, {step});
        const std::uint32_t half = value(Op::OpShiftRightLogical, integer_, count, one);
        const std::uint32_t middle =
            sum(offset, value(Op::OpIMul, integer_, half, number(sizeof(AddressSpan))));
        const std::uint32_t later =
            value(Op::OpULessThanEqual, boolean, load(sum(spans, middle)), address);
        emit(code_, Op::OpSelect, {integer_, next_offset, later, middle, offset});
        emit(code_, Op::OpISub, {integer_, next_count, count, half});
        emit(code_, Op::OpBranch, {loop});

        emit(code_, Op::OpLabel, {found});
        const std::uint32_t span = sum(spans, offset);
        const std::uint32_t begun = value(Op::OpULessThanEqual, boolean, load(span), address);
        const std::uint32_t end = load(sum(span, number(offsetof(AddressSpan, end))));
        const std::uint32_t inside =
            value(Op::OpLogicalAnd, boolean, begun, value(Op::OpULessThan, boolean, address, end));
        emit(code_, Op::OpSelectionMerge, {done, 0});
        emit(code_, Op::OpBranchConditional, {inside, done, miss});

        emit(code_, Op::OpLabel, {miss});
        const std::uint32_t flag =
            value(Op::OpConvertUToPtr, pointer, number(table + offsetof(Contents, missed)));
        emit(code_, Op::OpStore, {flag, one, aligned, 8});
        emit(code_, Op::OpBranch, {done});

        emit(code_, Op::OpLabel, {done});
        const std::uint32_t shift = load(sum(span, number(offsetof(AddressSpan, shift))));
        emit(code_, Op::OpReturnValue,
             {value(Op::OpSelect, integer_, inside, sum(address, shift),
                    number(table + offsetof(Contents, sink)))});
        emit(code_, Op::OpFunctionEnd, {});
    }

    const Words& source_;
    const sync::SpirvModule module_;
    /// Only where the device may hand addresses of its own to a function.
    std::optional<sync::ShaderValues> values_;
    std::uint32_t bound_;
    std::uint32_t integer_ = 0;
    std::uint32_t look_up_ = 0;
    Words declarations_;
    Words code_;
};

} // namespace

std::optional<Words> translate_addresses(const Shader& shader, const PipelineShader& stage,
                                         AddressTable& table) {
    bool has_pointers = false;
    for (std::size_t at = spirv_header_words; at < shader.spirv.size();
         at += shader.spirv[at] >> spv::WordCountShift) {
        const auto op = static_cast<Op>(shader.spirv[at] & spv::OpCodeMask);
        if (op == Op::OpConvertUToAccelerationStructureKHR) {
            throw Unavailable("a shader makes an acceleration structure of a device address, "
                              "which replay can't reproduce");
        }
        has_pointers =
            has_pointers || (op == Op::OpTypePointer &&
                             shader.spirv[at + 2] == raw(spv::StorageClass::PhysicalStorageBuffer));
    }
    return has_pointers ? Translator(shader, stage).run(table) : std::nullopt;
}

} // namespace barrier::backends::vulkan
