#include "backends/vulkan/resources/resources.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/formats.h"

namespace barrier::backends::vulkan {
namespace {

constexpr BufferUsage buffer_usages = BufferUsage::UniformTexelBuffer |
                                      BufferUsage::StorageTexelBuffer | BufferUsage::UniformBuffer |
                                      BufferUsage::StorageBuffer | BufferUsage::IndexBuffer |
                                      BufferUsage::VertexBuffer | BufferUsage::IndirectBuffer;

ImageUsage view_usages(const Device& device) {
    using enum ImageUsage;
    return Sampled | Storage | ColorAttachment | DepthStencilAttachment | InputAttachment |
           (device.features.has("attachmentFragmentShadingRate") ? FragmentShadingRateAttachment
                                                                 : None);
}

constexpr VkImageCreateFlags image_flags =
    VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
    VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT |
    VK_IMAGE_CREATE_EXTENDED_USAGE_BIT | VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT;

/// Room for a device that rounds up the size of a heap's last buffer, and the largest alignment
/// that any asks of a buffer.
constexpr std::uint64_t heap_slack = 64 << 10;

std::uint64_t whole_words(std::uint64_t bytes) { return (bytes + 3) / 4 * 4; }

Placement placement_of(const Buffer& buffer) {
    return buffer.host_visible ? Placement::HostBuffer : Placement::DeviceBuffer;
}

} // namespace

bool Resources::place_in_heap(const Buffer& description, DeviceBuffer& buffer) {
    const VkMemoryRequirements needs = memory_.needs_of(buffer.handle);
    const std::uint64_t heap_size = objects_.get(description.heap).size;
    const std::uint64_t start = description.heap_offset;
    if (start % needs.alignment != 0 || needs.size > description.size + heap_slack) {
        return false;
    }
    DeviceHeap& heap = heaps_[description.heap];
    if (heap.memory.block == nullptr) {
        memory_.require_room(heap_size);
        heap.memory = memory_.allocate({heap_size + heap_slack, heap_slack, needs.memoryTypeBits},
                                       placement_of(description));
    }
    if ((needs.memoryTypeBits >> heap.memory.block->type & 1U) == 0) {
        return false;
    }
    buffer.memory = {heap.memory.block, heap.memory.offset + start};
    memory_.bind(buffer);
    for (const Span fresh : heap.covered.cover({start, start + whole_words(description.size)})) {
        transfers_.zero(buffer, {fresh.begin - start, fresh.size()});
    }
    return true;
}

void Resources::refuse_lost_overlap(const Buffer& description, bool placed) {
    const auto refuse_if_overlapping = [&](BufferId id) {
        const Buffer& other = objects_.get(id);
        if (other.heap == description.heap &&
            other.heap_offset < description.heap_offset + description.size &&
            description.heap_offset < other.heap_offset + other.size) {
            device_.lacks(fmt::format("a buffer alignment that lets \"{}\" overlap \"{}\"",
                                      objects_.name(description.id), objects_.name(id)));
        }
    };
    if (placed) {
        std::for_each(displaced_.begin(), displaced_.end(), refuse_if_overlapping);
        return;
    }
    for (const auto& entry : buffers_) {
        refuse_if_overlapping(entry.first);
    }
    displaced_.insert(description.id);
}

const DeviceBuffer& Resources::buffer(BufferId id) {
    if (const auto found = buffers_.find(id); found != buffers_.end()) {
        return found->second;
    }
    const Buffer& description = objects_.get(id);
    BufferUsage usage = description.usage & buffer_usages;
    // What was HLSL reads its structured buffers as texels.
    if (any(usage & BufferUsage::StorageBuffer)) {
        usage |= BufferUsage::UniformTexelBuffer | BufferUsage::StorageTexelBuffer;
    }
    const bool addressed =
        device_.features.has("bufferDeviceAddress") &&
        (description.address != 0 || any(description.usage & BufferUsage::ShaderDeviceAddress));
    usage |= addressed ? BufferUsage::ShaderDeviceAddress : BufferUsage::None;
    if (device_.features.has("accelerationStructure")) {
        usage |= description.usage & BufferUsage::AccelerationStructureBuildInputReadOnly;
    }
    if (device_.features.has("transformFeedback")) {
        usage |= description.usage & (BufferUsage::TransformFeedbackBuffer |
                                      BufferUsage::TransformFeedbackCounterBuffer);
    }
    if (device_.features.has("conditionalRendering")) {
        usage |= description.usage & BufferUsage::ConditionalRendering;
    }
    DeviceBuffer buffer{.handle = memory_.make_buffer(description.size, raw(usage),
                                                      sharing_ && sharing_->buffers.contains(id))};
    device_.instance.label(device_, VK_OBJECT_TYPE_BUFFER, buffer.handle, objects_.name(id));
    const bool in_heap = description.heap != HeapId::None;
    const bool placed = in_heap && place_in_heap(description, buffer);
    if (in_heap) {
        refuse_lost_overlap(description, placed);
    }
    if (!placed) {
        VkMemoryRequirements needs = memory_.needs_of(buffer.handle);
        needs.alignment = std::max(needs.alignment, addressed ? address_alignment : 1);
        buffer.memory = memory_.allocate(needs, placement_of(description));
        memory_.bind(buffer);
        transfers_.zero(buffer, {0, std::max<std::uint64_t>(whole_words(description.size), 4)});
    }
    buffer.address = addressed ? memory_.address_of(buffer.handle) : 0;
    return buffers_[id] = std::move(buffer);
}

/// The host reaches texels only by copies here, so even a linear image is best made optimal.
VkImageTiling Resources::choose_tiling(const VkImageCreateInfo& info, ImageId id) const {
    for (const VkImageTiling tiling : {VK_IMAGE_TILING_OPTIMAL, VK_IMAGE_TILING_LINEAR}) {
        VkImageFormatProperties most;
        if (vkGetPhysicalDeviceImageFormatProperties(device_.physical.handle, info.format,
                                                     info.imageType, tiling, info.usage, info.flags,
                                                     &most) == VK_SUCCESS &&
            info.extent.width <= most.maxExtent.width &&
            info.extent.height <= most.maxExtent.height &&
            info.extent.depth <= most.maxExtent.depth && info.mipLevels <= most.maxMipLevels &&
            info.arrayLayers <= most.maxArrayLayers && (info.samples & most.sampleCounts) != 0) {
            return tiling;
        }
    }
    const Image& image = objects_.get(id);
    device_.lacks(fmt::format(
        "an image like \"{}\" ({}, {}x{}x{}, {} mips, {} layers, {} samples, usage {})",
        objects_.name(id), to_string(image.format), image.extent.width, image.extent.height,
        image.extent.depth, image.mips, image.layers, image.samples, to_string(image.usage)));
}

/// Those that share an image. Sharing can cost a device the image's compression.
std::vector<std::uint32_t> Resources::families_of(ImageId first_twin) const {
    if (!sharing_) {
        return device_.families();
    }
    std::set<std::uint32_t> families;
    const auto users = sharing_->users.find(first_twin);
    if (users != sharing_->users.end() && !sharing_->images.contains(first_twin)) {
        for (const QueueKind kind : users->second) {
            families.insert(device_.queue_for(kind).family);
        }
    }
    return {families.begin(), families.end()};
}

DeviceImage& Resources::image(ImageId id) {
    const ImageId first_twin = twins_.first_of(id);
    if (const auto found = images_.find(first_twin); found != images_.end()) {
        return found->second;
    }
    const Image& description = objects_.get(id);
    const Format format = device_.stand_in_for(description.format);
    if (format != description.format) {
        replaced_formats_.insert(description.format);
    }
    VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                           .flags = raw(description.flags) & image_flags,
                           .imageType = static_cast<VkImageType>(description.type),
                           .format = to_vk(format),
                           .extent = to_vk(description.extent),
                           .mipLevels = description.mips,
                           .arrayLayers = description.layers,
                           .samples = static_cast<VkSampleCountFlagBits>(description.samples),
                           .usage = raw((description.usage & view_usages(device_)) |
                                        ImageUsage::TransferSrc | ImageUsage::TransferDst)};
    device_.require("image2DViewOf3D",
                    (info.flags & VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT) != 0);
    const std::vector<std::uint32_t> families = families_of(first_twin);
    Device::share(info, families);
    info.tiling = choose_tiling(info, id);
    for_each_flag(aspects_of(description.format), [&](Aspect aspect) {
        memory_.require_room(packed_size(description.format, aspect, description.extent,
                                         description.layers * description.samples));
    });
    DeviceImage image{.handle =
                          device_.create(vkCreateImage, info, vkDestroyImage, "create an image"),
                      .description = description,
                      .has_widened_depth = format != description.format};
    image.description.name = objects_.name(id);
    device_.instance.label(device_, VK_OBJECT_TYPE_IMAGE, image.handle, image.description.name);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_, image.handle, &needs);
    image.memory =
        memory_.allocate(needs, info.tiling == VK_IMAGE_TILING_LINEAR ? Placement::LinearImage
                                                                      : Placement::OptimalImage);
    check(vkBindImageMemory(device_, image.handle, image.memory.block->handle, image.memory.offset),
          "bind an image's memory");
    DeviceImage& stored = images_[first_twin] = std::move(image);
    transfers_.zero(stored);
    return stored;
}

