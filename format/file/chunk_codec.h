// Records to and from the FlatBuffer of one Chunk.
#pragma once

#include <memory>

#include "format/trace.h"

namespace barrier {

class ChunkEncoder {
public:
    ChunkEncoder();
    ~ChunkEncoder();

    void add(const Record& record);
    [[nodiscard]] bool empty() const;
    [[nodiscard]] std::size_t size() const;

    /// The Chunk of all records since the last finish(); valid until the next add().
    std::span<const std::uint8_t> finish(std::uint32_t version = 0);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Verifies the buffer first, and throws BadInput if it is no Chunk.
Chunk decode_chunk(std::span<const std::uint8_t> bytes);

} // namespace barrier
