#include "backends/vulkan/pipelines/descriptors.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/error.h"
#include "sync/uses/pipelines.h"

namespace barrier::backends::vulkan {
namespace {

constexpr std::uint32_t most_sets_in_a_pool = 256;
constexpr std::size_t most_kept_tables = 8;

bool is_dynamic(DescriptorType type) {
    return type == DescriptorType::UniformBufferDynamic ||
           type == DescriptorType::StorageBufferDynamic;
}

bool is_variable(const BindingLayout& binding) {
    return any(binding.flags & DescriptorBinding::VariableDescriptorCount);
}

bool is_large(const BindGroupLayout& layout) {
    std::uint64_t total = 0;
    for (const BindingLayout& binding : layout.bindings) {
        total += binding.count;
    }
    return total > 4096;
}

/// How many elements a group's set has in a binding.
std::uint32_t elements(const BindGroup& group, const BindingLayout& binding,
                       const Objects& objects) {
    if (!is_variable(binding) || binding.type == DescriptorType::InlineUniformBlock) {
        return binding.count;
    }
    const std::vector<Descriptor>& last =
        (group.parts.empty() ? group : objects.get(group.parts.back())).descriptors;
    return !last.empty() && last.back().binding == binding.binding ? last.back().element + 1 : 0;
}

} // namespace

std::uint64_t Descriptors::alignment_of(DescriptorType type) const {
    switch (type) {
    case DescriptorType::UniformBuffer:
    case DescriptorType::UniformBufferDynamic:
        return device_.limits.minUniformBufferOffsetAlignment;
    case DescriptorType::StorageBuffer:
    case DescriptorType::StorageBufferDynamic:
        return device_.limits.minStorageBufferOffsetAlignment;
    default: return 1;
    }
}

void Descriptors::require_aligned(std::uint64_t offset, std::uint64_t alignment) const {
    if (offset % alignment != 0 && !device_.recorded_here) {
        device_.lacks(
            fmt::format("a buffer binding at offset {} (no multiple of {})", offset, alignment));
    }
}

void Descriptors::allocate(const BindGroup& description, DeviceGroup& group) {
    const std::vector<BindingLayout>& bindings = objects_.get(description.layout).bindings;
    VkDescriptorSetLayout layout = pipelines_.set_layout(description.layout);
    const bool variable = !bindings.empty() && is_variable(bindings.back());
    Supply& supply = supplies_[description.layout];
    if (supply.left == 0) {
        const bool alone = variable || is_large(objects_.get(description.layout));
        supply.capacity = alone ? 1 : std::clamp(supply.capacity * 2, 4U, most_sets_in_a_pool);
        supply.left = supply.capacity;
        // A pool may not be empty.
        std::vector<VkDescriptorPoolSize> sizes{{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};
        VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
            VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO};
        for (const BindingLayout& binding : bindings) {
            if (const std::uint32_t count = elements(description, binding, objects_)) {
                // An image with a conversion may take a descriptor for each plane.
                const std::uint32_t planes = binding.samplers.empty() ? 1 : 4;
                sizes.push_back({static_cast<VkDescriptorType>(binding.type),
                                 count * planes * supply.capacity});
            }
            if (binding.type == DescriptorType::InlineUniformBlock) {
                blocks.maxInlineUniformBlockBindings += supply.capacity;
            }
        }
        const VkDescriptorPoolCreateInfo info{
            VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
            &blocks,
            is_table(objects_.get(description.layout))
                ? VkFlags{VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT}
                : 0U,
            supply.capacity,
            count_of(sizes),
            sizes.data()};
        supply.pool = std::make_shared<Owned<VkDescriptorPool>>(device_.create(
            vkCreateDescriptorPool, info, vkDestroyDescriptorPool, "create a descriptor pool"));
    }
    --supply.left;
    group.pool = supply.pool;
    const std::uint32_t last_count =
        variable ? elements(description, bindings.back(), objects_) : 0;
    const VkDescriptorSetVariableDescriptorCountAllocateInfo counts{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, nullptr, 1,
        &last_count};
    const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           variable ? &counts : nullptr, *group.pool, 1, &layout};
    check(vkAllocateDescriptorSets(device_, &info, &group.set), "allocate a descriptor set");
}

