// Buffers, images, their views, and samplers.
#include "capture/layer/state/capture.h"
#include "capture/layer/state/device.h"
#include "format/formats.h"

namespace barrier::layer {
namespace {

std::vector<LinearSubresource> linear_subresources(const Device& device, VkImage handle,
                                                   const Image& image) {
    std::vector<LinearSubresource> parts;
    for_each_flag(aspects_of(image.format), [&](Aspect aspect) {
        for (std::uint32_t i = 0; i < image.mips * image.layers; ++i) {
            const VkImageSubresource which{raw(aspect), i / image.layers, i % image.layers};
            VkSubresourceLayout layout{};
            device.next.GetImageSubresourceLayout(device.handle, handle, &which, &layout);
            const Extent3 extent = mip_extent(image, which.mipLevel, aspect);
            const std::uint32_t block_height =
                format_info(aspect_format(image.format, aspect)).block.height;
            const std::uint64_t row_bytes = packed_size(image.format, aspect, {extent.width, 1, 1});
            const std::uint64_t slice_pitch = extent.depth > 1 ? layout.depthPitch : 0;
            const std::uint64_t begin = image.heap_offset + layout.offset;
            const std::uint64_t last_row = (extent.depth - 1) * slice_pitch +
                                           (extent.height - 1) / block_height * layout.rowPitch;
            parts.push_back({.layers = {aspect, which.mipLevel, which.arrayLayer, 1},
                             .extent = extent,
                             .block_height = block_height,
                             .row_bytes = row_bytes,
                             .row_pitch = layout.rowPitch,
                             .slice_pitch = slice_pitch,
                             .bytes = {begin, begin + last_row + row_bytes}});
        }
    });
    return parts;
}

bool uses_border(const VkSamplerCreateInfo& info) {
    constexpr auto border = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    return info.addressModeU == border || info.addressModeV == border ||
           info.addressModeW == border;
}

ColorConversion conversion_in(Capture& capture, const void* chain) {
    const auto* given = find_in_chain<VkSamplerYcbcrConversionInfo>(
        chain, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO);
    const ColorConversion* known =
        given != nullptr ? capture.resources.conversions.find(given->conversion) : nullptr;
    return known != nullptr ? *known : ColorConversion{};
}

std::uint64_t usage_of(const VkBufferCreateInfo& info) {
#ifdef VK_VERSION_1_4
    if (const auto* wider = find_in_chain<VkBufferUsageFlags2CreateInfo>(
            info.pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO)) {
        return wider->usage;
    }
#endif
    return info.usage;
}

/// A trace calls a resource concurrent if it needs no transfers. Those that it has all the same
/// stay, since their two halves change a layout once.
template <class Resource> auto define_resource(Capture& capture, Resource resource) {
    if constexpr (std::is_same_v<Resource, Image>) {
        constexpr ImageUsage attached =
            ImageUsage::ColorAttachment | ImageUsage::DepthStencilAttachment |
            ImageUsage::TransientAttachment | ImageUsage::InputAttachment;
        resource.concurrent |=
            capture.has_implicit_transfers && (resource.linear || !any(resource.usage & attached));
    } else {
        resource.concurrent |= capture.has_implicit_transfers;
    }
    return capture.builder.define(std::move(resource));
}

void add_buffer(Capture& capture, const VkBufferCreateInfo* info, VkBuffer* handle) {
    Buffer& buffer = capture.resources.buffers.add(
        *handle, {.size = info->size,
                  .usage = known_flags<BufferUsage>(usage_of(*info)),
                  .concurrent = info->sharingMode == VK_SHARING_MODE_CONCURRENT});
    if ((info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0) {
        capture.unsupported("vkCreateBuffer with sparse binding");
        buffer.id = capture.builder.define(buffer);
    }
}

void add_image(Capture& capture, const VkImageCreateInfo* info, VkImage* handle) {
    const auto* stencil = find_in_chain<VkImageStencilUsageCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO);
    Image& image = capture.resources.images.add(
        *handle, {.type = static_cast<ImageType>(info->imageType),
                  .format = static_cast<Format>(info->format),
                  .extent = lower(info->extent),
                  .mips = info->mipLevels,
                  .layers = info->arrayLayers,
                  .samples = info->samples,
                  .usage = known_flags<ImageUsage>(
                      info->usage | (stencil != nullptr ? stencil->stencilUsage : 0)),
                  .flags = known_flags<ImageCreate>(info->flags),
                  .initial_layout = lower(info->initialLayout, Aspect::Color),
                  .linear = info->tiling == VK_IMAGE_TILING_LINEAR,
                  .concurrent = info->sharingMode == VK_SHARING_MODE_CONCURRENT});
#ifdef VK_VERSION_1_4
    if ((info->usage & VK_IMAGE_USAGE_HOST_TRANSFER_BIT) != 0) {
        image.usage |= ImageUsage::TransferSrc | ImageUsage::TransferDst;
        capture.resources.copied_by_host.insert(*handle);
    }
#endif
    if (any(image.flags & ImageCreate::SparseBinding)) {
        capture.unsupported("vkCreateImage with sparse binding");
        image.id = capture.builder.define(image);
    } else if (any(image.flags & ImageCreate::Disjoint)) {
        // An image has one placement in a trace, so these planes get memory of their own.
        if (image.linear) {
            capture.unsupported("vkCreateImage with disjoint linear planes");
        }
        // Where another image may share a plane, the flag stays to tell a replay so.
        if (any(image.flags & ImageCreate::Alias)) {
            capture.unsupported("vkCreateImage with disjoint planes that may be aliased");
        } else {
            image.flags &= ~ImageCreate::Disjoint;
        }
        image.id = capture.builder.define(image);
    }
}

} // namespace

ImageRange lower(const VkImageSubresourceRange& range, const Image& image) {
    const auto count = [](std::uint32_t given, std::uint32_t first, std::uint32_t total) {
        return given == VK_REMAINING_MIP_LEVELS ? total - std::min(first, total) : given;
    };
    const auto aspects = known_flags<Aspect>(range.aspectMask);
    const Aspect all = aspects_of(image.format);
    return {aspects == Aspect::Color && any(all & Aspect::Plane0) ? all : aspects,
            range.baseMipLevel, count(range.levelCount, range.baseMipLevel, image.mips),
            range.baseArrayLayer, count(range.layerCount, range.baseArrayLayer, image.layers)};
}

std::optional<BufferRange> range_at(const Capture& capture, VkDeviceAddress address,
                                    std::uint64_t size) {
    if (address == 0 || size == 0) {
        return BufferRange{};
    }
    const Buffer* buffer = capture.file.objects().buffer_at(address);
    if (buffer == nullptr) {
        return std::nullopt;
    }
    const std::uint64_t offset = address - buffer->address;
    return BufferRange{buffer->id, offset, std::min(size, buffer->size - offset)};
}

VKAPI_ATTR VkResult VKAPI_CALL create_buffer(VkDevice handle, const VkBufferCreateInfo* info,
                                             const VkAllocationCallbacks* allocator,
                                             VkBuffer* buffer) {
    Device& device = device_of(handle);
    VkBufferCreateInfo passed = *info;
    passed.usage |= device.fetches_contents ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT : 0;
#ifdef VK_VERSION_1_4
    // The program's chain may not be written to, and drivers go by the first such link.
    VkBufferUsageFlags2CreateInfo wider{VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO,
                                        info->pNext,
                                        usage_of(*info) | VK_BUFFER_USAGE_2_TRANSFER_SRC_BIT};
    if (const auto* given = find_in_chain<VkBufferUsageFlags2CreateInfo>(info->pNext, wider.sType);
        given != nullptr && device.fetches_contents && given->usage != wider.usage) {
        wider.pNext = given == info->pNext ? given->pNext : info->pNext;
        passed.pNext = &wider;
    }
#endif
    const VkResult result = device.next.CreateBuffer(handle, &passed, allocator, buffer);
    if (took_effect(result)) {
        record_call(device, {}, [&](Capture& capture) {
            add_buffer(capture, &capture.noting_hidden(*info), buffer);
        });
    }
    return device.returned(result);
}

void bind_buffer_memory(Capture& capture, VkBuffer handle, VkDeviceMemory memory,
                        VkDeviceSize offset) {
    Buffer& buffer = capture.resources.buffers.get(handle);
    buffer.heap = capture.resources.heaps.get(memory).id;
    buffer.heap_offset = offset;
    buffer.host_visible = capture.host_memory.has_heap(buffer.heap);
    if (capture.has_addresses && any(buffer.usage & BufferUsage::ShaderDeviceAddress)) {
        const DeviceTable& next = capture.device.next;
        const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                              handle};
        buffer.address = either(next.GetBufferDeviceAddressKHR,
                                next.GetBufferDeviceAddress)(capture.device.handle, &which);
    }
    buffer.id = define_resource(capture, buffer);
    capture.host_memory.add_resource(object_id(buffer.id), true, buffer.heap,
                                     {offset, offset + buffer.size});
    capture.addressed_objects += buffer.address != 0 ? 1 : 0;
}

