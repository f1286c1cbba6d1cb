// One module's debug information, as a trace's stack frames.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format/trace.h"
#include "platform/symbols.h"

namespace barrier::report {

class ModuleSymbols {
public:
    /// A path that is not a readable, regular file of a module gives one that knows nothing.
    explicit ModuleSymbols(std::string path) : path_(std::move(path)), debug_info_(path_) {}

    /// A frame for each inlined function, innermost first, and one for the function that holds
    /// them. All keep the module and the offset; what is not known stays empty.
    ///
    /// The offset must lie inside the call instruction, as a capture's do. The return address
    /// itself may belong to the next line, or to the next function.
    const std::vector<StackFrame>& frames_at(std::uint64_t offset);

    [[nodiscard]] bool gave_symbols() const { return gave_symbols_; }

private:
    std::string path_;
    platform::DebugInfo debug_info_;
    std::map<std::uint64_t, std::vector<StackFrame>> known_;
    bool gave_symbols_ = false;
};

} // namespace barrier::report
