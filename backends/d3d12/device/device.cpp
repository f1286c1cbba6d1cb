#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "backends/common/device_lost.h"
#include "backends/common/device_names.h"

#include "backends/d3d12/device/device.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::chrono::seconds longest_wait{120};
constexpr GUID debug_name_guid = {
    0x429b8c22, 0x9188, 0x4b0c, {0x87, 0x42, 0xac, 0xb0, 0xbf, 0x85, 0xc2, 0x00}};

bool has_enhanced_barriers(ID3D12Device& device) {
    D3D12_FEATURE_DATA_D3D12_OPTIONS12 options{};
    return SUCCEEDED(device.CheckFeatureSupport(D3D12_FEATURE_D3D12_OPTIONS12, &options,
                                                sizeof options)) &&
           options.EnhancedBarriersSupported != FALSE;
}

/// The device is null if the description names a problem.
std::pair<DeviceInfo, Com<ID3D12Device>> open_adapter(const Adapter& adapter) {
    DeviceInfo info = adapter.info;
    info.backend = "d3d12";
    info.api_version = "11_0";
    HRESULT result = S_OK;
    Com<ID3D12Device> device = try_create<ID3D12Device>(adapter.create_device, &result);
    if (device) {
        info.barrier_model = has_enhanced_barriers(*device) ? "enhanced and legacy" : "legacy";
    } else {
        info.problem = fmt::format("no device of feature level 11_0 (HRESULT {:#x})",
                                   static_cast<std::uint32_t>(result));
    }
    return {info, device};
}

} // namespace

void check(HRESULT result, const std::string& what) {
    if (FAILED(result)) {
        throw Unavailable(fmt::format("Direct3D 12 failed to {}: {}HRESULT {:#x}", what,
                                      result == E_OUTOFMEMORY ? "out of memory, " : "",
                                      static_cast<std::uint32_t>(result)));
    }
}

void set_debug_name(ID3D12Object& object, const std::string& name) {
    object.SetPrivateData(debug_name_guid, static_cast<UINT>(name.size()), name.c_str());
}

std::vector<DeviceInfo> describe_devices() {
    std::vector<DeviceInfo> devices;
    for (const Adapter& adapter : load_runtime().adapters) {
        devices.push_back(open_adapter(adapter).first);
    }
    return devices;
}

Device::Device(const BackendOptions& options) : runtime_(load_runtime()) {
    if (options.validate) {
        if (const auto debug = try_create<ID3D12Debug>(runtime_.get_debug_interface)) {
            debug->EnableDebugLayer();
        }
    }
    std::vector<DeviceInfo> passed_over;
    for (auto each = runtime_.adapters.begin(); each != runtime_.adapters.end() && !handle_;
         ++each) {
        info_ = each->info;
        if (is_named(info_, options.device)) {
            std::tie(info_, handle_) = open_adapter(*each);
        }
        passed_over.push_back(info_);
    }
    if (!handle_) {
        throw_no_device("Direct3D 12", options.device, passed_over);
    }
    if (const Com<ID3D12InfoQueue> log = query<ID3D12InfoQueue>(*handle_)) {
        // By default the log holds 1,024 messages, and mere warnings push errors out of it.
        log->SetMessageCountLimit(UINT64_MAX);
        D3D12_MESSAGE_SEVERITY kept[] = {D3D12_MESSAGE_SEVERITY_CORRUPTION,
                                         D3D12_MESSAGE_SEVERITY_ERROR};
        D3D12_INFO_QUEUE_FILTER filter{};
        filter.AllowList.NumSeverities = std::size(kept);
        filter.AllowList.pSeverityList = kept;
        log->PushStorageFilter(&filter);
    }
    legacy_ = options.barriers == BarrierModel::Legacy || !has_enhanced_barriers(*handle_);
    if (legacy_ && options.barriers == BarrierModel::Enhanced) {
        throw Unavailable(fmt::format("{} on {} lacks Enhanced Barriers; use --barriers legacy",
                                      info_.driver, info_.name));
    }
    info_.barrier_model = legacy_ ? "legacy" : "enhanced";
    for (const QueueKind kind : all_queues) {
        const D3D12_COMMAND_QUEUE_DESC description{list_type(kind)};
        lanes_.at(raw(kind)) = {create<ID3D12CommandQueue>("a queue",
                                                           [&](REFIID iid, void** out) {
                                                               return handle_->CreateCommandQueue(
                                                                   &description, iid, out);
                                                           }),
                                create<ID3D12Fence>("a fence", [&](REFIID iid, void** out) {
                                    return handle_->CreateFence(0, D3D12_FENCE_FLAG_NONE, iid, out);
                                })};
    }
}