void bind_buffer_memory2(Capture& capture, std::uint32_t count,
                         const VkBindBufferMemoryInfo* infos) {
    for (const VkBindBufferMemoryInfo& info : items(infos, count)) {
        bind_buffer_memory(capture, info.buffer, info.memory, info.memoryOffset);
    }
}

void destroy_buffer(Capture& capture, VkBuffer handle) {
    if (const Buffer* buffer = capture.resources.buffers.find(handle)) {
        capture.host_memory.remove_resource(object_id(buffer->id));
        capture.descriptor_buffers.written.erase(buffer->id);
        capture.retire(buffer->id);
        capture.resources.buffers.erase(handle);
    }
}

void create_buffer_view(Capture& capture, const VkBufferViewCreateInfo* info,
                        VkBufferView* handle) {
    const Buffer& buffer = capture.resources.buffers.get(info->buffer);
    const auto format = static_cast<Format>(info->format);
    const std::uint64_t size = resolve_size(buffer, info->offset, info->range);
    const std::uint64_t whole_texels = size - size % format_info(format).block_bytes;
    capture.resources.buffer_views.add(*handle, {{buffer.id, info->offset, whole_texels}, format});
}

void destroy_buffer_view(Capture& capture, VkBufferView handle) {
    capture.resources.buffer_views.erase(handle);
}

