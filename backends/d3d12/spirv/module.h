// A SPIR-V module as lists of instructions, with the means to rewrite its code.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <spirv_cross/spirv.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace barrier::backends::d3d12::spirv {

using enum spv::Op;
using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;

struct Instruction {
    spv::Op op{};
    Id type = 0;
    Id id = 0;
    Words operands;
};

/// Throws Unavailable with just the construct that has no translation.
[[noreturn]] void reject(const std::string& construct);

class Module {
public:
    explicit Module(const Words& words);
    [[nodiscard]] Words words() const;

    /// From the capabilities to the debug names.
    std::vector<Instruction> head;
    /// Types, constants and variables.
    std::vector<Instruction> globals;
    std::vector<Instruction> code;

    const Instruction& operator[](Id id) const;
    [[nodiscard]] Id type_of(Id value) const { return (*this)[value].type; }
    [[nodiscard]] Id pointee(Id pointer) const { return (*this)[type_of(pointer)].operands.at(1); }
    /// Of a vector, a matrix, an array or a structure.
    [[nodiscard]] Id part_type(Id type, std::uint32_t index = 0) const;
    /// The same, and 1 for a scalar.
    [[nodiscard]] std::uint32_t part_count(Id type) const;
    [[nodiscard]] Id scalar_type(Id type) const;
    /// The bits of a scalar constant.
    [[nodiscard]] std::optional<std::uint32_t> known(Id value) const;
    [[nodiscard]] std::uint32_t require_known(Id value) const;

    static constexpr std::uint32_t whole = ~0U;
    /// The first value of a decoration of the id or of its member, or 0 if it has no value.
    [[nodiscard]] std::optional<std::uint32_t> decoration(Id id, spv::Decoration kind,
                                                          std::uint32_t member = whole) const;
    void decorate(Id id, spv::Decoration kind, Words values = {}, std::uint32_t member = whole);
    void undecorate_if(const std::function<bool(Id, spv::Decoration)>& unwanted);

    Id new_id() { return bound_++; }
    /// A type or a constant that is like no other, as a structure or an array with a stride is.
    Id declare(spv::Op op, Id type, Words operands);
    /// One that is declared once.
    Id shared(spv::Op op, Id type, const Words& operands);
    Id vector(Id scalar, std::uint32_t width);
    Id uints(std::uint32_t width = 1) { return vector(shared(OpTypeInt, 0, {32, 0}), width); }
    Id ints(std::uint32_t width = 1) { return vector(shared(OpTypeInt, 0, {32, 1}), width); }
    Id floats(std::uint32_t width = 1) { return vector(shared(OpTypeFloat, 0, {32}), width); }
    Id bools(std::uint32_t width = 1) { return vector(shared(OpTypeBool, 0, {}), width); }
    Id pointer(spv::StorageClass storage, Id to) { return shared(OpTypePointer, 0, {storage, to}); }
    Id array(Id of, std::uint32_t size) { return declare(OpTypeArray, 0, {of, number(size)}); }
    Id number(std::uint32_t value) { return shared(OpConstant, uints(), {value}); }
    /// A scalar or a vector with these bits in each component.
    Id splat(Id type, std::uint32_t bits);
    /// A name is that of the variable in HLSL, and gives the same variable each time.
    Id variable(spv::StorageClass storage, Id type, const std::string& name = "");
    [[nodiscard]] Id find_variable(const std::string& name) const;
    /// Declares a type or a variable anew, after all others.
    void redeclare(const Instruction& global);
    void remove_variable(Id id);

    /// Asks `replace` about each instruction of the code, in whose place it may emit others. It
    /// returns `kept`, `dropped`, or the value that stands for the instruction's result.
    void rewrite(const std::function<Id(Instruction&)>& replace);
    static constexpr Id kept = 0;
    static constexpr Id dropped = ~0U;

    /// `body` takes the parameters, and emits from the first block's code to the last return.
    Id function(Id result, const Words& parameter_types,
                const std::function<void(const Words&)>& body);

    void emit(Instruction instruction);
    Id emit(spv::Op op, Id type, Words operands);
    void emit(spv::Op op, Words operands) { emit({op, 0, 0, std::move(operands)}); }
    void label(Id id) { emit({OpLabel, 0, id}); }
    /// An instruction of GLSL.std.450.
    Id standard(std::uint32_t instruction, Id type, Words operands);
    /// An operation whose result has the type of its first operand.
    Id apply(spv::Op op, Id first, Id second) { return emit(op, type_of(first), {first, second}); }
    Id compare(spv::Op op, Id first, Id second);
    Id select(Id condition, Id yes, Id no);
    /// Keeps the bits.
    Id cast(Id type, Id value);
    Id part(Id value, std::uint32_t index);
    /// Neighbouring components of a vector.
    Id slice(Id value, std::uint32_t first, std::uint32_t count);
    /// A vector of these scalars, or the only one.
    Id join(const Words& scalars);
    Id reach(Id pointer, const Words& indices);
    Id load(Id pointer) { return emit(OpLoad, pointee(pointer), {pointer}); }
    void store(Id pointer, Id value) { emit(OpStore, {pointer, value}); }

private:
    void add_global(Instruction global);

    Words header_;
    Id bound_ = 0;
    /// By target and member.
    std::map<std::pair<Id, std::uint32_t>, std::map<spv::Decoration, Words>> decorations_;
    std::unordered_map<Id, Instruction> definitions_;
    std::map<std::tuple<spv::Op, Id, Words>, Id> shared_;
    std::map<std::string, Id> named_;
    std::vector<Instruction> added_functions_;
    bool is_rewriting_ = false;
};

Words encode_text(const std::string& text);

inline bool is_access_chain(spv::Op op) {
    return op == OpAccessChain || op == OpInBoundsAccessChain;
}

} // namespace barrier::backends::d3d12::spirv
