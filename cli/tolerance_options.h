#pragma once

#include "cli/options.h"
#include "format/error.h"
#include "replay/diff/outputs.h"

namespace barrier {

/// The options that diff and suite share.
class ToleranceOptions {
public:
    explicit ToleranceOptions(Options& options)
        : channel_(options.real("--tolerance", "N",
                                "How many steps a channel may be off; a float's step is 1/255")),
          floats_(options.real("--float-tolerance", "X", "How far a float may be off, by value")),
          percent_(options.real("--pixels", "PERCENT",
                                "The share of an image's pixels that may be off by more")) {}

    /// `otherwise` stands in for an option that was not given.
    [[nodiscard]] replay::Tolerance value(replay::Tolerance otherwise = {}) const {
        if (percent_.value_or(0) > 100) {
            throw BadInput("--pixels is a percentage, from 0 to 100");
        }
        return {channel_.value_or(otherwise.channel), percent_ ? *percent_ / 100 : otherwise.pixels,
                floats_ ? floats_ : otherwise.floats};
    }

private:
    const std::optional<double>& channel_;
    const std::optional<double>& floats_;
    const std::optional<double>& percent_;
};

} // namespace barrier
