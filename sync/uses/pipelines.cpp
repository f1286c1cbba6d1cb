#include "sync/uses/pipelines.h"

#include <algorithm>
#include <cstring>

#include "format/error.h"
#include "format/formats.h"
#include "platform/parallel.h"

namespace barrier::sync {
namespace {

/// An array of more elements is a table.
constexpr std::uint32_t largest_plain_array = 64;

struct StageRow {
    ShaderStage shader;
    Stage stage;
};

constexpr StageRow stage_rows[] = {
    {ShaderStage::Vertex, Stage::VertexShader},
    {ShaderStage::TessellationControl, Stage::TessellationControlShader},
    {ShaderStage::TessellationEvaluation, Stage::TessellationEvaluationShader},
    {ShaderStage::Geometry, Stage::GeometryShader},
    {ShaderStage::Task, Stage::TaskShader},
    {ShaderStage::Mesh, Stage::MeshShader},
    {ShaderStage::Fragment, Stage::FragmentShader},
    {ShaderStage::Compute, Stage::ComputeShader},
};

bool is_dynamic(DescriptorType type) {
    return type == DescriptorType::UniformBufferDynamic ||
           type == DescriptorType::StorageBufferDynamic;
}

bool is_storage(DescriptorType type) {
    return type == DescriptorType::StorageImage || type == DescriptorType::StorageBuffer ||
           type == DescriptorType::StorageTexelBuffer;
}

std::uint32_t dynamic_elements(std::span<const BindingLayout> bindings) {
    std::uint32_t count = 0;
    for (const BindingLayout& binding : bindings) {
        count += is_dynamic(binding.type) ? binding.count : 0;
    }
    return count;
}

std::size_t first_dynamic_offset(const Objects& objects, const Bindings& bindings,
                                 std::uint32_t set) {
    std::size_t index = 0;
    for (const BindGroupId group : std::span(bindings.groups).first(set)) {
        if (group != BindGroupId::None) {
            index += dynamic_elements(objects.get(objects.get(group).layout).bindings);
        }
    }
    return index;
}

/// Visits one element of a binding, or else all.
template <class F>
void visit_elements(const Objects& objects, const BindGroup& group, std::uint32_t binding,
                    std::optional<std::uint32_t> element, F&& visit) {
    const std::pair first(binding, element.value_or(0));
    const std::pair last(binding, element.value_or(0xffffffff));
    const auto is_before = [&](const Descriptor& entry) {
        return std::pair(entry.binding, entry.element) < first;
    };
    auto part = std::partition_point(group.parts.begin(), group.parts.end(), [&](BindGroupId id) {
        return is_before(objects.get(id).descriptors.back());
    });
    for (const std::vector<Descriptor>* list = &group.descriptors;;
         list = &objects.get(*part++).descriptors) {
        for (auto entry = std::partition_point(list->begin(), list->end(), is_before);
             entry != list->end(); ++entry) {
            if (std::pair(entry->binding, entry->element) > last) {
                return;
            }
            visit(*entry);
        }
        if (part == group.parts.end()) {
            return;
        }
    }
}

std::optional<std::uint64_t> word_at(std::span<const std::uint8_t> bytes, std::uint64_t offset) {
    std::uint64_t word = 0;
    if (offset > bytes.size() || bytes.size() - offset < sizeof(word)) {
        return std::nullopt;
    }
    std::memcpy(&word, &bytes[offset], sizeof(word));
    return word;
}

} // namespace

Stage pipeline_stage(ShaderStage shader) {
    for (const StageRow& row : stage_rows) {
        if (row.shader == shader) {
            return row.stage;
        }
    }
    return Stage::RayTracingShader;
}

Access read_access(DescriptorType type) {
    switch (type) {
    case DescriptorType::UniformBuffer:
    case DescriptorType::UniformBufferDynamic: return Access::UniformRead;
    case DescriptorType::CombinedImageSampler:
    case DescriptorType::SampledImage:
    case DescriptorType::UniformTexelBuffer: return Access::ShaderSampledRead;
    case DescriptorType::InputAttachment: return Access::InputAttachmentRead;
    default: return Access::ShaderStorageRead;
    }
}

const BindingLayout* bound_layout(const Objects& objects, const Bindings& bindings,
                                  std::uint32_t set, std::uint32_t binding) {
    const BindGroup* group =
        set < bindings.groups.size() ? objects.find(bindings.groups[set]) : nullptr;
    if (group == nullptr) {
        return nullptr;
    }
    const std::vector<BindingLayout>& declared = objects.get(group->layout).bindings;
    const auto entry = std::ranges::lower_bound(declared, binding, {}, &BindingLayout::binding);
    return entry != declared.end() && entry->binding == binding ? &*entry : nullptr;
}

std::optional<Descriptor> bound_descriptor(const Objects& objects, const Bindings& bindings,
                                           std::uint32_t set, std::uint32_t binding,
                                           std::uint32_t element) {
    const BindingLayout* layout = bound_layout(objects, bindings, set, binding);
    if (layout == nullptr) {
        return std::nullopt;
    }
    const BindGroup& group = objects.get(bindings.groups[set]);
    std::optional<Descriptor> found;
    visit_elements(objects, group, binding, element,
                   [&](const Descriptor& entry) { found = entry; });
    if (found && is_dynamic(layout->type)) {
        found->offset += bindings.dynamic_offsets.at(
            first_dynamic_offset(objects, bindings, set) +
            dynamic_elements({objects.get(group.layout).bindings.data(), layout}) + element);
    }
    return found;
}

Use view_use(const Objects& objects, ImageViewId view_id, Layout layout) {
    const ImageView& view = objects.get(view_id);
    const Image& image = objects.get(view.image);
    Use use{.image = view.image, .range = view.range, .layout = layout};
    if (view.range.aspects == Aspect::Color) {
        use.range.aspects = aspects_of(image.format);
    }
    if (image.type == ImageType::Type3D) {
        if (view.type != ImageViewType::Type3D) {
            use.box.from.z = static_cast<std::int32_t>(view.range.first_layer);
            use.box.to.z = static_cast<std::int32_t>(view.range.first_layer + view.range.layers);
        }
        use.range.first_layer = 0;
        use.range.layers = 1;
    }
    return use;
}

std::vector<ImageViewId> attached_views(const BeginPass& pass) {
    std::vector<ImageViewId> views{pass.depth.view, pass.depth.resolve_view, pass.stencil.view,
                                   pass.stencil.resolve_view, pass.rates};
    for (const Attachment& target : pass.colors) {
        views.insert(views.end(), {target.view, target.resolve_view});
    }
    for (const InputAttachment& input : pass.inputs) {
        views.push_back(input.view);
    }
    std::erase(views, ImageViewId::None);
    return views;
}

void analyze_ahead(const Objects& objects, std::span<const PipelineId> pipelines) {
    // Less is done before a thread has started, and more is not remembered.
    constexpr std::size_t least_words = 16 << 10;
    constexpr std::size_t most_words = 4 << 20;
    std::vector<std::pair<const Shader*, const PipelineShader*>> stages;
    std::size_t words = 0;
    for (const PipelineId id : pipelines) {
        if (const Pipeline* pipeline = words < most_words ? objects.find(id) : nullptr) {
            for (const PipelineShader& stage : pipeline->shaders) {
                words +=
                    stages.emplace_back(&objects.get(stage.shader), &stage).first->spirv.size();
            }
        }
    }
    if (words < least_words) {
        return;
    }
    platform::for_each_in_parallel(stages, [](const auto& each) {
        try {
            shader_uses(*each.first, *each.second);
            return true;
        } catch (const BadInput&) {
            return false; // that matters only once a command uses it
        }
    });
}

PipelineUses::PipelineUses(const Objects& objects, const Pipeline& pipeline)
    : kind(kind_of(pipeline)) {
    const PipelineLayout& layout = objects.get(pipeline.layout);
    for (const PipelineShader& shader : pipeline.shaders) {
        const ShaderUses found = shader_uses(objects.get(shader.shader), shader);
        for (const AddressUse& use : found.addresses) {
            addresses_.emplace_back(use, pipeline_stage(shader.stage));
        }
        converting_ |= found.converts_structures ? pipeline_stage(shader.stage) : Stage::None;
        input_locations |= shader.stage == ShaderStage::Vertex ? found.input_locations : 0;
        for (const BindingUse& use : found.bindings) {
            if (use.set >= layout.groups.size() ||
                layout.groups[use.set] == BindGroupLayoutId::None) {
                continue;
            }
            const std::vector<BindingLayout>& declared =
                objects.get(layout.groups[use.set]).bindings;
            const auto entry = std::find_if(declared.begin(), declared.end(), [&](const auto& row) {
                return row.binding == use.binding;
            });
            // The many shaders of a ray tracing pipeline share one stage.
            const auto is_same = [&](const Binding& other) {
                return other.stage == Stage::RayTracingShader && other.use == use;
            };
            if (entry != declared.end() &&
                std::none_of(bindings_.begin(), bindings_.end(), is_same)) {
                bindings_.push_back({use, pipeline_stage(shader.stage), entry->type, entry->count,
                                     dynamic_elements({declared.begin(), entry})});
            }
        }
    }
}

bool PipelineUses::append(ShaderContext& context, const Bindings& bindings, bool rasterizes,
                          std::vector<Use>& uses) const {
    for (const Binding& binding : bindings_) {
        const std::uint32_t set = binding.use.set;
        if (set < bindings.groups.size() && bindings.groups[set] != BindGroupId::None &&
            (rasterizes || binding.stage != Stage::FragmentShader)) {
            append_binding(context, binding, bindings, uses);
        }
    }
    for_each_flag(converting_, [&](Stage stage) {
        for (const StructureId id : context.objects.structures()) {
            context.rays.read(id, stage, Grade::Possible, uses);
        }
    });
    return addresses_.empty() || append_addresses(context, bindings, rasterizes, uses);
}

void PipelineUses::append_binding(ShaderContext& context, const Binding& binding,
                                  const Bindings& bindings, std::vector<Use>& uses) {
    const Objects& objects = context.objects;
    const BindingUse& code = binding.use;
    const BindGroupId group = bindings.groups[code.set];
    const std::optional<std::uint32_t> element =
        code.index.empty() ? code.element : evaluate(code.index, bindings.constants);
    const bool whole_table =
        !element && binding.count > largest_plain_array && !is_dynamic(binding.type);
    if (whole_table && !code.writes && context.in_pass &&
        !context.tables_read.emplace(group, code.binding, binding.stage).second) {
        return;
    }
    // Asking for an image's size reads no texel, yet it needs the image in its layout.
    const bool only_sized = !code.reads && !code.writes;
    const Grade grade =
        only_sized || (!element && binding.count > 1) ? Grade::Possible : Grade::Bounded;
    const auto add = [&](const Descriptor& entry) {
        Use use;
        if (entry.view != ImageViewId::None) {
            use = view_use(objects, entry.view, entry.layout);
        } else if (entry.buffer != BufferId::None && !only_sized) {
            use.buffer = entry.buffer;
            use.bytes = {entry.offset, entry.size};
        } else {
            if (entry.structure != StructureId::None && !only_sized) {
                context.rays.traverse(entry.structure, binding.stage, grade, uses);
            }
            return;
        }
        if (is_dynamic(binding.type)) {
            const std::size_t index = first_dynamic_offset(objects, bindings, code.set) +
                                      binding.dynamic_before + entry.element;
            use.bytes.offset +=
                index < bindings.dynamic_offsets.size() ? bindings.dynamic_offsets[index] : 0;
        }
        const DescriptorType type = type_of(entry, binding.type);
        use.stage = binding.stage;
        use.reads = code.reads || only_sized;
        // Variables of several types share a mutable binding.
        use.writes = code.writes && (type == binding.type || is_storage(type));
        use.access = (use.reads ? read_access(type) : Access::None) |
                     (use.writes ? Access::ShaderStorageWrite : Access::None);
        use.grade = grade;
        use.atomic = code.atomic && use.writes == code.writes;
        if (use.reads || use.writes) {
            uses.push_back(use);
        }
    };
    if (const BindGroup& bound = objects.get(group); bound.memory.buffer != BufferId::None) {
        // A program may fill in other elements of an array while this command runs.
        const auto& declared = objects.get(bound.layout).bindings;
        const bool has_array = std::ranges::any_of(declared, [](const BindingLayout& each) {
            return each.count > 1 && each.type != DescriptorType::InlineUniformBlock;
        });
        uses.push_back({.buffer = bound.memory.buffer,
                        .bytes = {bound.memory.offset, bound.memory.size},
                        .stage = binding.stage,
                        .access = Access::DescriptorBufferRead,
                        .grade = has_array ? Grade::Possible : Grade::Bounded,
                        .reads = true});
    }
    if (whole_table) {
        const std::vector<Descriptor>& candidates = context.candidates.of(group, code.binding);
        std::for_each(candidates.begin(), candidates.end(), add);
    } else {
        visit_elements(objects, objects.get(group), code.binding, element, add);
    }
}

/// Adds each buffer in which an address was looked up to `holders`.
std::optional<std::uint64_t> PipelineUses::address(const ShaderContext& context,
                                                   const AddressSource& source,
                                                   const Bindings& bindings,
                                                   std::vector<BufferId>& holders) {
    const Objects& objects = context.objects;
    if (source.offsets.empty()) {
        return std::nullopt;
    }
    std::optional<std::uint64_t> found;
    if (!source.bound) {
        found = word_at(bindings.constants, source.offsets[0]);
    } else if (const auto range = bound_descriptor(objects, bindings, (*source.bound)[0],
                                                   (*source.bound)[1], (*source.bound)[2]);
               range && range->buffer != BufferId::None) {
        found = context.stored.at(holders.emplace_back(range->buffer),
                                  range->offset + source.offsets[0]);
    }
    for (const std::uint64_t offset : std::span(source.offsets).subspan(1)) {
        const Buffer* holder = found ? objects.buffer_at(*found + offset) : nullptr;
        if (holder == nullptr) {
            return found == 0U ? found : std::nullopt;
        }
        found =
            context.stored.at(holders.emplace_back(holder->id), *found + offset - holder->address);
    }
    return found;
}

// An address says where an access starts, but not how far it goes. So the word that it points to
// counts as a bound range does, and the rest of its buffer is a candidate.
bool PipelineUses::append_addresses(const ShaderContext& context, const Bindings& bindings,
                                    bool rasterizes, std::vector<Use>& uses) const {
    const Objects& objects = context.objects;
    std::vector<BufferId> holders;
    std::vector<Use> lost;
    std::vector<Use> looked_up;
    for (const auto& [code, stage] : addresses_) {
        if (!rasterizes && stage == Stage::FragmentShader) {
            continue;
        }
        Use use{.stage = stage,
                .access = (code.reads ? Access::ShaderStorageRead : Access::None) |
                          (code.writes ? Access::ShaderStorageWrite : Access::None),
                .grade = Grade::Possible,
                .reads = code.reads,
                .writes = code.writes,
                .atomic = code.atomic};
        const std::size_t known = holders.size();
        const std::optional<std::uint64_t> start = address(context, code.source, bindings, holders);
        const Buffer* buffer = start ? objects.buffer_at(*start) : nullptr;
        if (buffer == nullptr) {
            if (start != 0U) {
                lost.push_back(use);
            }
            continue;
        }
        if (holders.size() != known) {
            looked_up.push_back(use);
        }
        use.buffer = buffer->id;
        use.bytes = {0, buffer->size};
        uses.push_back(use);
        if (!code.source.moved) {
            use.bytes.offset = *start - buffer->address;
            use.bytes.size = std::min<std::uint64_t>(4, buffer->size - use.bytes.offset);
            use.grade = Grade::Bounded;
            uses.push_back(use);
        }
    }
    // The command may itself replace an address before it follows it.
    const auto overwrites_a_holder = [&](const Use& use) {
        return use.writes && (use.buffer == BufferId::None
                                  ? use.image == ImageId::None
                                  : std::count(holders.begin(), holders.end(), use.buffer) != 0);
    };
    if (std::any_of(uses.begin(), uses.end(), overwrites_a_holder) ||
        std::any_of(lost.begin(), lost.end(), overwrites_a_holder)) {
        lost.insert(lost.end(), looked_up.begin(), looked_up.end());
    }
    if (!lost.empty() &&
        (objects.addressed().empty() || objects.addressed().size() > most_candidates)) {
        return false;
    }
    for (Use use : lost) {
        for (const auto& entry : objects.addressed()) {
            use.buffer = entry.second;
            use.bytes = {0, objects.get(use.buffer).size};
            uses.push_back(use);
        }
    }
    return true;
}

} // namespace barrier::sync