VkImageView Resources::view(ImageViewId id) {
    Owned<VkImageView>& view = views_[id];
    if (view != VK_NULL_HANDLE) {
        return view;
    }
    const ImageView& description = objects_.get(id);
    const DeviceImage& viewed = image(description.image);
    device_.require("imageCubeArray", description.type == ImageViewType::CubeArray);
    VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                               .image = viewed.handle,
                               .viewType = static_cast<VkImageViewType>(description.type),
                               .format = to_vk(device_.stand_in_for(description.format)),
                               .components = std::bit_cast<VkComponentMapping>(description.swizzle),
                               .subresourceRange = to_vk(description.range)};
    if (has_all(description.range.aspects, Aspect::Plane0 | Aspect::Plane1)) {
        info.subresourceRange.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT;
    }
    VkImageViewUsageCreateInfo usage{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr,
                                     raw(description.usage & view_usages(device_))};
    if (usage.usage != 0) {
        chain(info, usage);
    }
    VkSamplerYcbcrConversionInfo conversion{VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO};
    if (description.conversion.format != Format::Undefined) {
        conversion.conversion = conversions_[id] = make_conversion(device_, description.conversion);
        chain(info, conversion);
    }
    view = device_.create(vkCreateImageView, info, vkDestroyImageView, "create an image view");
    device_.instance.label(device_, VK_OBJECT_TYPE_IMAGE_VIEW, view, viewed.description.name);
    return view;
}