void Device::require_full_runtime(const std::string& feature) const {
    if (runtime_.is_wine_vkd3d) {
        refuse(feature + " on " + info_.driver);
    }
}

void Device::execute(const Execution& execution, ID3D12CommandList& list) {
    // WineHQ's vkd3d lets two calls of one queue overlap, and drops some waits between queues.
    if (runtime_.is_wine_vkd3d) {
        FenceValues earlier = execution.waits;
        earlier[execution.queue] = submitted_[execution.queue];
        wait(earlier);
    }
    const Lane& lane = lanes_.at(raw(execution.queue));
    for (const QueueKind other : all_queues) {
        if (execution.waits[other] != 0) {
            check(lane.queue->Wait(lanes_.at(raw(other)).fence.get(), execution.waits[other]),
                  "wait for a queue");
        }
    }
    ID3D12CommandList* const lists[] = {&list};
    lane.queue->ExecuteCommandLists(1, lists);
    check(lane.queue->Signal(lane.fence.get(), execution.signal), "signal a fence");
    submitted_[execution.queue] = execution.signal;
}

bool Device::has_reached(const FenceValues& values) const {
    return std::ranges::all_of(all_queues, [&](QueueKind queue) {
        return lanes_.at(raw(queue)).fence->GetCompletedValue() >= values[queue];
    });
}

void Device::wait(const FenceValues& values) {
    using Clock = std::chrono::steady_clock;
    const auto require_alive = [&] {
        if (const HRESULT reason = handle_->GetDeviceRemovedReason(); FAILED(reason)) {
            throw DeviceLost(fmt::format("{} was lost: HRESULT {:#x}", info_.name,
                                         static_cast<std::uint32_t>(reason)));
        }
    };
    // Polling needs no event object, of which each runtime has a kind of its own.
    for (const Clock::time_point start = Clock::now(); !has_reached(values);) {
        const Clock::duration waited = Clock::now() - start;
        if (hangs_ || waited > longest_wait) {
            hangs_ = true;
            throw DeviceLost(fmt::format("{} hangs: a submission has run for {} seconds",
                                         info_.name, longest_wait.count()));
        }
        require_alive();
        std::this_thread::sleep_for(waited / 16 + std::chrono::microseconds(20));
    }
    require_alive();
}

double Device::milliseconds_per_tick() const {
    UINT64 frequency = 0;
    check(lanes_[0].queue->GetTimestampFrequency(&frequency), "read timestamps");
    return 1e3 / static_cast<double>(frequency);
}

std::vector<ValidationMessage> Device::messages() const {
    std::vector<ValidationMessage> messages;
    const Com<ID3D12InfoQueue> log = query<ID3D12InfoQueue>(*handle_);
    for (UINT64 index = 0; log && index < log->GetNumStoredMessages(); ++index) {
        SIZE_T size = 0;
        log->GetMessage(index, nullptr, &size);
        std::vector<D3D12_MESSAGE> storage(size / sizeof(D3D12_MESSAGE) + 1);
        D3D12_MESSAGE& message = storage[0];
        if (FAILED(log->GetMessage(index, &message, &size)) ||
            message.Severity > D3D12_MESSAGE_SEVERITY_ERROR) {
            continue;
        }
        const std::string id = fmt::format("D3D12-debug-layer-{}", static_cast<int>(message.ID));
        const auto known = std::ranges::find(messages, id, &ValidationMessage::id);
        if (known != messages.end()) {
            ++known->count;
        } else {
            messages.push_back({id, message.pDescription});
        }
    }
    return messages;
}

} // namespace barrier::backends::d3d12
