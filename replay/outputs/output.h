#pragma once

#include <functional>

#include "format/trace.h"

namespace barrier::replay {

/// One result of a replay: a presented frame, an image or a buffer.
struct OutputData {
    /// Unique in its trace, the same on every backend and before and after optimizing, and safe as
    /// the stem of a file name: "frame-0001".
    std::string name;
    /// Undefined for a buffer. Otherwise the format of one aspect, as aspect_format() gives it.
    Format format = Format::Undefined;
    Extent3 extent{};
    std::uint32_t layers = 1;
    /// Tightly packed texels; or a buffer from its first written byte to its last, gaps zeroed.
    std::vector<std::uint8_t> bytes;
    /// A frame that is shown whatever its alpha is. The bytes keep the alpha that was drawn.
    bool opaque = false;
    /// Where in its buffer the first of the bytes lies.
    std::uint64_t offset = 0;
};

using OutputHandler = std::function<void(OutputData)>;

} // namespace barrier::replay
