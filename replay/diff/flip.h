// FLIP, from "FLIP: A Difference Evaluator for Alternating Images" (Andersson et al., HPG 2020).
#pragma once

#include "replay/outputs/picture.h"

namespace barrier::replay {

/// From 0, for no difference that an eye would see, to 1.
struct FlipScore {
    double mean = 0;
    double largest = 0;
};

/// For two pictures of one size and sample type, at the paper's 67 pixels per degree. Integer
/// samples count as sRGB, and floats as linear, clamped to 0-1. Alpha plays no part. Nothing for
/// 32-bit integers, which are no colours.
std::optional<FlipScore> flip(const Picture& a, const Picture& b);

} // namespace barrier::replay
