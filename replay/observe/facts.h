// The buffer that tells the shaders of one submission about their commands.
#pragma once

#include "replay/observe/probed_pipelines.h"

namespace barrier::replay {

class SubmissionFacts {
public:
    [[nodiscard]] bool empty() const { return words_.empty(); }
    /// Whether a device may be unable to bind any more of it.
    [[nodiscard]] bool is_full() const;

    /// Returns the command's dynamic offset.
    std::uint32_t add(const ProbedCommand& command, std::uint32_t ticket, std::uint32_t entries);

    /// The contents. From each offset, as many bytes must be bound as these are.
    std::vector<std::uint8_t> finish();

private:
    struct Link {
        std::size_t command;
        std::size_t word;
    };

    std::vector<std::uint32_t> words_;
    /// Those of arrays follow all commands, and are shared by them.
    std::vector<std::uint32_t> bits_;
    std::map<const PresentElements*, std::size_t> bits_at_;
    std::vector<Link> links_;
};

} // namespace barrier::replay
