// Compares two outputs.
#pragma once

#include "replay/diff/flip.h"
#include "replay/diff/tolerance.h"
#include "replay/outputs/files.h"

namespace barrier::replay {

enum class DiffVerdict { Equal, WithinTolerance, Different, Mismatched, OnlyInA, OnlyInB };

struct OutputDiff {
    std::string name;
    DiffVerdict verdict = DiffVerdict::Equal;
    /// For Mismatched, which is a change of size or of sample type: what each side is.
    std::string shape_a;
    std::string shape_b;

    bool is_picture = false;
    /// In pixels or in bytes. `differing` counts those past the tolerance.
    std::uint64_t total = 0;
    std::uint64_t differing = 0;
    /// The first of those; y is 0 in a buffer.
    std::uint64_t first_x = 0;
    std::uint64_t first_y = 0;
    /// No colour of those pixels is past the tolerance, so the two pictures may look alike.
    bool only_alpha = false;
    /// Infinite where a NaN meets a number.
    double largest_error = 0;
    /// In dB, against the range of an integer sample or 1.0 for floats; infinite if equal.
    double psnr = 0;
    /// compare() leaves it out, since it costs far more than all the rest.
    std::optional<FlipScore> flip;
    std::filesystem::path heat_map;

    [[nodiscard]] bool passes() const {
        return verdict == DiffVerdict::Equal || verdict == DiffVerdict::WithinTolerance;
    }
};

/// Grey, RGB and RGBA pictures compare by their colours. If pictures differ and `heat_map` is not
/// null, it gets an RGBA image: black where they are equal, blue within the tolerance, and from
/// red to white past it.
OutputDiff compare(const OutputContent& a, const OutputContent& b, Tolerance tolerance,
                   OutputData* heat_map = nullptr);

/// What differs, in a line. `a` and `b` name the sides.
std::string describe(const OutputDiff& diff, std::string_view a, std::string_view b);

} // namespace barrier::replay
