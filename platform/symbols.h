// One module's debug information. Link barrier::symbols.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace barrier::platform {

/// What is not known stays empty.
struct SourcePlace {
    std::string function;
    std::string file;
    std::uint32_t line = 0;
};

class DebugInfo {
public:
    /// A path that is not a readable, regular file of a module gives one that knows nothing.
    explicit DebugInfo(const std::filesystem::path& module);
    DebugInfo(const DebugInfo&) = delete;
    DebugInfo& operator=(const DebugInfo&) = delete;
    ~DebugInfo();

    /// A place for each function that is inlined there, innermost first, and always one for the
    /// function that holds them. The offset is as locate_in_module() gives it.
    std::vector<SourcePlace> look_up(std::uint64_t offset);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace barrier::platform
