#include "replay/observe/probed_pipelines.h"

#include "format/validate/validate.h"
#include "sync/shaders/interface.h"
#include "sync/uses/pipelines.h"

namespace barrier::replay {
namespace {

/// What all but the smallest devices can bind at once.
constexpr std::size_t most_sets = 8;

bool is_read_as_image(DescriptorType type) {
    return type == DescriptorType::Mutable || (type >= DescriptorType::CombinedImageSampler &&
                                               type <= DescriptorType::StorageTexelBuffer);
}

} // namespace

void ProbedPipelines::prepare(const Pipeline& pipeline, Probed& probed) const {
    std::map<std::pair<std::uint32_t, std::uint32_t>, Slot> slots;
    for (const PipelineShader& stage : pipeline.shaders) {
        const sync::ShaderUses uses = sync::shader_uses(objects_.get(stage.shader), stage);
        probed.command.input_locations |= uses.input_locations;
        for (const sync::BindingUse& use : uses.bindings) {
            Slot& slot = slots[{use.set, use.binding}];
            slot.is_computed |= !use.element;
            if (use.element) {
                slot.elements.insert(*use.element);
            }
        }
    }
    for (const PipelineShader& stage : pipeline.shaders) {
        probed.stages.emplace_back(objects_.get(stage.shader), stage);
    }
    for (auto& [where, slot] : slots) {
        for (const InstrumentedStage& stage : probed.stages) {
            slot.least_bytes =
                std::max(slot.least_bytes, stage.least_bytes(where.first, where.second));
            slot.is_array |= stage.indexes(where.first, where.second);
        }
        probed.probed_slots.push_back({where.first, where.second});
        probed.slots.push_back(std::move(slot));
    }
}

void ProbedPipelines::instrument(const Pipeline& pipeline, Probed& probed) {
    PipelineLayout layout = objects_.get(pipeline.layout);
    const auto set = static_cast<std::uint32_t>(layout.groups.size());
    bool needs_images = false;
    for (std::size_t index = 0; index < probed.slots.size(); ++index) {
        needs_images |= probed.probed_slots[index].is_exact && probed.slots[index].holds_images;
    }
    sync::ObservedShaders observed;
    std::map<std::size_t, Shader> changed;
    for (std::size_t index = 0; index < probed.stages.size(); ++index) {
        if (auto code =
                probed.stages[index].code(probed.probed_slots, needs_images, set, observed.sites)) {
            changed[index] = {.name = objects_.get(pipeline.shaders[index].shader).name,
                              .spirv = std::move(*code)};
        }
    }
    if (!changed.empty() && set >= most_sets) {
        throw Unobservable("their layout leaves no descriptor set free");
    }
    for (const auto& [index, shader] : changed) {
        try {
            validate(shader, objects_);
        } catch (const BadInput& error) {
            throw Unobservable(std::string("with instruments, ") + error.what());
        }
    }
    probed.command.shaders = &observations_.shaders.emplace_back(std::move(observed));
    if (changed.empty()) {
        return;
    }
    Pipeline copy = pipeline;
    for (auto& [index, shader] : changed) {
        copy.shaders[index].shader = records_.define(std::move(shader));
        probed.defined.push_back(object_id(copy.shaders[index].shader));
    }
    layout.groups.push_back(marks_layout_);
    copy.layout = records_.define(std::move(layout));
    probed.defined.push_back(object_id(copy.layout));
    probed.command.set = set;
    probed.command.pipeline = records_.define(std::move(copy));
    probed.defined.push_back(object_id(probed.command.pipeline));
}

const PresentElements& ProbedPipelines::present_in(BindGroupId group, std::uint32_t binding) {
    const auto [entry, is_new] = groups_[group].try_emplace(binding);
    PresentElements& present = entry->second;
    if (!is_new) {
        return present;
    }
    if (group != BindGroupId::None) {
        for_each_descriptor(objects_, objects_.get(group), [&](const Descriptor& descriptor) {
            if (descriptor.binding == binding) {
                present.first = present.count == 0 ? descriptor.element : present.first;
                present.count = descriptor.element + 1;
                present.bits.resize(descriptor.element / 32 + 1);
                present.bits.back() |= 1U << descriptor.element % 32;
                present.has_suspect = present.has_suspect || suspects_.has(objects_, descriptor);
            }
        });
    }
    present.bits.resize(present.count / 32 + 1);
    return present;
}

/// An index that reaches no descriptor is led to one that exists, so each binding needs one.
BindGroupId ProbedPipelines::with_substitutes(BindGroupId id) {
    BindGroupId& completed = completed_groups_[id];
    if (completed != BindGroupId::None) {
        return completed;
    }
    BindGroup copy{.layout = objects_.get(id).layout};
    for_each_descriptor(objects_, objects_.get(id),
                        [&](const Descriptor& each) { copy.descriptors.push_back(each); });
    for (const BindingLayout& binding : objects_.get(copy.layout).bindings) {
        const auto place =
            std::ranges::lower_bound(copy.descriptors, binding.binding, {}, &Descriptor::binding);
        if (binding.count != 0 &&
            (place == copy.descriptors.end() || place->binding != binding.binding)) {
            copy.descriptors.insert(place, {.binding = binding.binding});
        }
    }
    return completed = records_.define(std::move(copy));
}

bool ProbedPipelines::examine(const Bindings& bindings, const ProbedSlot& where, const Slot& slot,
                              ProbedCommand::Slot& facts) {
    if (slot.is_array) {
        facts.elements = &present_in(where.set < bindings.groups.size() ? bindings.groups[where.set]
                                                                        : BindGroupId::None,
                                     where.binding);
    }
    bool is_exact = slot.is_computed && facts.elements != nullptr && facts.elements->has_suspect;
    for (const std::uint32_t element : slot.elements) {
        const auto bound =
            sync::bound_descriptor(objects_, bindings, where.set, where.binding, element);
        is_exact = is_exact || !bound || suspects_.has(objects_, *bound);
        if (const Buffer* buffer = bound ? objects_.find(bound->buffer) : nullptr;
            bound && buffer != nullptr) {
            facts.range_bytes = std::min({facts.range_bytes, bound->size,
                                          buffer->size - std::min(bound->offset, buffer->size)});
        }
    }
    return is_exact || facts.range_bytes < slot.least_bytes;
}

ProbedCommand ProbedPipelines::probe(Bindings& bindings) {
    const Pipeline& pipeline = objects_.get(bindings.pipeline);
    auto [entry, must_instrument] = pipelines_.try_emplace(pipeline.id);
    Probed& probed = entry->second;
    try {
        if (must_instrument) {
            prepare(pipeline, probed);
        }
        std::vector<ProbedCommand::Slot> facts(probed.slots.size());
        for (std::size_t index = 0; index < probed.slots.size(); ++index) {
            ProbedSlot& where = probed.probed_slots[index];
            // A slot stays exact, so that a pipeline is compiled anew only a few times.
            if (examine(bindings, where, probed.slots[index], facts[index]) && !where.is_exact) {
                const BindingLayout* layout =
                    sync::bound_layout(objects_, bindings, where.set, where.binding);
                probed.slots[index].holds_images =
                    layout != nullptr && is_read_as_image(layout->type);
                where.is_exact = must_instrument = true;
            }
        }
        if (must_instrument) {
            instrument(pipeline, probed);
        }
        std::set<std::uint32_t> lacking;
        for (std::size_t index = 0; index < facts.size(); ++index) {
            const ProbedSlot& where = probed.probed_slots[index];
            const BindingLayout* layout =
                sync::bound_layout(objects_, bindings, where.set, where.binding);
            if (layout != nullptr && any(layout->flags & DescriptorBinding::PartiallyBound) &&
                present_in(bindings.groups[where.set], where.binding).count == 0) {
                lacking.insert(where.set);
            }
        }
        for (const std::uint32_t set : lacking) {
            bindings.groups[set] = with_substitutes(bindings.groups[set]);
        }
        ProbedCommand command = probed.command;
        command.slots = std::move(facts);
        return command;
    } catch (const Unobservable& obstacle) {
        probed.slots.clear();
        probed.command.pipeline = PipelineId::None;
        probed.command.shaders =
            &observations_.shaders.emplace_back(sync::ObservedShaders{.obstacle = obstacle.what()});
        return probed.command;
    }
}

void ProbedPipelines::forget(std::span<const ObjectId> dead) {
    for (const ObjectId id : dead) {
        groups_.erase(static_cast<BindGroupId>(id));
        if (const auto copy = completed_groups_.extract(static_cast<BindGroupId>(id))) {
            records_.retire({object_id(copy.mapped())});
        }
        if (auto node = pipelines_.extract(static_cast<PipelineId>(id))) {
            records_.retire(std::move(node.mapped().defined));
        }
    }
}

} // namespace barrier::replay
