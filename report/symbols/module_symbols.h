// One ELF module's debug information, read with elfutils.
#pragma once

#include <memory>

#include "format/trace.h"

namespace barrier::report {

class ModuleSymbols {
public:
    /// A path that is not a readable, regular ELF file gives a module that knows nothing.
    explicit ModuleSymbols(std::string path);
    ModuleSymbols(const ModuleSymbols&) = delete;
    ModuleSymbols& operator=(const ModuleSymbols&) = delete;
    ~ModuleSymbols();

    /// A frame for each inlined function, innermost first, and one for the function that holds
    /// them. All keep the module and the offset; what is not known stays empty.
    ///
    /// The offset must lie inside the call instruction, as a capture's do. The return address
    /// itself may belong to the next line, or to the next function.
    const std::vector<StackFrame>& frames_at(std::uint64_t offset);

    [[nodiscard]] bool gave_symbols() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace barrier::report
