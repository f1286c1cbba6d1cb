// Starts a trace in the middle of a program: lets the device finish, and stores what its buffers
// and images then hold.
#include <stdexcept>

#include "capture/layer/calls/own_copies.h"
#include "capture/layer/state/capture.h"
#include "format/formats.h"

namespace barrier::layer {
namespace {

constexpr std::uint64_t largest_fetch = 16 << 20;
constexpr std::uint64_t fetched_at_once = 64 << 20;

/// Copies contents out of the device and into the trace, a batch at a time.
class Fetcher {
public:
    Fetcher(Capture& capture, const sync::StateAtCut& state, sync::CutWriter& writer)
        : capture_(capture), state_(state), writer_(writer) {}

    void add(VkBuffer handle, const Buffer& buffer) {
        for (std::uint64_t offset = 0; offset < buffer.size; offset += largest_fetch) {
            const ByteRange bytes{offset, std::min(buffer.size - offset, largest_fetch)};
            add({.what = {.buffer = buffer.id, .ranges = {bytes}},
                 .bytes = bytes.size,
                 .buffer = handle});
        }
    }

    void add(VkImage handle, const Image& image) {
        for (const sync::ImagePart& part : sync::image_parts(image, whole_range(image))) {
            const auto [id, aspect, mip, layer] = part;
            const Layout layout = state_.layout(image, part);
            if (layout != Layout::Undefined && layout != Layout::Preinitialized) {
                const Extent3 extent = mip_extent(image, mip, aspect);
                const auto [aspects, now] = layout_on_device(image, part);
                add({.what = {.image = id, .layers = {aspect, mip, layer, 1}},
                     .bytes = packed_size(image.format, aspect, extent),
                     .image = handle,
                     .extent = extent,
                     .aspects = aspects,
                     .layout = now});
            }
        }
    }

    void flush() {
        if (batch_.empty()) {
            return;
        }
        OwnCopies copies(capture_.device);
        const std::uint8_t* fetched = capture_.settings.contents ? run(copies) : nullptr;
        for (const Fetch& fetch : std::exchange(batch_, {})) {
            std::vector<std::uint8_t> bytes;
            if (fetched != nullptr) {
                bytes.assign(fetched + fetch.offset, fetched + fetch.offset + fetch.bytes);
            }
            writer_.write_contents(fetch.what, fetched != nullptr ? &bytes : nullptr);
        }
        size_ = 0;
    }

private:
    struct Fetch {
        Output what;
        std::uint64_t bytes;
        VkBuffer buffer{};
        VkImage image{};
        Extent3 extent{};
        Aspect aspects{};
        VkImageLayout layout{};
        std::uint64_t offset = 0;
    };

    void add(Fetch fetch) {
        if (size_ + fetch.bytes > fetched_at_once) {
            flush();
        }
        fetch.offset = std::exchange(size_, size_ + OwnCopies::room_for(fetch.bytes));
        batch_.push_back(std::move(fetch));
    }

    /// With the aspects that a barrier must name. A program that has given depth and stencil
    /// layouts which no one layout stands for has the feature that lets them go apart.
    [[nodiscard]] std::pair<Aspect, VkImageLayout> layout_on_device(const Image& image,
                                                                    sync::ImagePart part) const {
        const Aspect aspect = std::get<Aspect>(part);
        const Layout own = state_.layout(image, part);
        if (!any(aspect & depth_and_stencil)) {
            return {Aspect::Color, vulkan_layout(own).value_or(VK_IMAGE_LAYOUT_GENERAL)};
        }
        if (aspects_of(image.format) == depth_and_stencil) {
            std::get<Aspect>(part) = depth_and_stencil & ~aspect;
            const Layout other = state_.layout(image, part);
            if (const auto both = aspect == Aspect::Depth ? vulkan_layout(own, other)
                                                          : vulkan_layout(other, own)) {
                return {depth_and_stencil, *both};
            }
        }
        return {aspect, vulkan_layout(own, own).value_or(VK_IMAGE_LAYOUT_GENERAL)};
    }

