#include "capture/recorder/internal/resource_set.h"

#include <algorithm>
#include <functional>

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

auto place_of(const Binding& binding) {
    const HlslRegister hlsl = binding.hlsl.value_or(HlslRegister{});
    return binding.hlsl
               ? std::tuple(1U + raw(register_kind(binding)), hlsl.space, hlsl.index, hlsl.stages)
               : std::tuple(0U, binding.binding, binding.element, hlsl.stages);
}

SetData::Entry make_entry(Device& device, Binding binding) {
    if (binding.is_null) {
        return {binding};
    }
    if (binding.type == DescriptorType::AccelerationStructure) {
        return {binding, device.get(device.get(binding.structure).storage.buffer)};
    }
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
        const bool takes_texels = is_texel_buffer(binding.type) &&
                                  any(resource->buffer.usage & BufferUsage::StorageBuffer);
        resource->require(takes_texels ? BufferUsage::StorageBuffer : row->buffer);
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
    descriptor.bytes = entry.bytes;
    if (!entry.resource) {
        return descriptor;
    }
    if (!entry.resource->alive) {
        misuse("{} has been destroyed", entry.resource->name());
    }
    if (binding.type == DescriptorType::AccelerationStructure) {
        descriptor.structure = device.get(binding.structure).id;
    } else if (entry.resource->is_image()) {
        const bool flat =
            slot.view_type == ImageViewType::Type1D || slot.view_type == ImageViewType::Type2D;
        if (flat && binding.image.range.layers != 1) {
            misuse("the shader takes one layer at binding {}, and the set has {} of {}",
                   binding.binding, binding.image.range.layers, entry.resource->name());
        }
        descriptor.view = device.view(*entry.resource, slot.view_type, binding.image);
    } else {
        descriptor.buffer = binding.buffer.buffer;
        descriptor.offset = binding.buffer.offset;
        descriptor.size = binding.buffer.size;
        descriptor.texel_format = binding.texel_format;
        descriptor.stride = binding.stride;
    }
    return descriptor;
}

void add_slot(Group& group, const SetData& set, const Slot& slot, std::uint32_t set_index) {
    const BindingLayout& wanted = slot.layout;
    const bool is_table = any(wanted.flags & DescriptorBinding::PartiallyBound);
    const std::uint32_t count =
        wanted.type == DescriptorType::InlineUniformBlock ? 1 : wanted.count;
    const auto refuse = [&](std::uint32_t element, const std::string& found) {
        misuse("the shaders take a {} at set {} binding {}{}, where the set has {}",
               to_string(wanted.type), set_index, wanted.binding,
               wanted.count == 1 ? "" : fmt::format(" element {}", element), found);
    };
    std::vector<Descriptor>& descriptors = group.shared.value.descriptors;
    std::uint32_t taken = 0;
    for (auto entry = std::lower_bound(set.entries.begin(), set.entries.end(),
                                       SetData::Entry{{.binding = wanted.binding}}, comes_before);
         entry != set.entries.end() && !entry->binding.hlsl &&
         entry->binding.binding == wanted.binding;
         ++entry, ++taken) {
        const Binding& binding = entry->binding;
        if (!is_table && (binding.element != taken || taken == count)) {
            break;
        }
        if (binding.element >= wanted.count) {
            misuse("set {} binding {} has an element {}, and the pipeline's table_size is {}",
                   set_index, wanted.binding, binding.element, wanted.count);
        }
        if (binding.is_null) {
            continue;
        }
        if (binding.type != wanted.type) {
            refuse(binding.element, "a " + to_string(binding.type));
        }
        if (entry->resource) {
            const ResourceUse need{entry->resource.get(), usage_of(binding, wanted.stages),
                                   binding.image.range, Target::None,
                                   is_table || slot.may_go_unused};
            group.needs.emplace_back(need, descriptors.size());
        }
        descriptors.push_back(describe(*set.device, *entry, slot));
        if (binding.structure != StructureId::None) {
            group.structures.push_back(binding.structure);
        }
    }
    if (!is_table && taken != count) {
        refuse(taken, "nothing");
    }
}

} // namespace

bool comes_before(const SetData::Entry& a, const SetData::Entry& b) {
    return place_of(a.binding) < place_of(b.binding);
}

bool is_texel_buffer(DescriptorType type) {
    return type == DescriptorType::UniformTexelBuffer || type == DescriptorType::StorageTexelBuffer;
}

RegisterKind register_kind(const Binding& binding) {
    return binding.type == DescriptorType::UniformBuffer ? RegisterKind::Constants
           : binding.type == DescriptorType::Sampler     ? RegisterKind::Sampler
           : binding.writable                            ? RegisterKind::Unordered
                                                         : RegisterKind::Resource;
}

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

ResourceSet SetData::create(Device& device, const std::vector<Entry>& base,
                            const std::vector<Binding>& bindings) {
    std::vector<Entry> changes;
    std::uint32_t next = 0;
    for (Binding binding : bindings) {
        binding.binding = binding.binding == remaining ? next : binding.binding;
        next = binding.binding + 1;
        changes.push_back(binding.bound ? make_entry(device, binding) : Entry{binding});
    }
    std::sort(changes.begin(), changes.end(), comes_before);
    const auto twice =
        std::adjacent_find(changes.begin(), changes.end(), std::not_fn(comes_before));
    if (twice != changes.end()) {
        const Binding& binding = twice->binding;
        misuse("the set has two resources at {} {}", binding.hlsl ? "register" : "binding",
               binding.hlsl ? binding.hlsl->index : binding.binding);
    }
    ResourceSet set;
    set.data_ = std::make_shared<SetData>();
    set.data_->device = &device;
    std::vector<Entry>& entries = set.data_->entries;
    entries.reserve(changes.size() + base.size());
    std::set_union(changes.begin(), changes.end(), base.begin(), base.end(),
                   std::back_inserter(entries), comes_before);
    std::erase_if(entries, [](const Entry& entry) { return !entry.binding.bound; });
    return set;
}

const std::shared_ptr<SetData>& SetData::of(const ResourceSet& set) {
    if (!set.data_) {
        misuse("the resource set did not come from create_set");
    }
    return set.data_;
}

const std::shared_ptr<SetData>& SetData::of(const ResourceSet& set, const Device& device) {
    if (of(set)->device != &device) {
        misuse("the resource set is not of this Recorder");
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
    for (const auto& item : layout.slots) {
        add_slot(added, *this, item.second, set_index);
    }
    validate(Record(added.shared.value), device->objects());
    return groups.emplace_back(std::move(added));
}

} // namespace barrier::recording
