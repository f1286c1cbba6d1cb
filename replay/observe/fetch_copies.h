// Copies the indirect arguments and indices of one submission's draws aside, as each pass begins.
#pragma once

#include "sync/observe/fetches.h"

namespace barrier::replay {

class FetchCopies {
public:
    /// `result` must stay where it is until read() has filled it. Past a limit, it stays empty.
    void add(sync::FetchQuestion question, sync::ObservedCommand& result);

    /// The copies for the draws since the last call, as yet with no destination.
    std::vector<Command> end_pass();

    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
    void read(std::span<const std::uint8_t> copied, sync::Observations& observations) const;

private:
    struct Asked {
        sync::FetchQuestion question;
        std::array<ByteRange, 3> copies;
        sync::ObservedCommand* result;
    };

    std::vector<Asked> draws_;
    /// Where each range of this pass goes.
    std::map<std::tuple<BufferId, std::uint64_t, std::uint64_t>, std::uint64_t> in_pass_;
    std::uint64_t bytes_ = 0;
};

} // namespace barrier::replay
