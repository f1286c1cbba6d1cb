#pragma once

#include <optional>

namespace barrier::replay {

/// The default is exact: equal bits. Buffers are always compared exactly.
struct Tolerance {
    /// How many steps a channel may be off. A float's step is 1/255, as on a screen.
    double channel = 0;
    /// The share of pixels, from 0 to 1, that may be off by more than that.
    double pixels = 0;
    /// How far a float may be off, by value, in place of `channel`.
    std::optional<double> floats;
};

} // namespace barrier::replay
