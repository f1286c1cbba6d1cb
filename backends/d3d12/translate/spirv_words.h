#pragma once

#include <span>

#include <spirv_cross/spirv.hpp>

namespace barrier::backends::d3d12 {

/// Calls `visit(opcode, operands)` for each instruction of a valid module.
template <class Words, class F> void for_each_instruction(Words& words, F visit) {
    constexpr std::size_t header_words = 5;
    for (std::size_t at = header_words; at < words.size(); at += words[at] >> spv::WordCountShift) {
        visit(static_cast<spv::Op>(words[at] & spv::OpCodeMask),
              std::span(words).subspan(at + 1, (words[at] >> spv::WordCountShift) - 1));
    }
}

} // namespace barrier::backends::d3d12
