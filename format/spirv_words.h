// Walks SPIR-V as plain words. The libraries' headers each define the same names, so opcodes and
// models are numbers here.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "format/trace.h"

namespace barrier {

inline constexpr std::size_t spirv_header_words = 5;

/// Calls `visit(opcode, operands)` for each instruction, up to the first that is not whole.
template <class Opcode, class Words, class F> void for_each_instruction(Words& words, F visit) {
    for (std::size_t at = spirv_header_words; at < words.size();) {
        const std::size_t length = words[at] >> 16U;
        if (length == 0 || length > words.size() - at) {
            return;
        }
        visit(static_cast<Opcode>(words[at] & 0xffffU),
              std::span(words).subspan(at + 1, length - 1));
        at += length;
    }
}

/// The string that some operands start with.
inline std::string_view spirv_text(std::span<const std::uint32_t> operands) {
    const std::string_view all(reinterpret_cast<const char*>(operands.data()),
                               operands.size_bytes());
    return all.substr(0, all.find('\0'));
}

/// Nothing unless `stage` is one stage that has shaders.
std::optional<std::uint32_t> execution_model(ShaderStage stage);

} // namespace barrier
