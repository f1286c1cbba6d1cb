#include "capture/d3d12/hooks/presents.h"

#include "capture/d3d12/hooks/start.h"

#include <cstdio>

#include "platform/module.h"
#include "sync/bytecode/vkd3d_shader.h"

namespace barrier::interposer {
namespace {

void finish_captures() { Registry::get().finish_all(); }
BARRIER_CALL_AT_EXIT(finish_captures)

} // namespace

void start_capture(void* device, const layer::Settings& settings, std::size_t name_unit_bytes) {
    const Nesting nesting;
    auto* const native = interface_of<ID3D12Device>(device);
    if (native == nullptr) {
        throw BadInput("the pointer is no ID3D12Device");
    }
    sync::vkd3d::library();
    const auto held = Registry::get().lock();
    if (const auto* known = Registry::get().find<DeviceState>(native);
        known != nullptr && !known->capture->has_ended()) {
        return;
    }
#ifdef _WIN32
    hook_swap_chains();
#endif
    hook_device(native);
    const auto capture = std::make_shared<Capture>(native, settings);
    capture->name_unit_bytes = name_unit_bytes;
    Registry::get().add<DeviceState>(native, capture);
}

void start_capture_of_program(void* device, std::size_t name_unit_bytes) noexcept {
    const layer::Settings settings = layer::Settings::from_environment();
    try {
        start_capture(device, settings, name_unit_bytes);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "barrier-tool: the device can't be recorded: %s\n", error.what());
        layer::TraceFile(settings, FrameRule::Presents).abandon();
    }
}

bool finish_capture(void* device) {
    const Nesting nesting;
    const void* const native = interface_of<ID3D12Device>(device);
    observe<DeviceState>(native, {}, [](DeviceState& state) {
        record_reached_waits(*state.capture);
        state.capture->finish();
    });
    const auto held = Registry::get().lock();
    const auto* state = Registry::get().find<DeviceState>(native);
    return state != nullptr && !state->capture->has_failed();
}

} // namespace barrier::interposer
