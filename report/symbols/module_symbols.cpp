#include "report/symbols/module_symbols.h"

namespace barrier::report {

const std::vector<StackFrame>& ModuleSymbols::frames_at(std::uint64_t offset) {
    std::vector<StackFrame>& frames = known_[offset];
    if (frames.empty()) {
        for (platform::SourcePlace& place : debug_info_.look_up(offset)) {
            StackFrame& frame = frames.emplace_back(StackFrame{.module = path_, .offset = offset});
            frame.function = std::move(place.function);
            frame.file = std::move(place.file);
            frame.line = place.line;
        }
        gave_symbols_ |= !frames[0].function.empty() || !frames[0].file.empty();
    }
    return frames;
}

} // namespace barrier::report
