#include "capture/layer/state/capture.h"

#include <cstdio>

#include <unistd.h>

#include "capture/layer/state/device.h"

namespace barrier::layer {

Capture::Capture(Device& owner, const Settings& chosen, const TraceInfo& info)
    : device(owner), settings(chosen), process(getpid()), file(chosen), builder(file, info),
      can_present(std::count(info.extensions.begin(), info.extensions.end(),
                             VK_KHR_SWAPCHAIN_EXTENSION_NAME) > 0),
      has_addresses(std::count(info.features.begin(), info.features.end(), "bufferDeviceAddress") >
                    0) {}

void Capture::finish() {
    if (!std::exchange(finished, true)) {
        builder.finish();
    }
}

void Capture::end_frame() {
    builder.flush();
    if (++frames == settings.frames) {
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
        if (capture->finished) {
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