VkSampler Resources::sampler(SamplerId id) {
    DeviceSampler& sampler = samplers_[id];
    if (sampler.handle == VK_NULL_HANDLE) {
        sampler = make_sampler(device_, id != SamplerId::None ? objects_.get(id) : Sampler{});
    }
    return sampler.handle;
}

Owners Resources::owners(const Dependency& dependency) const {
    if (!sharing_) {
        return {};
    }
    const auto from = sharing_->families.find(dependency.src_family);
    const auto to = sharing_->families.find(dependency.dst_family);
    const bool exclusive = sharing_->buffers.contains(dependency.buffer) ||
                           sharing_->images.contains(twins_.first_of(dependency.image));
    if (!exclusive || from == sharing_->families.end() || to == sharing_->families.end()) {
        return {};
    }
    const Owners owners{device_.queue_for(from->second).family,
                        device_.queue_for(to->second).family};
    return owners.change() ? owners : Owners{};
}

void Resources::retire(ObjectId id, KeepAlive& keep_alive) {
    retire_from(views_, id, keep_alive);
    retire_from(conversions_, id, keep_alive);
    retire_from(samplers_, id, keep_alive);
    retire_from(images_, twins_.retire(id), keep_alive);
    retire_from(buffers_, id, keep_alive);
    retire_from(heaps_, id, keep_alive);
    displaced_.erase(static_cast<BufferId>(raw(id)));
}

} // namespace barrier::backends::vulkan
