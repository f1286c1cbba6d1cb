// Adds code to a SPIR-V module.
#pragma once

#include <map>

#include "sync/shaders/spirv_module.h"

namespace barrier::replay {

using SpirvWords = std::vector<std::uint32_t>;

class SpirvWriter {
public:
    /// Both must outlive it.
    SpirvWriter(const SpirvWords& source, const sync::SpirvModule& module);

    /// The words of one of the module's instructions.
    [[nodiscard]] SpirvWords words_of(const sync::SpirvInstruction& instruction) const;

    std::uint32_t fresh() { return bound_++; }
    /// A type or a constant, which is declared once. The operands are those after the result.
    std::uint32_t type(spv::Op op, const SpirvWords& operands = {});
    std::uint32_t constant(std::uint32_t of_type, std::uint32_t bits);
    /// A type that may have decorations of its own.
    std::uint32_t distinct_type(spv::Op op, const SpirvWords& operands);
    std::uint32_t variable(spv::StorageClass storage, std::uint32_t pointee,
                           std::uint32_t initial = 0);
    std::uint32_t pointer_to(spv::StorageClass storage, std::uint32_t pointee) {
        return type(spv::Op::OpTypePointer, {raw(storage), pointee});
    }
    void annotate(spv::Op op, const SpirvWords& operands);
    void require(spv::Capability capability) { capabilities_.push_back(raw(capability)); }

    /// These append to the functions.
    void statement(spv::Op op, const SpirvWords& operands = {});
    void copy(const SpirvWords& instruction);
    std::uint32_t value(spv::Op op, std::uint32_t of_type, SpirvWords operands = {});
    /// An instruction of GLSL.std.450.
    std::uint32_t standard(std::uint32_t number, std::uint32_t of_type, SpirvWords operands);

    /// The module with the functions that were written, and with no other entry point than its own.
    SpirvWords finish();

private:
    void write_preamble(const sync::SpirvInstruction& instruction, SpirvWords& out) const;

    const SpirvWords& source_;
    const sync::SpirvModule& module_;
    std::vector<std::size_t> starts_;
    std::uint32_t bound_;
    std::uint32_t standard_set_;
    std::map<SpirvWords, std::uint32_t> declared_;
    SpirvWords capabilities_;
    SpirvWords annotations_;
    SpirvWords declarations_;
    SpirvWords variables_;
    SpirvWords functions_;
};

} // namespace barrier::replay
