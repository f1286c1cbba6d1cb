// What replay needs of a graphics API, in the trace's terms.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "format/objects.h"

namespace barrier::backends {

struct DeviceInfo {
    std::string backend;
    std::string name;
    std::string kind; ///< discrete, integrated, virtual, software or other
    std::string driver;
    std::string api_version;
    std::string barrier_model;
    /// Why no trace can replay on it. Empty if it is usable.
    std::string problem;
    /// As in TraceInfo.
    std::string driver_id;
};

/// Which of Direct3D 12's two kinds of barriers to issue.
enum class BarrierModel { Best, Enhanced, Legacy };

struct BackendOptions {
    std::string device;
    bool validate = false;
    bool time = false;
    bool time_labels = false;
    /// See ReplayOptions.
    bool as_discrete = false;
    BarrierModel barriers = BarrierModel::Best;
    /// See ReplayOptions.
    bool allows_stray_addresses = false;
};

/// All messages of the API's validation that share an id.
struct ValidationMessage {
    std::string id;
    std::string text; ///< of the first
    std::uint64_t count = 1;
};

/// The time that the device spent on a trace's own submissions, in milliseconds.
struct GpuTimes {
    double total = 0;
    std::vector<double> frames;
    std::map<std::string, double> labels;
};

/// How the queues of a trace share its resources. Twins go by the first of them.
struct QueueSharing {
    /// Those whose ownership transfers a device can make as they were recorded.
    std::set<BufferId> buffers;
    std::set<ImageId> images;
    /// What the queues of each of the trace's families can do.
    std::map<std::uint32_t, QueueKind> families;
    /// The kinds of queue that use an image. Replay's own copies count as those of a graphics
    /// queue.
    std::map<ImageId, std::set<QueueKind>> users;
};

/// Bytes on their way from the device. It must not outlive its backend.
class Readback {
public:
    virtual ~Readback() = default;
    [[nodiscard]] virtual bool ready() const = 0;
    /// Waits for this copy alone. Buffer ranges come back to back, and texels tightly packed.
    [[nodiscard]] virtual std::vector<std::uint8_t> take() = 0;
};

/// Takes the records of a trace in the order that TraceReader gives them. It finds the objects that
/// they name by itself. Whatever the device can't do throws Unavailable.
class Backend {
public:
    virtual ~Backend() = default;

    [[nodiscard]] virtual DeviceInfo device() const = 0;

    /// Called before the first record, if the trace can be read twice. `find` reads all of it, so a
    /// device that has no use for the answer doesn't ask.
    virtual void look_ahead(const std::function<QueueSharing()>& /*find*/) {}

    /// Runs `commands` in place of the submission's lists, if there are any.
    virtual void submit(const Submission& submission, std::span<const Command* const> commands) = 0;

    /// Takes the definition of an image, which may keep the contents of a twin alive.
    virtual void apply(const Image& image) = 0;
    virtual void apply(const HostWrite& write) = 0;
    virtual void apply(const HostImageWrite& write) = 0;
    virtual void apply(const HostWait& wait) = 0;
    virtual void apply(const HostSignal& signal) = 0;
    virtual void apply(const HostSetEvent& event) = 0;
    virtual void apply(const HostResetQueries& queries) = 0;
    virtual void apply(const Acquire& acquire) = 0;
    virtual void apply(const Retire& retire) = 0;

    /// Neither waits for more than the trace does: that would hide hazards.
    [[nodiscard]] virtual std::unique_ptr<Readback> read(const Present& present) = 0;
    [[nodiscard]] virtual std::unique_ptr<Readback> read(const Output& output) = 0;
    /// Presents without reading the frame.
    virtual void apply(const Present& present) = 0;

    /// Starts the same trace anew, from another reader. A backend that times keeps its pipelines.
    virtual void restart(const Objects& objects) = 0;
    /// Closes a frame of times(). The first present joins the frames that host waits have closed.
    virtual void end_frame(bool by_present) = 0;
    /// Waits for all work. Afterwards the results below are whole.
    virtual void finish() = 0;

    [[nodiscard]] virtual GpuTimes times() const = 0;
    [[nodiscard]] virtual std::vector<ValidationMessage> messages() const = 0;
    /// One line for each wait within a submission that was left out because it would never end.
    [[nodiscard]] virtual std::vector<std::string> stuck() const = 0;
    /// One line for each thing that the device lacks, and that something like it stood in for.
    [[nodiscard]] virtual std::vector<std::string> substitutions() const { return {}; }
};

} // namespace barrier::backends
