#include "backends/vulkan/resources/transfers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "format/error.h"
#include "format/formats.h"
#include "platform/system.h"

namespace barrier::backends::vulkan {
namespace {

constexpr std::uint64_t most_pending_bytes = 256 << 20;
constexpr Scope copy_reads{VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_READ_BIT};
constexpr Scope copy_writes{VK_PIPELINE_STAGE_2_COPY_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT};
constexpr Scope clear_writes{VK_PIPELINE_STAGE_2_CLEAR_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT};
// Versions of the specification and of the layer disagree on the stage of a fill.
constexpr Scope fill_writes{VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT};

/// A software device's memory is the process's own, and a page of it costs time only once it is
/// written. Programs allocate far more than they use.
bool has_lazy_pages(const Device& device) { return device.physical.info.kind == "software"; }

constexpr std::uint32_t depth_24_bits = 0xffffff;

std::uint32_t widened_depth(std::uint32_t depth) {
    return std::bit_cast<std::uint32_t>(
        static_cast<float>(static_cast<double>(depth & depth_24_bits) / depth_24_bits));
}

std::uint32_t narrowed_depth(std::uint32_t bits) {
    const double depth = std::bit_cast<float>(bits);
    return depth > 0 ? static_cast<std::uint32_t>(std::lround(std::min(depth, 1.0) * depth_24_bits))
                     : 0;
}

/// A copy leaves the top byte of each 24-bit depth undefined.
std::uint32_t masked_depth(std::uint32_t depth) { return depth & depth_24_bits; }

using WordChange = std::uint32_t (*)(std::uint32_t);

void change_words(std::span<std::uint8_t> bytes, WordChange change) {
    std::uint32_t word = 0;
    for (std::size_t at = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
        std::memcpy(&word, &bytes[at], sizeof word);
        word = change(word);
        std::memcpy(&bytes[at], &word, sizeof word);
    }
}

class FinishedReadback final : public Readback {
public:
    explicit FinishedReadback(std::vector<std::uint8_t> bytes) : bytes_(std::move(bytes)) {}
    [[nodiscard]] bool ready() const override { return true; }
    std::vector<std::uint8_t> take() override { return std::move(bytes_); }

private:
    std::vector<std::uint8_t> bytes_;
};

class StagedReadback final : public Readback {
public:
    StagedReadback(Queues& queues, Ticket ticket, std::shared_ptr<DeviceBuffer> buffer,
                   std::uint64_t size, WordChange change = nullptr)
        : queues_(queues), ticket_(ticket), buffer_(std::move(buffer)), size_(size),
          change_(change) {}

    [[nodiscard]] bool ready() const override { return queues_.finished(ticket_); }