VKAPI_ATTR VkResult VKAPI_CALL create_image(VkDevice handle, const VkImageCreateInfo* info,
                                            const VkAllocationCallbacks* allocator,
                                            VkImage* image) {
    Device& device = device_of(handle);
    VkImageCreateInfo passed = *info;
    if (device.fetches_contents &&
        can_be_fetched(known_flags<ImageUsage>(info->usage), info->samples)) {
        passed.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    }
    const VkResult result = device.next.CreateImage(handle, &passed, allocator, image);
    if (took_effect(result)) {
        record_call(device, {}, [&](Capture& capture) {
            add_image(capture, &capture.noting_hidden(*info), image);
        });
    }
    return device.returned(result);
}

void bind_image_memory(Capture& capture, VkImage handle, VkDeviceMemory memory,
                       VkDeviceSize offset) {
    Image& image = capture.resources.images.get(handle);
    if (image.id != ImageId::None) {
        return;
    }
    const Device& device = capture.device;
    VkMemoryRequirements needs{};
    device.next.GetImageMemoryRequirements(device.handle, handle, &needs);
    const Heap& heap = capture.resources.heaps.get(memory);
    image.heap = heap.id;
    image.heap_offset = offset;
    image.heap_size = std::min(needs.size, heap.size - offset);
    Image defined = image;
    // The host's own work on it belongs to no queue family.
    defined.concurrent |= capture.resources.copied_by_host.contains(handle);
    image.id = define_resource(capture, std::move(defined));
    capture.host_memory.add_resource(object_id(image.id), false, heap.id,
                                     {offset, offset + image.heap_size},
                                     image.linear ? linear_subresources(device, handle, image)
                                                  : std::vector<LinearSubresource>{});
}

void bind_image_memory2(Capture& capture, std::uint32_t count, const VkBindImageMemoryInfo* infos) {
    for (const VkBindImageMemoryInfo& info : items(infos, count)) {
        if (info.memory != VK_NULL_HANDLE) {
            bind_image_memory(capture, info.image, info.memory, info.memoryOffset);
        } else {
            capture.unsupported("vkBindImageMemory2 with VkBindImageMemorySwapchainInfoKHR");
            Image& image = capture.resources.images.get(info.image);
            image.id = capture.builder.define(image);
        }
    }
}

void destroy_image(Capture& capture, VkImage handle) {
    if (const Image* image = capture.resources.images.find(handle)) {
        capture.host_memory.remove_resource(object_id(image->id));
        capture.retire(image->id);
        capture.resources.images.erase(handle);
        capture.resources.copied_by_host.erase(handle);
    }
}

