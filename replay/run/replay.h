// Runs a trace on a device and hands over what it computes.
#pragma once

#include "backends/backend.h"
#include "replay/outputs/output.h"

namespace barrier {
class TraceReader;
}

namespace barrier::replay {

struct ReplayOptions {
    std::string backend = backends::default_backend();
    /// Part of a device's name, in any case. Empty: the first of list_devices().
    std::string device;
    /// Collect the messages of the API's validation, synchronization included.
    bool validate = false;
    /// Run the commands in another order that the barriers allow, chosen by this seed.
    std::optional<std::uint64_t> shuffle;
    /// Put a full barrier after every command outside a pass.
    bool serialize = false;
    /// Fill ReplayResult::times. Without a handler, no output is read then.
    bool time = false;
    /// Time each label too, which may slow the work between the labels.
    bool time_labels = false;
    /// Take the paths of a discrete GPU on any device, so that tests reach them: copies to and from
    /// device memory, and several queues of several kinds.
    bool as_discrete = false;
    /// For the d3d12 backend.
    backends::BarrierModel barriers = backends::BarrierModel::Best;
    /// The trace's file, in which to look ahead at how its queues share resources. Without it all
    /// queue families share every resource.
    std::string file;
    /// Go on where a shader follows a device address that lies in no buffer.
    bool allows_stray_addresses = false;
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
    std::vector<backends::ValidationMessage> messages;
    /// The calls that the trace could not express, and so were left out.
    std::vector<std::string> unsupported;
    /// One line for each submission, present or wait that nothing would ever have let go on.
    std::vector<std::string> stuck;
    /// One line for each thing that the device lacks, and that something like it stood in for.
    std::vector<std::string> substitutions;
    /// False if the trace was cut off.
    bool complete = true;
    /// It ran on the device and the driver that the program did.
    bool is_capturing_driver = false;
    backends::GpuTimes times;
};

/// Opens a trace so that a shuffle reaches across its submissions too.
TraceReader open_for_replay(const std::string& path, const ReplayOptions& options);

/// Replays the rest of a trace once. `on_output` may be empty; it gets the outputs in the trace's
/// order. Throws BadInput for a bad trace, and Unavailable if this machine can't run it.
ReplayResult replay(TraceReader& trace, const ReplayOptions& options,
                    const OutputHandler& on_output);

/// Replays one trace any number of times, each time from the start and with fresh resources. It
/// keeps the device, and with `time` the compiled pipelines.
class Replayer {
public:
    explicit Replayer(ReplayOptions options) : options_(std::move(options)) {}

    /// Each reader must be a new one of the same trace, whose barriers may have been rewritten.
    /// Messages add up over the runs.
    ReplayResult run(TraceReader& trace, const OutputHandler& on_output = {});

private:
    ReplayOptions options_;
    std::unique_ptr<backends::Backend> backend_;
};

} // namespace barrier::replay