    std::vector<std::uint8_t> take() override {
        queues_.wait(ticket_);
        const std::uint8_t* data = buffer_->memory.mapped();
        std::vector<std::uint8_t> bytes(data, data + size_);
        if (change_ != nullptr) {
            change_words(bytes, change_);
        }
        return bytes;
    }

private:
    Queues& queues_;
    Ticket ticket_;
    std::shared_ptr<DeviceBuffer> buffer_;
    std::uint64_t size_;
    WordChange change_;
};

std::uint64_t size_of(const Image& image, const ImageLayers& layers) {
    return packed_size(image.format, layers.aspects, mip_extent(image, layers.mip, layers.aspects),
                       layers.layers);
}

/// The layout in which to copy: the present one if that will do.
VkImageLayout copy_layout(VkImageLayout now, VkImageLayout dedicated) {
    return now == VK_IMAGE_LAYOUT_GENERAL ? now : dedicated;
}

/// Copies one layer at a time, since each has its own layout, and puts that layout back.
template <class Copy>
void copy_layers(VkCommandBuffer commands, const DeviceImage& image, BufferImageCopy region,
                 VkImageLayout dedicated, Scope before, Scope after, Copy copy) {
    const Scope during =
        dedicated == VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL ? copy_reads : copy_writes;
    const std::uint32_t layers = std::exchange(region.layers.layers, 1);
    for (std::uint32_t index = 0; index < layers; ++index, ++region.layers.first_layer) {
        const ImageLayers& layer = region.layers;
        const VkImageLayout now = image.layout(layer.aspects, layer.mip, layer.first_layer);
        const VkImageLayout layout = copy_layout(now, dedicated);
        BarrierCall()
            .image(before, during, image.handle, to_range(layer), now, layout)
            .record(commands);
        copy(layout, to_vk(region));
        BarrierCall()
            .image(during, after, image.handle, to_range(layer), layout, now)
            .record(commands);
        region.buffer_offset += packed_size(image.description.format, layer.aspects, region.extent);
    }
}

} // namespace

VkImageLayout DeviceImage::layout(Aspect aspect, std::uint32_t mip, std::uint32_t layer) const {
    const std::size_t plane = aspect == Aspect::Stencil ? 1 : 0;
    return layouts.at((plane * description.mips + mip) * description.layers + layer);
}

void DeviceImage::set_layout(const ImageRange& range, VkImageLayout layout) {
    for_each_flag(range.aspects, [&](Aspect aspect) {
        const std::size_t plane = aspect == Aspect::Stencil ? 1 : 0;
        for (std::uint32_t mip = range.first_mip; mip < range.first_mip + range.mips; ++mip) {
            const std::size_t row = (plane * description.mips + mip) * description.layers;
            for (std::uint32_t layer = 0; layer < range.layers; ++layer) {
                layouts.at(row + range.first_layer + layer) = layout;
            }
        }
    });
}

VkCommandBuffer Transfers::commands() {
    if (pending_ == nullptr) {
        pending_ = queues_.begin_commands(queues_.service_queue());
    }
    return pending_->handle;
}

std::shared_ptr<DeviceBuffer> Transfers::staged(std::span<const std::uint8_t> bytes) {
    if (pending_bytes_ > most_pending_bytes) {
        flush();
    }
    auto buffer = memory_.staging_buffer(bytes.size());
    std::copy(bytes.begin(), bytes.end(), buffer->memory.mapped());
    commands();
    pending_->keep_alive.push_back(buffer);
    pending_bytes_ += bytes.size();
    return buffer;
}

void Transfers::flush() {
    if (pending_ == nullptr) {
        return;
    }
    check(vkEndCommandBuffer(pending_->handle), "record a transfer");
    pending_bytes_ = 0;
    const Ticket ticket = queues_.submit({queues_.service_queue(), std::move(pending_)});
    // With one queue the transfers' own barriers are enough.
    if (device_.queues.size() > 1) {
        queues_.wait(ticket);
    }
}

void Transfers::zero(const DeviceBuffer& buffer, ByteRange bytes) {
    if (std::uint8_t* mapped = buffer.memory.mapped()) {
        if (has_lazy_pages(device_)) {
            platform::zero_lazily({mapped + bytes.offset, bytes.size});
        } else {
            std::memset(mapped + bytes.offset, 0, bytes.size);
        }
        return;
    }
    vkCmdFillBuffer(commands(), buffer.handle, bytes.offset, bytes.size, 0);
    BarrierCall().buffer(fill_writes, all_accesses, buffer.handle, bytes).record(commands());
}

void Transfers::zero(DeviceImage& image) {
    constexpr VkImageLayout target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const Image& description = image.description;
    const FormatInfo& format = format_info(description.format);
    const ImageRange whole = whole_range(description);
    const VkImageSubresourceRange range = to_vk(whole);
    const bool clearable = !format.compressed && format.planes.empty() && format.block.width == 1;
    const Scope writes = clearable ? clear_writes : copy_writes;
    BarrierCall()
        .image(no_work, writes, image.handle, whole, VK_IMAGE_LAYOUT_UNDEFINED, target)
        .record(commands());
    const VkClearValue zeros{};
    if (!clearable) {
        for_each_flag(whole.aspects, [&](Aspect aspect) {
            const auto source = staged(
                std::vector<std::uint8_t>(size_of(description, {aspect, 0, 0, whole.layers})));
            for (std::uint32_t mip = 0; mip < whole.mips; ++mip) {
                const VkBufferImageCopy copy =
                    to_vk(BufferImageCopy{.layers = {aspect, mip, 0, whole.layers},
                                          .extent = mip_extent(description, mip, aspect)});
                vkCmdCopyBufferToImage(commands(), source->handle, image.handle, target, 1, &copy);
            }
        });
    } else if (whole.aspects == Aspect::Color) {
        vkCmdClearColorImage(commands(), image.handle, target, &zeros.color, 1, &range);
    } else {
        vkCmdClearDepthStencilImage(commands(), image.handle, target, &zeros.depthStencil, 1,
                                    &range);
    }
    const VkImageLayout first = layout_in_use(description.initial_layout);
    BarrierCall()
        .image(writes, all_accesses, image.handle, whole, target, first)
        .record(commands());
    image.layouts.assign(std::size_t{2} * whole.mips * whole.layers, first);
}

void Transfers::write(const DeviceBuffer& buffer, std::span<const ByteRange> ranges,
                      std::span<const std::uint8_t> bytes) {
    std::uint8_t* mapped = buffer.memory.mapped();
    const auto source = mapped == nullptr ? staged(bytes) : nullptr;
    std::uint64_t position = 0;
    for (const ByteRange& range : ranges) {
        if (range.size == 0) {
            continue;
        }
        if (mapped != nullptr) {
            if (!has_lazy_pages(device_) ||
                std::memcmp(mapped + range.offset, bytes.data() + position, range.size) != 0) {
                std::memcpy(mapped + range.offset, bytes.data() + position, range.size);
            }
        } else {
            const VkBufferCopy copy{position, range.offset, range.size};
            vkCmdCopyBuffer(commands(), source->handle, buffer.handle, 1, &copy);
            BarrierCall()
                .buffer(copy_writes, all_accesses, buffer.handle, range)
                .record(commands());
        }
        position += range.size;
    }
}

/// What a copy to or from an image must wait for. The trace's host waits cover the copy itself, but
/// a change of layout must also wait for whatever still reads the image.
Scope Transfers::enter_transfer(const DeviceImage& image, const ImageLayers& layers,
                                VkImageLayout wanted) {
    if (image.description.samples > 1) {
        throw BadInput("the host can't read or write the multisampled image \"" +
                       image.description.name + "\"; resolve it first");
    }
    for (std::uint32_t layer = 0; layer < layers.layers; ++layer) {
        const VkImageLayout now =
            image.layout(layers.aspects, layers.mip, layers.first_layer + layer);
        if (copy_layout(now, wanted) != now) {
            if (device_.queues.size() > 1) {
                queues_.wait_for_all();
            }
            return {VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
        }
    }
    return no_work;
}

void Transfers::write(const DeviceImage& image, const HostImageWrite& region,
                      std::span<const std::uint8_t> bytes) {
    constexpr VkImageLayout target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    const Scope before = enter_transfer(image, region.layers, target);
    const auto source = staged(bytes);
    if (image.has_widened_depth && region.layers.aspects == Aspect::Depth) {
        change_words({source->memory.mapped(), bytes.size()}, widened_depth);
    }
    copy_layers(commands(), image,
                {.layers = region.layers, .offset = region.offset, .extent = region.extent}, target,
                before, all_accesses, [&](VkImageLayout layout, const VkBufferImageCopy& copy) {
                    vkCmdCopyBufferToImage(commands(), source->handle, image.handle, layout, 1,
                                           &copy);
                });
}

std::unique_ptr<Readback> Transfers::read(const DeviceBuffer& buffer,
                                          std::span<const ByteRange> ranges) {
    std::vector<VkBufferCopy> copies;
    std::vector<std::uint8_t> bytes;
    std::uint64_t size = 0;
    for (const ByteRange& range : ranges) {
        if (const std::uint8_t* mapped = buffer.memory.mapped()) {
            bytes.insert(bytes.end(), mapped + range.offset, mapped + range.offset + range.size);
        } else if (range.size != 0) {
            copies.push_back({range.offset, size, range.size});
            size += range.size;
        }
    }
    if (copies.empty()) {
        return std::make_unique<FinishedReadback>(std::move(bytes));
    }
    auto target = memory_.staging_buffer(size);
    vkCmdCopyBuffer(commands(), buffer.handle, target->handle, count_of(copies), copies.data());
    BarrierCall()
        .buffer(copy_writes, host_reads, target->handle, {0, size})
        .memory({copy_reads.stages}, {all_accesses.stages})
        .record(commands());
    pending_->keep_alive.push_back(target);
    const Ticket ticket = queues_.next_ticket(queues_.service_queue());
    flush();
    return std::make_unique<StagedReadback>(queues_, ticket, std::move(target), size);
}

std::shared_ptr<DeviceBuffer> Transfers::copy_out(CommandBuffer& into, const DeviceImage& image,
                                                  const ImageLayers& layers, Scope before,
                                                  Scope after) {
    const std::uint64_t size = size_of(image.description, layers);
    auto target = memory_.staging_buffer(size);
    const Extent3 extent = mip_extent(image.description, layers.mip, layers.aspects);
    copy_layers(into.handle, image, {.layers = layers, .extent = extent},
                VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, before, after,
                [&](VkImageLayout layout, const VkBufferImageCopy& copy) {
                    vkCmdCopyImageToBuffer(into.handle, image.handle, layout, target->handle, 1,
                                           &copy);
                });
    BarrierCall().buffer(copy_writes, host_reads, target->handle, {0, size}).record(into.handle);
    into.keep_alive.push_back(target);
    return target;
}

std::unique_ptr<Readback> Transfers::read(const DeviceImage& image, const ImageLayers& layers) {
    const Scope before = enter_transfer(image, layers, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    commands();
    auto target = copy_out(*pending_, image, layers, before, all_accesses);
    const Ticket ticket = queues_.next_ticket(queues_.service_queue());
    flush();
    WordChange change = nullptr;
    if (aspect_format(image.description.format, layers.aspects) == Format::X8D24UnormPack32) {
        change = image.has_widened_depth ? narrowed_depth : masked_depth;
    }
    return std::make_unique<StagedReadback>(queues_, ticket, std::move(target),
                                            size_of(image.description, layers), change);
}

std::unique_ptr<Readback> Transfers::read_in(Batch& batch, const DeviceImage& image, Scope after) {
    if (image.description.samples > 1 || aspects_of(image.description.format) != Aspect::Color) {
        throw BadInput("image \"" + image.description.name +
                       "\" is presented, but is no colour image with one sample");
    }
    const ImageLayers layers{Aspect::Color, 0, 0, 1};
    batch.commands = queues_.begin_commands(batch.queue);
    auto target = copy_out(*batch.commands, image, layers, after, {copy_reads.stages});
    check(vkEndCommandBuffer(batch.commands->handle), "record a frame's copy");
    return std::make_unique<StagedReadback>(queues_, queues_.next_ticket(batch.queue),
                                            std::move(target), size_of(image.description, layers));
}

} // namespace barrier::backends::vulkan
