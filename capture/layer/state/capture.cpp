#include "capture/layer/state/capture.h"

#include <algorithm>
#include <cstdio>

#include "capture/layer/state/device.h"

namespace barrier::layer {

namespace {

bool has_name(const std::vector<std::string>& names, std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

FrameRule likely_frame_rule(const TraceInfo& info, FrameEnd::Kind chosen) {
    // Only the program's end would show that it never presents though it could.
    const bool may_present = has_name(info.extensions, VK_KHR_SWAPCHAIN_EXTENSION_NAME) ||
                             has_name(info.extensions, "VK_EXT_frame_boundary");
    return chosen == FrameEnd::Waits || (chosen == FrameEnd::Automatic && !may_present)
               ? FrameRule::HostWaits
               : FrameRule::Presents;
}

} // namespace

Capture::Capture(Device& owner, const Settings& chosen, const TraceInfo& info)
    : device(owner), settings(chosen), process(platform::own_process()),
      frame_rule(likely_frame_rule(info, chosen.frame_end.kind)), file(chosen, frame_rule),
      builder(file, info), has_addresses(has_name(info.features, "bufferDeviceAddress")),
      has_feedback(has_name(info.features, "transformFeedback")),
      has_implicit_transfers(has_name(info.features, "maintenance9")) {}

void Capture::finish() {
    if (!file.has_ended()) {
        builder.finish();
    }
}

void Capture::end_frame(bool by_present) {
    builder.flush();
    // A further wait for work in flight would still belong to this frame.
    const bool may_go_on = !by_present && std::any_of(queues.states.begin(), queues.states.end(),
                                                      [](const auto& queue) {
                                                          return !queue.second.in_flight.empty();
                                                      });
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

void Device::record(const platform::Caller& caller, const void* data,
                    void (*hook)(const void*, Capture&)) noexcept {
    const std::lock_guard lock(mutex);
    if (!capture) {
        return;
    }
    try {
        capture->caller = caller;
        hook(data, *capture);
        if (capture->file.has_ended()) {
            const Settings settings = capture->settings;
            const bool has_all_frames = capture->file.has_all_frames();
            capture.reset();
            if (has_all_frames) {
                settings.exit_if_asked();
            }
        }
    } catch (...) {
        give_up();
    }
}

void Device::give_up() noexcept {
    is_waiting = false;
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
        record_call(*this, {}, [](Capture& ending) {
            std::fputs("barrier-tool: the device was lost; the trace ends here, and holds all that "
                       "was submitted\n",
                       stderr);
            ending.finish();
        });
    }
    return result;
}

} // namespace barrier::layer
