// From changes of state to the structures of each barrier model.
#pragma once

#include "backends/d3d12/barriers/states.h"

#include "backends/d3d12/barriers/execution.h"

namespace barrier::backends::d3d12 {

/// Sends a resource through another state between two copies to it, for a runtime that lets them
/// overlap.
std::vector<Change> keep_copies_apart(const std::vector<Change>& changes);

std::vector<BarrierCall> lower_to_legacy(std::vector<Change> changes, QueueKind queue);
std::vector<BarrierCall> lower_to_enhanced(std::vector<Change> changes, QueueKind queue);

} // namespace barrier::backends::d3d12
