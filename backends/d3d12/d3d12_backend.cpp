// Joins the planner, which needs no device, to the executor.
#include "backends/d3d12/d3d12_backend.h"

#include "format/error.h"

#include "backends/d3d12/barriers/planner.h"
#include "backends/d3d12/device/executor.h"

namespace barrier::backends::d3d12 {
namespace {

class DeviceReadback final : public Readback {
public:
    explicit DeviceReadback(Device& device) : device_(device) {}

    [[nodiscard]] bool ready() const override { return device_.has_reached(delivery->done_at); }

    [[nodiscard]] std::vector<std::uint8_t> take() override {
        device_.wait(delivery->done_at);
        const MappedBuffer buffer = std::move(delivery->buffer);
        // Mapping again shows the device's writes where memory is not coherent.
        void* bytes = nullptr;
        check(buffer.resource->Map(0, nullptr, &bytes), "map a readback");
        return {buffer.bytes, buffer.bytes + buffer.size};
    }

    const std::shared_ptr<Delivery> delivery = std::make_shared<Delivery>();

private:
    Device& device_;
};

/// All that starts anew with the trace.
struct Run {
    Run(Device& device, Pipelines& pipelines, const Objects& objects, const BackendOptions& options)
        : executor(device, pipelines, objects, options),
          planner(objects,
                  {.legacy = device.uses_legacy_barriers(),
                   .use_copy_queue = !options.time,
                   .start = device.submitted(),
                   .copies_overlap = device.runtime().is_wine_vkd3d},
                  executor) {}

    Executor executor;
    Planner planner;
};

class D3d12Backend final : public Backend {
public:
    D3d12Backend(BackendOptions options, const Objects& objects)
        : options_(std::move(options)), state_(std::make_unique<State>(options_)) {
        restart(objects);
    }

    ~D3d12Backend() override {
        try {
            state_->device.wait(state_->device.submitted());
        } catch (const Unavailable&) {
            if (state_->device.hangs()) {
                std::ignore = state_.release();
            }
        }
    }

    [[nodiscard]] DeviceInfo device() const override { return state_->device.info(); }

    void restart(const Objects& objects) override {
        auto& [device, pipelines, run] = *state_;
        device.wait(device.submitted());
        run.reset();
        if (!pipelines || !options_.time) {
            pipelines.emplace(device);
        }
        run.emplace(device, *pipelines, objects, options_);
    }

    void submit(const Submission& submission, std::span<const Command* const> commands) override {
        planner().submit(submission, commands);
    }

    void apply(const Image& image) override { planner().apply(image); }
    void apply(const HostWrite& write) override { planner().apply(write); }
    void apply(const HostImageWrite& write) override { planner().apply(write); }
    void apply(const HostWait& wait) override { state_->device.wait(planner().awaited(wait)); }
    void apply(const HostSignal& signal) override { planner().apply(signal); }
    void apply(const HostSetEvent& event) override { planner().apply(event); }
    void apply(const HostResetQueries& reset) override { planner().apply(reset); }
    void apply(const Acquire& acquire) override { planner().apply(acquire); }
    void apply(const Present& /*nothing shows it*/) override {}

    void apply(const Retire& retire) override {
        planner().apply(retire);
        executor().retire(retire);
    }

    std::unique_ptr<Readback> read(const Present& present) override { return fetch(present); }
    std::unique_ptr<Readback> read(const Output& output) override { return fetch(output); }

    void end_frame(bool by_present) override {
        if (executor().timer) {
            executor().timer->end_frame(by_present);
        }
    }

    void finish() override {
        planner().flush();
        state_->device.wait(state_->device.submitted());
    }

    [[nodiscard]] GpuTimes times() const override {
        return executor().timer ? executor().timer->times() : GpuTimes{};
    }

    [[nodiscard]] std::vector<ValidationMessage> messages() const override {
        std::vector<ValidationMessage> all = state_->device.messages();
        if (const std::optional<RuleChecker>& rules = executor().rules) {
            all.insert(all.end(), rules->messages().begin(), rules->messages().end());
        }
        return all;
    }

    /// A wait for an event that is not set by then is refused.
    [[nodiscard]] std::vector<std::string> stuck() const override { return {}; }

private:
    struct State {
        explicit State(const BackendOptions& options) : device(options) {}

        Device device;
        std::optional<Pipelines> pipelines;
        std::optional<Run> run;
    };

    [[nodiscard]] Planner& planner() const { return state_->run->planner; }
    [[nodiscard]] Executor& executor() const { return state_->run->executor; }

    template <class T> std::unique_ptr<Readback> fetch(const T& record) {
        auto readback = std::make_unique<DeviceReadback>(state_->device);
        planner().read(record, readback->delivery);
        return readback;
    }

    BackendOptions options_;
    std::unique_ptr<State> state_;
};

} // namespace

std::vector<DeviceInfo> list_devices() {
    try {
        return describe_devices();
    } catch (const Unavailable&) {
        return {};
    }
}

std::unique_ptr<Backend> open_backend(const BackendOptions& options, const TraceInfo& /*trace*/,
                                      const Objects& objects) {
    return std::make_unique<D3d12Backend>(options, objects);
}

} // namespace barrier::backends::d3d12
