// From what is bound to HLSL's registers, to the bindings of SPIR-V.
#include <algorithm>

#include "capture/recorder/internal/resource_set.h"

namespace barrier::recording {
namespace {

/// An entry of a register, as the binding that the shader's SPIR-V has for it.
SetData::Entry in_slot(Device& device, SetData::Entry entry, const RegisterSlot& wanted) {
    Binding& binding = entry.binding;
    if (wanted.kind == RegisterKind::Counter) {
        const auto held = device.lock();
        const BufferSlice counter = binding.counter;
        entry.resource = counter.buffer != BufferId::None ? device.get(counter.buffer) : nullptr;
        binding.is_null = !entry.resource;
        binding.buffer = {counter.buffer, counter.offset, sizeof(std::uint32_t)};
        binding.texel_format = Format::R32Uint;
        binding.type = wanted.slot.layout.type;
        binding.stride = 0;
    } else if (binding.type == DescriptorType::StorageBuffer &&
               is_texel_buffer(wanted.slot.layout.type)) {
        binding.type = wanted.slot.layout.type;
        binding.texel_format = Format::R32Uint;
        binding.stride = binding.stride != 0 ? binding.stride : unknown_stride;
    } else if (binding.type == DescriptorType::UniformBuffer && wanted.bytes != 0) {
        // A root descriptor has no size, and would seem to read all of a ring buffer.
        binding.buffer.size = std::min<std::uint64_t>(binding.buffer.size, wanted.bytes);
    }
    binding.binding = wanted.slot.layout.binding;
    binding.element = binding.hlsl->index - wanted.place.index;
    binding.hlsl.reset();
    return entry;
}

/// Those in the slot's registers, for any stage.
std::span<const SetData::Entry> entries_for(const RegisterSlot& wanted, const SetData& set) {
    const auto from = [&](std::uint64_t index) {
        const RegisterKind kind =
            wanted.kind == RegisterKind::Counter ? RegisterKind::Unordered : wanted.kind;
        const SetData::Entry first{null_descriptor(kind).in_register(
            static_cast<std::uint32_t>(std::min<std::uint64_t>(index, remaining)),
            wanted.place.space, {})};
        return std::ranges::lower_bound(set.entries, first, comes_before);
    };
    return {from(wanted.place.index),
            from(std::uint64_t{wanted.place.index} + wanted.slot.layout.count)};
}

bool is_root_constants(const RegisterSlot& wanted) {
    return wanted.slot.layout.type == DescriptorType::InlineUniformBlock;
}

std::shared_ptr<SetData> merge(Device& device, const PipelineData& pipeline, std::uint32_t set,
                               const std::vector<SetData*>& sources,
                               std::span<const std::uint8_t> constants) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, SetData::Entry> found;
    for (const RegisterSlot& wanted : *pipeline.registers) {
        const BindingLayout& layout = wanted.slot.layout;
        if (wanted.set != set) {
            continue;
        }
        if (is_root_constants(wanted)) {
            const auto values = constants.subspan(wanted.constants_offset, wanted.bytes);
            SetData::Entry& block = found[{layout.binding, 0}];
            block = {{.type = layout.type, .binding = layout.binding},
                     {},
                     {values.begin(), values.end()}};
            block.bytes.resize(layout.count);
            continue;
        }
        for (const SetData* source : sources) {
            for (const SetData::Entry& entry : entries_for(wanted, *source)) {
                if (any(entry.binding.hlsl->stages & wanted.place.stages)) {
                    found[{layout.binding, entry.binding.hlsl->index - wanted.place.index}] =
                        in_slot(device, entry, wanted);
                }
            }
        }
    }
    for (const RegisterSlot& wanted : *pipeline.registers) {
        const BindingLayout& layout = wanted.slot.layout;
        if (wanted.set == set && !any(layout.flags) && !found.contains({layout.binding, 0})) {
            misuse("pipeline \"{}\" uses register {}{} of space {}, which no bound set has",
                   pipeline.name, "btusu"[raw(wanted.kind)], wanted.place.index,
                   wanted.place.space);
        }
    }
    auto merged = std::make_shared<SetData>();
    merged->device = &device;
    for (auto& [place, entry] : found) {
        merged->entries.push_back(std::move(entry));
    }
    return merged;
}

} // namespace

std::shared_ptr<SetData> SetData::by_registers(Device& device, const PipelineData& pipeline,
                                               std::uint32_t set,
                                               std::span<const std::shared_ptr<SetData>> bound,
                                               std::span<const std::uint8_t> constants) {
    const auto has_slot = [&](auto&& fits) {
        return std::ranges::any_of(*pipeline.registers, [&](const RegisterSlot& wanted) {
            return wanted.set == set && fits(wanted);
        });
    };
    std::vector<SetData*> sources;
    for (const std::shared_ptr<SetData>& each : bound) {
        if (each && has_slot([&](const RegisterSlot& wanted) {
                return !entries_for(wanted, *each).empty();
            })) {
            sources.push_back(each.get());
        }
    }
    if (sources.size() != 1 || has_slot(is_root_constants)) {
        return merge(device, pipeline, set, sources, constants);
    }
    const auto held = device.lock();
    std::shared_ptr<SetData>& known = sources[0]->as_bindings[{pipeline.id, set}];
    return known = known ? known : merge(device, pipeline, set, sources, constants);
}

} // namespace barrier::recording
