// The choice between Direct3D 12's two kinds of barriers.
#pragma once

#include "backends/common/backend.h"
#include "cli/options.h"

namespace barrier {

inline const std::string& barriers_option(Options& options) {
    return options.choice("--barriers", {"best", "enhanced", "legacy"},
                          "With d3d12: the kind of barriers");
}

inline backends::BarrierModel barrier_model(const std::string& choice) {
    return choice == "enhanced" ? backends::BarrierModel::Enhanced
           : choice == "legacy" ? backends::BarrierModel::Legacy
                                : backends::BarrierModel::Best;
}

} // namespace barrier
