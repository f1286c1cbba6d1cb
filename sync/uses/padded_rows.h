// The bytes of a buffer that a copy to or from an image touches.
#pragma once

#include <set>
#include <tuple>

#include "sync/uses/uses.h"

namespace barrier::sync {

/// Each row with padding behind it costs the tracker a cell, and a copy of a few bytes in the file
/// can have millions. So only so many are followed one by one.
class PaddedRows {
public:
    /// Uses with no stage or access. Past the budget they are the first row, the last, and all
    /// between them as only possible.
    std::vector<Use> uses(BufferId buffer, Format format, const BufferImageCopy& region);
    void forget(BufferId buffer);

private:
    using Region = std::tuple<BufferId, std::uint64_t, std::uint64_t, std::size_t>;

    std::set<Region> followed_;
    std::size_t rows_ = 0;
};

} // namespace barrier::sync
