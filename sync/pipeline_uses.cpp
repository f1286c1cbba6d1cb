#include "sync/pipeline_uses.h"

#include <algorithm>

#include "format/formats.h"

namespace barrier {
namespace {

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

bool is_dynamic(DescriptorType type) {
    return type == DescriptorType::UniformBufferDynamic ||
           type == DescriptorType::StorageBufferDynamic;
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

} // namespace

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
                                   pass.stencil.resolve_view};
    for (const Attachment& target : pass.colors) {
        views.insert(views.end(), {target.view, target.resolve_view});
    }
    for (const InputAttachment& input : pass.inputs) {
        views.push_back(input.view);
    }
    std::erase(views, ImageViewId::None);
    return views;
}

PipelineUses::PipelineUses(const Objects& objects, const Pipeline& pipeline) {
    const PipelineLayout& layout = objects.get(pipeline.layout);
    for (const PipelineShader& shader : pipeline.shaders) {
        const ShaderUses found = shader_uses(objects.get(shader.shader), shader);
        device_addresses |= found.device_addresses;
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
            if (entry != declared.end()) {
                bindings_.push_back({use, pipeline_stage(shader.stage), entry->type,
                                     entry->count > 1,
                                     dynamic_elements({declared.begin(), entry})});
            }
        }
    }
}

void PipelineUses::append(const Objects& objects, const Bindings& bindings, bool rasterizes,
                          std::vector<Use>& uses) const {
    for (const Binding& binding : bindings_) {
        const std::uint32_t set = binding.use.set;
        if (set < bindings.groups.size() && bindings.groups[set] != BindGroupId::None &&
            (rasterizes || binding.stage != Stage::FragmentShader)) {
            append_binding(objects, binding, bindings, uses);
        }
    }
}

void PipelineUses::append_binding(const Objects& objects, const Binding& binding,
                                  const Bindings& bindings, std::vector<Use>& uses) const {
    const BindingUse& code = binding.use;
    const std::vector<Descriptor>& descriptors = objects.get(bindings.groups[code.set]).descriptors;
    const auto key = [](const Descriptor& entry) {
        return std::pair(entry.binding, entry.element);
    };
    auto entry = std::partition_point(descriptors.begin(), descriptors.end(), [&](const auto& row) {
        return key(row) < std::pair(code.binding, code.element.value_or(0));
    });
    const std::pair last(code.binding, code.element.value_or(0xffffffff));
    for (; entry != descriptors.end() && key(*entry) <= last; ++entry) {
        Use use;
        if (entry->view != ImageViewId::None) {
            use = view_use(objects, entry->view, entry->layout);
        } else if (entry->buffer != BufferId::None) {
            use.buffer = entry->buffer;
            use.bytes = {entry->offset, entry->size};
        } else {
            continue;
        }
        if (is_dynamic(binding.type)) {
            const std::size_t index = first_dynamic_offset(objects, bindings, code.set) +
                                      binding.dynamic_before + entry->element;
            use.bytes.offset +=
                index < bindings.dynamic_offsets.size() ? bindings.dynamic_offsets[index] : 0;
        }
        use.stage = binding.stage;
        // Asking for an image's size reads no texel, yet it needs the image in its layout.
        const bool only_sized = !code.reads && !code.writes;
        if (only_sized && use.image == ImageId::None) {
            continue;
        }
        use.reads = code.reads || only_sized;
        use.access = (use.reads ? read_access(binding.type) : Access::None) |
                     (code.writes ? Access::ShaderStorageWrite : Access::None);
        use.grade =
            only_sized || (!code.element && binding.is_array) ? Grade::Possible : Grade::Bounded;
        use.writes = code.writes;
        use.atomic = code.atomic;
        uses.push_back(use);
    }
}

} // namespace barrier
