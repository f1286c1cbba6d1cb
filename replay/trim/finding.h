// Cuts a trace down to one of its hazards.
#pragma once

#include <filesystem>
#include <functional>

#include "format/io/trace_reader.h"
#include "sync/hazards/findings.h"

namespace barrier::replay {

struct FindingTrimResult {
    sync::Hazard hazard;
    std::uint64_t submissions = 0;
    std::uint64_t commands = 0;
    /// Hazards of the input that could not be parted from this one.
    std::uint64_t other_hazards = 0;
};

/// Writes a trace in which the same two commands still have hazard `number`, counted from 1 in the
/// checker's order, for the same cause. No single record, command or dependency of it can be taken
/// away. It needs no device. `open` reads `input` as the checker would.
FindingTrimResult trim_to_finding(const std::filesystem::path& input,
                                  const std::function<TraceReader()>& open, std::uint64_t number,
                                  const std::filesystem::path& output);

} // namespace barrier::replay