    /// Only one that can draw can copy all there is.
    [[nodiscard]] std::pair<VkQueue, std::uint32_t> ablest_queue() const {
        std::pair<VkQueue, std::uint32_t> best{};
        std::optional<QueueKind> best_kind;
        for (const auto& [handle, id] : capture_.queues.ids) {
            if (const QueueKind kind = capture_.file.objects().get(id).kind;
                !best_kind || kind < *best_kind) {
                best = {handle, capture_.queues.states.at(id).family};
                best_kind = kind;
            }
        }
        return best;
    }

    const std::uint8_t* run(OwnCopies& copies) const {
        const auto [queue, family] = ablest_queue();
        if (!copies.begin(size_, family)) {
            throw std::runtime_error("the device has no room for a copy of what it holds");
        }
        for (const Fetch& fetch : batch_) {
            const ImageLayers& layers = fetch.what.layers;
            if (fetch.buffer != VK_NULL_HANDLE) {
                copies.copy(fetch.buffer, {fetch.what.ranges[0].offset, fetch.offset, fetch.bytes});
            } else {
                copies.copy(
                    fetch.image, raw(fetch.aspects), fetch.layout,
                    {.bufferOffset = fetch.offset,
                     .imageSubresource = {raw(layers.aspects), layers.mip, layers.first_layer, 1},
                     .imageExtent = std::bit_cast<VkExtent3D>(fetch.extent)});
            }
        }
        const std::uint8_t* fetched = copies.submit(queue) ? copies.wait() : nullptr;
        if (fetched == nullptr) {
            throw std::runtime_error("the device failed to copy what it holds");
        }
        return fetched;
    }

    Capture& capture_;
    const sync::StateAtCut& state_;
    sync::CutWriter& writer_;
    std::vector<Fetch> batch_;
    std::uint64_t size_ = 0;
};

void start_trace(Capture& capture) {
    capture.host_memory.restart(capture.settings.contents);
    for (auto& [id, queue] : capture.queues.states) {
        for (InFlight& work : queue.in_flight) {
            work.touches.clear();
        }
    }
    const std::set<ImageId> overlaid =
        capture.file.prelude()->overlaid_images(capture.file.objects());
    // What the host has mapped is recorded when work first reads it.
    const auto needs_fetching = [&](const auto& resource) {
        return capture.is_alive(resource.heap) &&
               !capture.host_memory.can_read(object_id(resource.id));
    };
    capture.file.start([&](const sync::CutPlan& plan, sync::CutWriter& writer) {
        Fetcher fetcher(capture, plan.state, writer);
        for (const auto& [handle, buffer] : capture.resources.buffers) {
            if (needs_fetching(buffer) &&
                !any(buffer.usage & BufferUsage::AccelerationStructureStorage)) {
                fetcher.add(handle, buffer);
            }
        }
        std::set<ImageId> twins;
        for (const auto& [handle, image] : capture.resources.images) {
            if (needs_fetching(image) && can_be_fetched(image.usage, image.samples) &&
                !overlaid.contains(image.id) &&
                twins.insert(plan.state.twins.first_of(image.id)).second) {
                fetcher.add(handle, image);
            }
        }
        fetcher.flush();
    });
}

} // namespace

void start_if_due(Device& device) {
    bool is_due = false;
    if (device.is_waiting) {
        record_call(device, {}, [&](Capture& capture) {
            is_due = capture.file.is_due() && !work_needs_the_program(capture);
        });
    }
    if (is_due) {
        const std::lock_guard all_queues(device.queues_mutex);
        if (device.returned(device.next.DeviceWaitIdle(device.handle)) == VK_SUCCESS) {
            // The lock stays held while the copies run, so that no thread destroys what they read.
            record_call(device, {}, [](Capture& capture) { start_trace(capture); });
            device.is_waiting = false;
        }
    }
}

} // namespace barrier::layer
