// A Direct3D 12 device with one queue and one fence of each kind.
#pragma once

#include "backends/d3d12/barriers/execution.h"
#include "backends/d3d12/runtime/loader.h"

namespace barrier::backends::d3d12 {

/// Throws Unavailable if there is no runtime.
std::vector<DeviceInfo> describe_devices();

class Device {
public:
    explicit Device(const BackendOptions& options);

    ID3D12Device* operator->() const { return handle_.get(); }
    [[nodiscard]] const DeviceInfo& info() const { return info_; }
    [[nodiscard]] const Runtime& runtime() const { return runtime_; }
    [[nodiscard]] bool uses_legacy_barriers() const { return legacy_; }
    [[nodiscard]] bool blends_all_alike() const { return blends_all_alike_; }

    /// False if the device doesn't know the question.
    template <class T> bool ask(D3D12_FEATURE feature, T& data) const {
        return SUCCEEDED(handle_->CheckFeatureSupport(feature, &data, sizeof data));
    }
    /// Throws Unavailable if the runtime has passed over a call or a state without an error.
    void require_nothing_ignored() const;

    void execute(const Execution& execution, ID3D12CommandList& list);
    [[nodiscard]] const FenceValues& submitted() const { return submitted_; }
    [[nodiscard]] bool has_reached(const FenceValues& values) const;
    /// Throws Unavailable if the device is lost or hangs.
    void wait(const FenceValues& values);
    /// After that, nothing that the device may still use can be released.
    [[nodiscard]] bool hangs() const { return hangs_; }

    [[nodiscard]] double milliseconds_per_tick() const;
    /// Of the debug layer, where there is one.
    [[nodiscard]] std::vector<ValidationMessage> messages() const;

private:
    struct Lane {
        Com<ID3D12CommandQueue> queue;
        Com<ID3D12Fence> fence;
    };

    Runtime runtime_;
    DeviceInfo info_;
    Com<ID3D12Device> handle_;
    bool legacy_ = true;
    bool hangs_ = false;
    bool blends_all_alike_ = false;
    std::array<Lane, 3> lanes_;
    FenceValues submitted_;
};

inline D3D12_COMMAND_LIST_TYPE list_type(QueueKind queue) {
    return std::array{D3D12_COMMAND_LIST_TYPE_DIRECT, D3D12_COMMAND_LIST_TYPE_COMPUTE,
                      D3D12_COMMAND_LIST_TYPE_COPY}
        .at(raw(queue));
}

void set_debug_name(ID3D12Object& object, const std::string& name);

} // namespace barrier::backends::d3d12