void Descriptors::write(DeviceGroup& group, DescriptorType type, const Descriptor& descriptor) {
    VkWriteDescriptorSet update{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                .dstSet = group.set,
                                .dstBinding = descriptor.binding,
                                .dstArrayElement = descriptor.element,
                                .descriptorCount = 1,
                                .descriptorType = static_cast<VkDescriptorType>(type)};
    VkDescriptorImageInfo image{.imageLayout = layout_in_use(descriptor.layout)};
    VkDescriptorBufferInfo buffer{.range = VK_WHOLE_SIZE};
    VkBufferView texels = VK_NULL_HANDLE;
    VkWriteDescriptorSetInlineUniformBlock block{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr,
        count_of(descriptor.bytes), descriptor.bytes.data()};
    const bool has_buffer = descriptor.buffer != BufferId::None && descriptor.size != 0;
    const bool has_view = descriptor.view != ImageViewId::None;
    const DeviceStructure* built = structures_.find(descriptor.structure);
    VkAccelerationStructureKHR structure = VK_NULL_HANDLE;
    VkWriteDescriptorSetAccelerationStructureKHR structures{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &structure};
    if (type == DescriptorType::AccelerationStructure) {
        group.structures.insert(descriptor.structure);
        if (built != nullptr && built->top_level) {
            structure = built->handle;
        }
        chain(update, structures);
    }
    if (type == DescriptorType::InlineUniformBlock) {
        update.descriptorCount = block.dataSize;
        chain(update, block);
    } else if (type != DescriptorType::Sampler && !has_buffer && !has_view &&
               structure == VK_NULL_HANDLE &&
               (type == DescriptorType::InputAttachment ||
                !device_.features.has("nullDescriptor"))) {
        return;
    }
    if (type == DescriptorType::Sampler || type == DescriptorType::CombinedImageSampler) {
        image.sampler = resources_.sampler(descriptor.sampler);
    }
    if (has_view) {
        image.imageView = resources_.view(descriptor.view);
    }
    if (has_buffer) {
        require_aligned(descriptor.offset, alignment_of(type));
        buffer = {resources_.buffer(descriptor.buffer).handle, descriptor.offset, descriptor.size};
    }
    if (has_buffer && (type == DescriptorType::UniformTexelBuffer ||
                       type == DescriptorType::StorageTexelBuffer)) {
        device_.require_in_buffers(descriptor.texel_format,
                                   type == DescriptorType::UniformTexelBuffer
                                       ? VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT
                                       : VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT,
                                   "a texel buffer");
        const VkBufferViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                          .buffer = buffer.buffer,
                                          .format = to_vk(descriptor.texel_format),
                                          .offset = buffer.offset,
                                          .range = buffer.range};
        texels = group.texel_views.emplace_back(
            device_.create(vkCreateBufferView, info, vkDestroyBufferView, "create a buffer view"));
    }
    // Vulkan reads whichever of these the type calls for.
    update.pImageInfo = &image;
    update.pBufferInfo = &buffer;
    update.pTexelBufferView = &texels;
    if (update.descriptorCount != 0) {
        vkUpdateDescriptorSets(device_, 1, &update, 0, nullptr);
    }
}

const DeviceGroup& Descriptors::group(BindGroupId id) {
    if (const auto found = groups_.find(id); found != groups_.end()) {
        if (found->second.large) {
            std::erase(tables_, id);
            tables_.push_back(id);
        }
        return found->second;
    }
    const BindGroup& description = objects_.get(id);
    DeviceGroup group{.large = is_large(objects_.get(description.layout))};
    if (group.large) {
        tables_.push_back(id);
    }
    allocate(description, group);
    std::vector<const Descriptor*> all;
    for_each_descriptor(objects_, description,
                        [&](const Descriptor& each) { all.push_back(&each); });
    auto next = all.begin();
    for (const BindingLayout& binding : objects_.get(description.layout).bindings) {
        // What the trace leaves out is null, so that a shader which reads it all the same gets
        // zeros.
        const bool fill = !any(binding.flags & DescriptorBinding::PartiallyBound) &&
                          binding.type != DescriptorType::InlineUniformBlock;
        const std::uint32_t count = elements(description, binding, objects_);
        for (std::uint32_t element = 0; element < count; ++element) {
            if (next != all.end() && (*next)->binding == binding.binding &&
                (*next)->element == element) {
                const Descriptor& descriptor = **next++;
                if (binding.type == DescriptorType::Mutable &&
                    descriptor.type < DescriptorType::SampledImage) {
                    throw Unavailable("replay can't put a sampler into a mutable descriptor");
                }
                write(group, sync::type_of(descriptor, binding.type), descriptor);
            } else if (fill && binding.type != DescriptorType::Mutable) {
                write(group, binding.type, {.binding = binding.binding, .element = element});
            }
        }
        if (is_dynamic(binding.type)) {
            group.dynamic_alignments.insert(group.dynamic_alignments.end(), count,
                                            alignment_of(binding.type));
        }
    }
    return groups_[id] = std::move(group);
}

void Descriptors::retire_groups_with(StructureId structure, KeepAlive& keep_alive) {
    for (auto entry = groups_.begin(); entry != groups_.end();) {
        const auto& [id, group] = *entry++;
        if (group.structures.contains(structure)) {
            retire_from(groups_, object_id(id), keep_alive);
        }
    }
}

void Descriptors::retire_old_tables(KeepAlive& keep_alive) {
    while (tables_.size() > most_kept_tables) {
        retire_from(groups_, object_id(tables_.front()), keep_alive);
        tables_.erase(tables_.begin());
    }
}

void Descriptors::retire(ObjectId id, KeepAlive& keep_alive) {
    retire_from(groups_, id, keep_alive);
    retire_from(supplies_, id, keep_alive);
}

} // namespace barrier::backends::vulkan
