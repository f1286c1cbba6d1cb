// Descriptor sets: their layouts, updates, binding and snapshots.
#include "capture/layer/descriptors/sets.h"

#include <cstring>

namespace barrier::layer {
namespace {

bool is_dynamic_type(DescriptorType type) {
    return type == DescriptorType::UniformBufferDynamic ||
           type == DescriptorType::StorageBufferDynamic;
}

template <class T> T read_unaligned(const void* data) {
    T value[1];
    std::memcpy(value, data, sizeof value);
    return value[0];
}

Descriptor image_descriptor(Capture& capture, DescriptorType type, const void* data) {
    const auto info = read_unaligned<VkDescriptorImageInfo>(data);
    Descriptor descriptor;
    if (type == DescriptorType::Sampler || type == DescriptorType::CombinedImageSampler) {
        if (const SamplerId* sampler = capture.resources.samplers.find(info.sampler)) {
            descriptor.sampler = *sampler;
        }
    }
    if (type != DescriptorType::Sampler) {
        if (const ViewState* state = capture.resources.views.find(info.imageView)) {
            descriptor.view = state->view.id;
            descriptor.layout = lower(info.imageLayout, state->view.range.aspects);
        }
    }
    return descriptor;
}

void update_set(Capture& capture, SetState& set, const VkDescriptorUpdateTemplateEntry& entry,
                const void* data) {
    set.snapshot = {};
    const auto* bytes = static_cast<const std::uint8_t*>(data) + entry.offset;
    SetCursor cursor(set, entry.dstBinding, entry.dstArrayElement);
    for (std::uint32_t i = 0; i < entry.descriptorCount && cursor.valid(); ++i, cursor.advance()) {
        if (cursor.type() == DescriptorType::InlineUniformBlock) {
            cursor.byte() = bytes[i];
        } else if (cursor.type() != DescriptorType::Sampler ||
                   cursor.immutable_sampler() == SamplerId::None) {
            const auto type = cursor.type() == DescriptorType::Mutable
                                  ? static_cast<DescriptorType>(entry.descriptorType)
                                  : cursor.type();
            Descriptor descriptor = read_descriptor(capture, type, bytes + i * entry.stride);
            descriptor.type = type;
            cursor.assign(std::move(descriptor));
        }
    }
}

void update_set(Capture& capture, SetState& set, const VkWriteDescriptorSet& write) {
    const auto apply = [&](const void* data, std::size_t stride) {
        update_set(capture, set,
                   {write.dstBinding, write.dstArrayElement, write.descriptorCount,
                    write.descriptorType, 0, stride},
                   data);
    };
    const VkDescriptorType type = write.descriptorType;
    if (type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE || type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
        apply(write.pImageInfo, sizeof(VkDescriptorImageInfo));
    } else if (type <= VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
        apply(write.pTexelBufferView, sizeof(VkBufferView));
    } else if (type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) {
        apply(write.pBufferInfo, sizeof(VkDescriptorBufferInfo));
    } else if (type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
        apply(find_in_chain<VkWriteDescriptorSetInlineUniformBlock>(
                  write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK)
                  ->pData,
              1);
    } else if (type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
        apply(find_in_chain<VkWriteDescriptorSetAccelerationStructureKHR>(
                  write.pNext, VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR)
                  ->pAccelerationStructures,
              sizeof(VkAccelerationStructureKHR));
    }
}

void copy_descriptors(Capture& capture, const VkCopyDescriptorSet& copy) {
    SetState& target = *capture.descriptors.sets.get(copy.dstSet);
    target.snapshot = {};
    SetCursor from(*capture.descriptors.sets.get(copy.srcSet), copy.srcBinding,
                   copy.srcArrayElement);
    SetCursor to(target, copy.dstBinding, copy.dstArrayElement);
    for (std::uint32_t i = 0; i < copy.descriptorCount && from.valid() && to.valid(); ++i) {
        if (to.type() == DescriptorType::InlineUniformBlock) {
            const std::uint8_t byte = from.byte();
            to.byte() = byte;
        } else {
            to.assign(from.descriptor());
        }
        from.advance();
        to.advance();
    }
}

/// A push changes some descriptors and keeps the others; earlier commands keep the old ones.
SetState& set_to_push(Capture& capture, BindPoint& point, VkPipelineLayout layout_handle,
                      std::uint32_t index) {
    const auto& layout = capture.pipelines.layouts.get(layout_handle)->sets.at(index);
    BoundSet& bound = set_slot(point, index);
    if (!bound.pushed || bound.set->layout->layout.value != layout->layout.value) {
        bound = {.set = new_set(layout), .pushed = true};
    } else if (bound.set.use_count() > 1) {
        bound = {.set = std::make_shared<SetState>(*bound.set), .pushed = true};
    }
    return *bound.set;
}

/// Appends the usable ones among some elements of the binding at `index`.
void append_usable(const Capture& capture, const SetState& set, std::size_t index,
                   std::uint32_t first, std::size_t most, BindGroup& group) {
    const BindingLayout& layout = set.layout->layout.value.bindings[index];
    const std::vector<Descriptor>& elements = set.bindings[index];
    for (std::uint32_t at = first; at < elements.size() && at - first < most; ++at) {
        if (is_usable(capture, sync::type_of(elements[at], layout.type), elements[at])) {
            Descriptor& kept = group.descriptors.emplace_back(elements[at]);
            kept.binding = layout.binding;
            kept.element = at;
        }
    }
}

} // namespace

Descriptor read_descriptor(Capture& capture, DescriptorType type, const void* data) {
    switch (type) {
    case DescriptorType::Sampler:
    case DescriptorType::CombinedImageSampler:
    case DescriptorType::SampledImage:
    case DescriptorType::StorageImage:
    case DescriptorType::InputAttachment: return image_descriptor(capture, type, data);
    case DescriptorType::UniformTexelBuffer:
    case DescriptorType::StorageTexelBuffer:
        if (const auto* view =
                capture.resources.buffer_views.find(read_unaligned<VkBufferView>(data))) {
            return {.buffer = view->range.buffer,
                    .offset = view->range.offset,
                    .size = view->range.size,
                    .texel_format = view->format};
        }
        return {};
    case DescriptorType::UniformBuffer:
    case DescriptorType::StorageBuffer:
    case DescriptorType::UniformBufferDynamic:
    case DescriptorType::StorageBufferDynamic: {
        const auto info = read_unaligned<VkDescriptorBufferInfo>(data);
        if (const Buffer* buffer = capture.resources.buffers.find(info.buffer)) {
            return {.buffer = buffer->id,
                    .offset = info.offset,
                    .size = resolve_size(*buffer, info.offset, info.range)};
        }
        return {};
    }
    case DescriptorType::AccelerationStructure:
        return {.structure =
                    structure_id(capture, read_unaligned<VkAccelerationStructureKHR>(data))};
    default: return {};
    }
}

bool is_usable(const Capture& capture, DescriptorType type, const Descriptor& descriptor) {
    switch (type) {
    case DescriptorType::InlineUniformBlock: return !descriptor.bytes.empty();
    case DescriptorType::AccelerationStructure: return capture.is_alive(descriptor.structure);
    case DescriptorType::Sampler: return capture.is_alive(descriptor.sampler);
    case DescriptorType::CombinedImageSampler:
        return capture.is_alive(descriptor.sampler) && capture.is_alive(descriptor.view);
    default: return capture.is_alive(descriptor.buffer) || capture.is_alive(descriptor.view);
    }
}

std::shared_ptr<SetState> new_set(const std::shared_ptr<SetLayoutState>& layout) {
    auto set = std::make_shared<SetState>(SetState{.layout = layout});
    for (const std::vector<SamplerId>& samplers : layout->immutable_samplers) {
        std::vector<Descriptor>& elements = set->bindings.emplace_back();
        for (const SamplerId sampler : samplers) {
            if (layout->is_large) {
                set->parts[{set->bindings.size() - 1, elements.size() / part_elements}] = {};
            }
            elements.push_back({.sampler = sampler});
        }
    }
    return set;
}

BoundSet& set_slot(BindPoint& point, std::uint32_t index) {
    point.sets.resize(std::max<std::size_t>(point.sets.size(), index + 1));
    return point.sets[index];
}

BindGroupId snapshot(Capture& capture, SetState& set) {
    if (set.memory.buffer != BufferId::None) {
        read_from_buffer(capture, set);
    }
    if (capture.builder.is_shared(set.snapshot)) {
        return set.snapshot;
    }
    BindGroup group{.layout = set.layout->layout.id(capture.builder), .memory = set.memory};
    for (auto entry = set.parts.begin(); entry != set.parts.end();) {
        auto& [place, id] = *entry;
        if (!capture.builder.is_shared(id) ||
            capture.file.objects().get(id).layout != group.layout) {
            BindGroup part{.layout = group.layout};
            append_usable(capture, set, place.first, place.second * part_elements, part_elements,
                          part);
            if (part.descriptors.empty()) {
                entry = set.parts.erase(entry);
                continue;
            }
            id = capture.builder.share(std::move(part));
        }
        group.parts.push_back(id);
        ++entry;
    }
    for (std::size_t index = 0; !set.layout->is_large && index < set.bindings.size(); ++index) {
        append_usable(capture, set, index, 0, SIZE_MAX, group);
    }
    return set.snapshot = capture.builder.share(std::move(group));
}

void create_descriptor_set_layout(Capture& capture, const VkDescriptorSetLayoutCreateInfo* info,
                                  VkDescriptorSetLayout* handle) {
    const auto* flags = find_in_chain<VkDescriptorSetLayoutBindingFlagsCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    std::map<std::uint32_t, std::uint32_t> positions;
    for (std::uint32_t i = 0; i < info->bindingCount; ++i) {
        if (info->pBindings[i].descriptorCount > 0) {
            positions[info->pBindings[i].binding] = i;
        }
    }
    auto state = std::make_shared<SetLayoutState>();
    std::uint64_t elements = 0;
    for (const auto& [number, position] : positions) {
        const VkDescriptorSetLayoutBinding& binding = info->pBindings[position];
        const auto type = static_cast<DescriptorType>(binding.descriptorType);
        const bool has_flags = flags != nullptr && flags->bindingCount > 0;
        state->layout.value.bindings.push_back(
            {number, type, binding.descriptorCount, known_flags<ShaderStage>(binding.stageFlags),
             known_flags<DescriptorBinding>(has_flags ? flags->pBindingFlags[position] : 0)});
        std::vector<SamplerId>& samplers = state->immutable_samplers.emplace_back();
        if ((type == DescriptorType::Sampler || type == DescriptorType::CombinedImageSampler) &&
            binding.pImmutableSamplers != nullptr) {
            for (VkSampler sampler : items(binding.pImmutableSamplers, binding.descriptorCount)) {
                samplers.push_back(capture.resources.samplers.get(sampler));
            }
        }
        if (std::any_of(samplers.begin(), samplers.end(), [&](SamplerId id) {
                return capture.file.objects().get(id).conversion.format != Format::Undefined;
            })) {
            state->layout.value.bindings.back().samplers = samplers;
        }
        state->has_input_attachments |= type == DescriptorType::InputAttachment;
        state->dynamic_offsets += is_dynamic_type(type) ? binding.descriptorCount : 0;
        elements += type == DescriptorType::InlineUniformBlock ? 1 : binding.descriptorCount;
    }
    state->is_large = elements > part_elements && state->dynamic_offsets == 0;
    place_in_buffer(capture, *info, *handle, *state);
    capture.descriptors.layouts.add(*handle, std::move(state));
}

void destroy_descriptor_set_layout(Capture& capture, VkDescriptorSetLayout handle) {
    capture.descriptors.layouts.erase(handle);
}

void allocate_descriptor_sets(Capture& capture, const VkDescriptorSetAllocateInfo* info,
                              VkDescriptorSet* handles) {
    for (std::uint32_t i = 0; i < info->descriptorSetCount; ++i) {
        capture.descriptors.sets.add(
            handles[i], new_set(capture.descriptors.layouts.get(info->pSetLayouts[i])));
        capture.descriptors.pools[info->descriptorPool].insert(handles[i]);
    }
}

void free_descriptor_sets(Capture& capture, VkDescriptorPool pool, std::uint32_t count,
                          const VkDescriptorSet* handles) {
    for (VkDescriptorSet handle : items(handles, count)) {
        capture.descriptors.sets.erase(handle);
        capture.descriptors.pools[pool].erase(handle);
    }
}

void destroy_descriptor_pool(Capture& capture, VkDescriptorPool pool) {
    for (VkDescriptorSet handle : capture.descriptors.pools[pool]) {
        capture.descriptors.sets.erase(handle);
    }
    capture.descriptors.pools.erase(pool);
}

void reset_descriptor_pool(Capture& capture, VkDescriptorPool pool,
                           VkDescriptorPoolResetFlags /*flags*/) {
    destroy_descriptor_pool(capture, pool);
}

void update_descriptor_sets(Capture& capture, std::uint32_t write_count,
                            const VkWriteDescriptorSet* writes, std::uint32_t copy_count,
                            const VkCopyDescriptorSet* copies) {
    for (const VkWriteDescriptorSet& write : items(writes, write_count)) {
        update_set(capture, *capture.descriptors.sets.get(write.dstSet), write);
    }
    for (const VkCopyDescriptorSet& copy : items(copies, copy_count)) {
        copy_descriptors(capture, copy);
    }
}

void create_descriptor_update_template(Capture& capture,
                                       const VkDescriptorUpdateTemplateCreateInfo* info,
                                       VkDescriptorUpdateTemplate* handle) {
    const auto entries = items(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
    const bool pushes = info->templateType != VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET;
    capture.descriptors.templates.add(*handle,
                                      {{entries.begin(), entries.end()},
                                       pushes ? info->pipelineBindPoint : VkPipelineBindPoint{}});
}

void destroy_descriptor_update_template(Capture& capture, VkDescriptorUpdateTemplate handle) {
    capture.descriptors.templates.erase(handle);
}

void update_descriptor_set_with_template(Capture& capture, VkDescriptorSet set,
                                         VkDescriptorUpdateTemplate handle, const void* data) {
    for (const VkDescriptorUpdateTemplateEntry& entry :
         capture.descriptors.templates.get(handle).entries) {
        update_set(capture, *capture.descriptors.sets.get(set), entry, data);
    }
}

void cmd_bind_descriptor_sets(CommandBuffer& recording, VkPipelineBindPoint which,
                              VkPipelineLayout /*layout*/, std::uint32_t first, std::uint32_t count,
                              const VkDescriptorSet* handles, std::uint32_t offset_count,
                              const std::uint32_t* offsets) {
    BindPoint* point = recording.bind_point(which);
    auto rest = items(offsets, offset_count);
    for (std::uint32_t i = 0; point != nullptr && i < count; ++i) {
        BoundSet& bound = set_slot(*point, first + i);
        const auto* set = recording.capture->descriptors.sets.find(handles[i]);
        if (set == nullptr) {
            bound = {};
            continue;
        }
        if (bound.set != *set) {
            bound = {.set = *set};
        }
        const auto own =
            rest.first(std::min<std::size_t>(rest.size(), (*set)->layout->dynamic_offsets));
        bound.dynamic_offsets.assign(own.begin(), own.end());
        rest = rest.subspan(own.size());
    }
}

void cmd_push_descriptor_set(CommandBuffer& recording, VkPipelineBindPoint which,
                             VkPipelineLayout layout, std::uint32_t index, std::uint32_t count,
                             const VkWriteDescriptorSet* writes) {
    if (BindPoint* point = recording.bind_point(which)) {
        SetState& set = set_to_push(*recording.capture, *point, layout, index);
        for (const VkWriteDescriptorSet& write : items(writes, count)) {
            update_set(*recording.capture, set, write);
        }
    }
}

void cmd_push_descriptor_set_with_template(CommandBuffer& recording,
                                           VkDescriptorUpdateTemplate handle,
                                           VkPipelineLayout layout, std::uint32_t index,
                                           const void* data) {
    const TemplateState& update = recording.capture->descriptors.templates.get(handle);
    if (BindPoint* point = recording.bind_point(update.bind_point)) {
        SetState& set = set_to_push(*recording.capture, *point, layout, index);
        for (const VkDescriptorUpdateTemplateEntry& entry : update.entries) {
            update_set(*recording.capture, set, entry, data);
        }
    }
}

#ifdef VK_VERSION_1_4
void cmd_bind_descriptor_sets2(CommandBuffer& recording, const VkBindDescriptorSetsInfo* info) {
    for_each_bind_point(info->stageFlags, [&](VkPipelineBindPoint which) {
        cmd_bind_descriptor_sets(recording, which, info->layout, info->firstSet,
                                 info->descriptorSetCount, info->pDescriptorSets,
                                 info->dynamicOffsetCount, info->pDynamicOffsets);
    });
}

void cmd_push_descriptor_set2(CommandBuffer& recording, const VkPushDescriptorSetInfo* info) {
    for_each_bind_point(info->stageFlags, [&](VkPipelineBindPoint which) {
        cmd_push_descriptor_set(recording, which, info->layout, info->set,
                                info->descriptorWriteCount, info->pDescriptorWrites);
    });
}

void cmd_push_descriptor_set_with_template2(CommandBuffer& recording,
                                            const VkPushDescriptorSetWithTemplateInfo* info) {
    cmd_push_descriptor_set_with_template(recording, info->descriptorUpdateTemplate, info->layout,
                                          info->set, info->pData);
}
#endif

} // namespace barrier::layer