void create_image_view(Capture& capture, const VkImageViewCreateInfo* info, VkImageView* handle) {
    const Image& image = capture.resources.images.get(info->image);
    ImageView view{.image = image.id,
                   .type = static_cast<ImageViewType>(info->viewType),
                   .format = static_cast<Format>(info->format),
                   .range = lower(info->subresourceRange, image),
                   .swizzle = std::bit_cast<Swizzle>(info->components),
                   .conversion = conversion_in(capture, info->pNext)};
    if (const auto* usage = find_in_chain<VkImageViewUsageCreateInfo>(
            info->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO)) {
        view.usage = known_flags<ImageUsage>(usage->usage);
    }
    ImageRange attachment_range = view.range;
    if (any(view.range.aspects & depth_and_stencil)) {
        attachment_range.aspects = aspects_of(image.format);
    }
    if (image.type == ImageType::Type3D && view.type != ImageViewType::Type3D) {
        attachment_range.first_layer = 0;
        attachment_range.layers = 1;
        if (info->subresourceRange.layerCount == VK_REMAINING_ARRAY_LAYERS) {
            view.range.layers =
                mip_extent(image, view.range.first_mip).depth - view.range.first_layer;
        }
    }
    view.id = capture.builder.define(view);
    capture.resources.views.add(*handle, {view, attachment_range});
}

void destroy_image_view(Capture& capture, VkImageView handle) {
    if (const ViewState* state = capture.resources.views.find(handle)) {
        capture.retire(state->view.id);
        capture.resources.views.erase(handle);
    }
}

void create_sampler(Capture& capture, const VkSamplerCreateInfo* info, VkSampler* handle) {
    Sampler sampler{
        .mag_filter = static_cast<Filter>(info->magFilter),
        .min_filter = static_cast<Filter>(info->minFilter),
        .mipmap_mode = static_cast<SamplerMipmapMode>(info->mipmapMode),
        .address_u = static_cast<SamplerAddressMode>(info->addressModeU),
        .address_v = static_cast<SamplerAddressMode>(info->addressModeV),
        .address_w = static_cast<SamplerAddressMode>(info->addressModeW),
        .lod_bias = info->mipLodBias,
        .max_anisotropy = info->anisotropyEnable != VK_FALSE ? info->maxAnisotropy : 0,
        .compare = info->compareEnable != VK_FALSE,
        .compare_op = info->compareEnable != VK_FALSE ? static_cast<CompareOp>(info->compareOp)
                                                      : CompareOp::Never,
        .min_lod = info->minLod,
        .max_lod = info->maxLod,
        .border = uses_border(*info) ? static_cast<BorderColor>(info->borderColor) : BorderColor{},
        .unnormalized = info->unnormalizedCoordinates != VK_FALSE,
        .non_seamless_cube = (info->flags & VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT) != 0,
        .conversion = conversion_in(capture, info->pNext),
    };
    const auto* custom = find_in_chain<VkSamplerCustomBorderColorCreateInfoEXT>(
        info->pNext, VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT);
    if (custom != nullptr &&
        (sampler.border == BorderColor::FloatCustom || sampler.border == BorderColor::IntCustom)) {
        sampler.custom_border = lower(custom->customBorderColor);
    }
    if (const auto* reduction = find_in_chain<VkSamplerReductionModeCreateInfo>(
            info->pNext, VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO)) {
        sampler.reduction = static_cast<SamplerReductionMode>(reduction->reductionMode);
    }
    capture.resources.samplers.add(*handle, capture.builder.define(sampler));
}

void destroy_sampler(Capture& capture, VkSampler handle) {
    if (const SamplerId* id = capture.resources.samplers.find(handle)) {
        capture.retire(*id);
        capture.resources.samplers.erase(handle);
    }
}

void create_sampler_ycbcr_conversion(Capture& capture,
                                     const VkSamplerYcbcrConversionCreateInfo* info,
                                     VkSamplerYcbcrConversion* handle) {
    capture.resources.conversions.add(
        *handle, {.format = static_cast<Format>(info->format),
                  .model = static_cast<ColorModel>(info->ycbcrModel),
                  .narrow_range = info->ycbcrRange == VK_SAMPLER_YCBCR_RANGE_ITU_NARROW,
                  .swizzle = std::bit_cast<Swizzle>(info->components),
                  .x_midpoint = info->xChromaOffset == VK_CHROMA_LOCATION_MIDPOINT,
                  .y_midpoint = info->yChromaOffset == VK_CHROMA_LOCATION_MIDPOINT,
                  .chroma_filter = static_cast<Filter>(info->chromaFilter),
                  .explicit_reconstruction = info->forceExplicitReconstruction != VK_FALSE});
}

void destroy_sampler_ycbcr_conversion(Capture& capture, VkSamplerYcbcrConversion handle) {
    capture.resources.conversions.erase(handle);
}

} // namespace barrier::layer
