#include "capture/layer/state/capture.h"

#include <algorithm>
#include <cstdio>

#include "capture/layer/state/device.h"

namespace barrier::layer {

namespace {

/// Only the program's end would show that it never presents though it could.
FrameRule likely_frame_rule(const TraceInfo& info) {
    return std::count(info.extensions.begin(), info.extensions.end(),
                      VK_KHR_SWAPCHAIN_EXTENSION_NAME) > 0
               ? FrameRule::Presents
               : FrameRule::HostWaits;
}

} // namespace

Capture::Capture(Device& owner, const Settings& chosen, const TraceInfo& info)
    : device(owner), settings(chosen), process(platform::own_process()),
      frame_rule(likely_frame_rule(info)), file(chosen, frame_rule), builder(file, info),
      has_addresses(std::count(info.features.begin(), info.features.end(), "bufferDeviceAddress") >
                    0) {}

void Capture::finish() {
    if (!file.has_ended()) {
        builder.finish();
    }
}

void Capture::end_frame() {
    builder.flush();
    // A further wait for work in flight would still belong to this frame.
    const bool may_go_on =
        frame_rule == FrameRule::HostWaits &&
        std::any_of(queues.states.begin(), queues.states.end(),
                    [](const auto& queue) { return !queue.second.in_flight.empty(); });
    if (file.has_all_frames() && !may_go_on) {
        finish();
    }
}

void Capture::unsupported(const std::string& call) {
    if (unsupported_since_submit.insert(call).second) {
        builder.write(Unsupported{call});
    }
}

Device::Device() = default;
Device::~Device() = default;

void Device::record(const void* caller, const void* data,
                    void (*hook)(const void*, Capture&)) noexcept {
    const std::lock_guard lock(mutex);
    if (!capture) {
        return;
    }
    try {
        capture->caller = caller;
        hook(data, *capture);
        if (capture->file.has_ended()) {
            capture.reset();
        }
    } catch (...) {
        give_up();
    }
}

void Device::give_up() noexcept {
    try {
        throw;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "barrier-tool: the recording ends here: %s\n", error.what());
    } catch (...) {
        std::fputs("barrier-tool: the recording ends here\n", stderr);
    }
    if (capture) {
        capture->file.abandon();
    }
    capture.reset();
}

VkResult Device::returned(VkResult result) noexcept {
    if (result == VK_ERROR_DEVICE_LOST) {
        record_call(*this, nullptr, [](Capture& ending) {
            std::fputs("barrier-tool: the device was lost; the trace ends here, and holds all that "
                       "was submitted\n",
                       stderr);
            ending.finish();
        });
    }
    return result;
}

} // namespace barrier::layer
