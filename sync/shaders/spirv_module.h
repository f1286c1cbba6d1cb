// A SPIR-V module as one pipeline stage sees it: specialized, and cut down to one entry point.
#pragma once

#include <optional>
#include <unordered_map>

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.hpp11>

#include "format/trace.h"

namespace barrier::sync {

struct SpirvInstruction {
    spv::Op op{};
    spv_ext_inst_type_t extended_set{};
    std::uint32_t type = 0;
    std::uint32_t result = 0;
    std::span<const std::uint32_t> ids;      ///< the other id operands, in order
    std::span<const std::uint32_t> literals; ///< the words of all remaining operands
    std::uint32_t function = 0;
    bool calls_back = false; ///< a call that stands for the device's own, on a matrix's elements
    bool runs = false;       ///< false if constant conditions always branch around it

    /// 0 where there is no such operand.
    [[nodiscard]] std::uint32_t id(std::size_t i) const { return i < ids.size() ? ids[i] : 0; }
    [[nodiscard]] std::uint32_t literal(std::size_t i) const {
        return i < literals.size() ? literals[i] : 0;
    }
};

/// Whether it both reads and writes, atomically.
bool is_atomic_update(spv::Op op);

/// Of two 32-bit integers or booleans. Nothing for any other operation, or an undefined result.
std::optional<std::uint32_t> binary_operation(spv::Op op, std::uint32_t a, std::uint32_t b);

class SpirvModule {
public:
    /// Throws BadInput if the code doesn't parse or lacks the entry point. Code that parses but
    /// breaks SPIR-V's rules gives meaningless answers, safely.
    SpirvModule(const Shader& shader, const PipelineShader& stage);
    SpirvModule(const SpirvModule&) = delete;
    SpirvModule& operator=(const SpirvModule&) = delete;

    /// The instructions of the entry point and of all functions that it calls, directly or not.
    [[nodiscard]] const std::vector<const SpirvInstruction*>& code() const { return code_; }
    [[nodiscard]] const std::vector<SpirvInstruction>& instructions() const { return all_; }
    [[nodiscard]] const SpirvInstruction& entry_point() const { return *entry_point_; }

    /// An OpNop for an id that nothing defines.
    [[nodiscard]] const SpirvInstruction& definition(std::uint32_t id) const;
    [[nodiscard]] const SpirvInstruction& type_of(std::uint32_t id) const {
        return definition(definition(id).type);
    }

    [[nodiscard]] std::optional<std::uint32_t> decoration(std::uint32_t id,
                                                          spv::Decoration kind) const;

    /// The value of an integer or a boolean, if it is known before the shader runs.
    [[nodiscard]] std::optional<std::uint32_t> constant(std::uint32_t id) const;

private:
    void index();
    void evaluate_constants(const PipelineShader& stage);
    [[nodiscard]] std::optional<std::uint32_t> evaluate(spv::Op op,
                                                        const SpirvInstruction& instruction) const;
    [[nodiscard]] std::span<const std::uint32_t> targets(const SpirvInstruction& instruction) const;
    void collect_code();
    void mark_what_runs();

    /// The operands of all instructions.
    std::vector<std::uint32_t> words_;
    std::vector<SpirvInstruction> all_;
    std::vector<const SpirvInstruction*> code_;
    const SpirvInstruction* entry_point_ = nullptr;
    /// By id; null where nothing defines it.
    std::vector<const SpirvInstruction*> definitions_;
    std::unordered_map<std::uint64_t, std::uint32_t> decorations_;
    std::unordered_map<std::uint32_t, std::uint32_t> constants_;
};

} // namespace barrier::sync
