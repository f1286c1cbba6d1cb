#include "capture/recorder/internal/resource_set.h"

#include <algorithm>

namespace barrier::recording {
namespace {

struct TypeRow {
    DescriptorType type;
    BufferUsage buffer;
    ImageUsage image;
    bool sampler;
};

constexpr TypeRow type_rows[] = {
    {DescriptorType::UniformBuffer, BufferUsage::UniformBuffer},
    {DescriptorType::StorageBuffer, BufferUsage::StorageBuffer},
    {DescriptorType::UniformTexelBuffer, BufferUsage::UniformTexelBuffer},
    {DescriptorType::StorageTexelBuffer, BufferUsage::StorageTexelBuffer},
    {DescriptorType::StorageImage, {}, ImageUsage::Storage},
    {DescriptorType::SampledImage, {}, ImageUsage::Sampled},
    {DescriptorType::CombinedImageSampler, {}, ImageUsage::Sampled, true},
    {DescriptorType::Sampler, {}, {}, true},
};

SetData::Entry make_entry(Device& device, Binding binding) {
    const TypeRow* row = std::find_if(std::begin(type_rows), std::end(type_rows),
                                      [&](const TypeRow& r) { return r.type == binding.type; });
    if (row == std::end(type_rows)) {
        misuse("a set can't hold a binding of type {}", to_string(binding.type));
    }
    if (row->sampler) {
        device.require(binding.sampler, "sampler");
    }
    std::shared_ptr<Resource> resource;
    if (any(row->buffer)) {
        resource = device.get(binding.buffer.buffer);
        resource->require(row->buffer);
        binding.buffer.size = resource->bytes(binding.buffer).size;
    } else if (any(row->image)) {
        resource = device.get(binding.image.image);
        resource->require(row->image);
        binding.image.range = resource->single_aspect_range(binding.image);
    }
    return {binding, std::move(resource)};
}

Descriptor describe(Device& device, const SetData::Entry& entry, const Slot& slot) {
    const Binding& binding = entry.binding;
    Descriptor descriptor{binding.binding, binding.element};
    descriptor.sampler = binding.sampler;
    if (!entry.resource) {
        return descriptor;
    }
    if (!entry.resource->alive) {
        misuse("{} has been destroyed", entry.resource->name());
    }
    if (entry.resource->is_image()) {
        const bool flat =
            slot.view_type == ImageViewType::Type1D || slot.view_type == ImageViewType::Type2D;
        if (flat && binding.image.range.layers != 1) {
            misuse("the shader takes one layer at binding {}, and the set has {} of {}",
                   binding.binding, binding.image.range.layers, entry.resource->name());
        }
        descriptor.view = device.view(*entry.resource, slot.view_type, binding.image.range);
    } else {
        descriptor.buffer = binding.buffer.buffer;
        descriptor.offset = binding.buffer.offset;
        descriptor.size = binding.buffer.size;
        descriptor.texel_format = binding.texel_format;
    }
    return descriptor;
}

} // namespace

Usage usage_of(const Binding& binding, ShaderStage stages) {
    if (binding.type == DescriptorType::UniformBuffer) {
        return Usage::Uniform;
    }
    if (binding.writable) {
        return Usage::Storage;
    }
    return (any(stages & ShaderStage::Fragment) ? Usage::PixelRead : Usage{}) |
           (any(stages & ~ShaderStage::Fragment) ? Usage::NonPixelRead : Usage{});
}

void Group::require_alive() const {
    for (const auto& [need, descriptor] : needs) {
        if (!need.resource->alive) {
            misuse("{} has been destroyed", need.resource->name());
        }
    }
}

ResourceSet SetData::create(Device& device, const std::vector<Binding>& bindings) {
    ResourceSet set;
    set.data_ = std::make_shared<SetData>();
    set.data_->device = &device;
    std::vector<Entry>& entries = set.data_->entries;
    std::uint32_t next = 0;
    for (Binding binding : bindings) {
        binding.binding = binding.binding == remaining ? next : binding.binding;
        next = binding.binding + 1;
        for (const Entry& earlier : entries) {
            if (earlier.binding.binding == binding.binding &&
                earlier.binding.element == binding.element) {
                misuse("the set has two resources at binding {}", binding.binding);
            }
        }
        entries.push_back(make_entry(device, binding));
    }
    return set;
}

const std::shared_ptr<SetData>& SetData::of(const ResourceSet& set) {
    if (!set.data_) {
        misuse("the resource set did not come from create_set");
    }
    return set.data_;
}

Group& SetData::group(const SetLayout& layout, std::uint32_t set_index) {
    const std::lock_guard held(mutex);
    for (Group& known : groups) {
        if (known.layout == &layout) {
            return known;
        }
    }
    const auto device_held = device->lock();
    if (device->finished()) {
        misuse("the trace is finished");
    }
    Group added{&layout, {}, {{.layout = layout.id}}};
    std::vector<Descriptor>& descriptors = added.shared.value.descriptors;
    for (const auto& item : layout.slots) {
        const BindingLayout& wanted = item.second.layout;
        for (std::uint32_t element = 0; element < wanted.count; ++element) {
            const auto entry = std::find_if(entries.begin(), entries.end(), [&](const Entry& e) {
                return e.binding.binding == wanted.binding && e.binding.element == element;
            });
            if (entry == entries.end() || entry->binding.type != wanted.type) {
                misuse("the shaders take a {} at set {} binding {}{}, where the set has {}",
                       to_string(wanted.type), set_index, wanted.binding,
                       wanted.count == 1 ? "" : fmt::format(" element {}", element),
                       entry == entries.end() ? "nothing" : "a " + to_string(entry->binding.type));
            }
            if (entry->resource) {
                const Need need{entry->resource.get(), usage_of(entry->binding, wanted.stages),
                                entry->binding.image.range};
                added.needs.emplace_back(need, descriptors.size());
            }
            descriptors.push_back(describe(*device, *entry, item.second));
        }
    }
    validate(Record(added.shared.value), device->objects());
    return groups.emplace_back(std::move(added));
}

} // namespace barrier::recording
