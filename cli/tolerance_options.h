#pragma once

#include "cli/options.h"
#include "format/error.h"
#include "replay/diff_outputs.h"

namespace barrier {

/// The options that diff and suite share.
class ToleranceOptions {
public:
    explicit ToleranceOptions(Options& options)
        : channel_(options.real("--tolerance", "N",
                                "How far a channel may be off: in steps, or by value for floats")),
          percent_(options.real("--pixels", "PERCENT",
                                "The share of an image's pixels that may be off by more")) {}

    [[nodiscard]] Tolerance value() const {
        if (percent_.value_or(0) > 100) {
            throw BadInput("--pixels is a percentage, from 0 to 100");
        }
        return {channel_.value_or(0), percent_.value_or(0) / 100};
    }

private:
    const std::optional<double>& channel_;
    const std::optional<double>& percent_;
};

} // namespace barrier
