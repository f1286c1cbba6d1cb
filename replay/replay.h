// Runs a trace on a device and hands over what it computes.
#pragma once

#include "backends/backend.h"
#include "replay/output.h"

namespace barrier {

class TraceReader;

struct ReplayOptions {
    std::string backend = "vulkan";
    /// Part of a device's name, in any case. Empty: the first of list_devices().
    std::string device;
    /// Collect the messages of the API's validation, synchronization included.
    bool validate = false;
    /// Run the commands in another order that the barriers allow, chosen by this seed.
    std::optional<std::uint64_t> shuffle;
    /// Put a full barrier after every command outside a pass.
    bool serialize = false;
    /// Fill ReplayResult::times.
    bool time = false;
};

struct ReplayedOutput {
    std::string name;
    /// XXH3-64 of the ranges back to back, or of the packed texels.
    std::uint64_t hash = 0;
    /// Whether the recorded program got the same bytes. Nothing if the trace doesn't say.
    std::optional<bool> matches_capture;
};

struct ReplayResult {
    std::string backend;
    std::string device;
    std::vector<ReplayedOutput> outputs;
    std::vector<ValidationMessage> messages;
    /// The calls that the trace could not express, and so were left out.
    std::vector<std::string> unsupported;
    /// One line for each submission, present or wait that nothing would ever have let go on.
    std::vector<std::string> stuck;
    /// False if the trace was cut off.
    bool complete = true;
    GpuTimes times;
};

/// Replays the rest of a trace once. `on_output` may be empty; it gets the outputs in the trace's
/// order. Throws BadInput for a bad trace, and Unavailable if this machine can't run it.
ReplayResult replay(TraceReader& trace, const ReplayOptions& options,
                    const OutputHandler& on_output);

} // namespace barrier
