#include "capture/recorder/internal/shader_interface.h"

#include <algorithm>
#include <spirv_cross_c.h>

#include "capture/recorder/internal/misuse.h"

namespace barrier::recording {
namespace {

constexpr std::uint32_t max_sets = 32;

struct KindRow {
    spvc_resource_type resource;
    DescriptorType type;
    /// The type of an image whose dimension is Buffer.
    DescriptorType texel_type;
};

constexpr KindRow kind_rows[] = {
    {SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, DescriptorType::UniformBuffer},
    {SPVC_RESOURCE_TYPE_STORAGE_BUFFER, DescriptorType::StorageBuffer},
    {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, DescriptorType::Sampler},
    {SPVC_RESOURCE_TYPE_SUBPASS_INPUT, DescriptorType::InputAttachment},
    {SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE, DescriptorType::AccelerationStructure},
    {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, DescriptorType::StorageImage,
     DescriptorType::StorageTexelBuffer},
    {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, DescriptorType::SampledImage,
     DescriptorType::UniformTexelBuffer},
    {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, DescriptorType::CombinedImageSampler,
     DescriptorType::UniformTexelBuffer},
};

SpvExecutionModel execution_model(ShaderStage stage) {
    switch (stage) {
    case ShaderStage::Vertex: return SpvExecutionModelVertex;
    case ShaderStage::TessellationControl: return SpvExecutionModelTessellationControl;
    case ShaderStage::TessellationEvaluation: return SpvExecutionModelTessellationEvaluation;
    case ShaderStage::Geometry: return SpvExecutionModelGeometry;
    case ShaderStage::Fragment: return SpvExecutionModelFragment;
    case ShaderStage::Task: return SpvExecutionModelTaskEXT;
    case ShaderStage::Mesh: return SpvExecutionModelMeshEXT;
    case ShaderStage::Raygen: return SpvExecutionModelRayGenerationKHR;
    case ShaderStage::Miss: return SpvExecutionModelMissKHR;
    case ShaderStage::Callable: return SpvExecutionModelCallableKHR;
    case ShaderStage::ClosestHit: return SpvExecutionModelClosestHitKHR;
    case ShaderStage::AnyHit: return SpvExecutionModelAnyHitKHR;
    case ShaderStage::Intersection: return SpvExecutionModelIntersectionKHR;
    default: return SpvExecutionModelGLCompute;
    }
}

ImageViewType view_type(spvc_type image) {
    const bool array = spvc_type_get_image_arrayed(image) != 0;
    switch (spvc_type_get_image_dimension(image)) {
    case SpvDim1D: return array ? ImageViewType::Type1DArray : ImageViewType::Type1D;
    case SpvDim3D: return ImageViewType::Type3D;
    case SpvDimCube: return array ? ImageViewType::CubeArray : ImageViewType::Cube;
    default: return array ? ImageViewType::Type2DArray : ImageViewType::Type2D;
    }
}

/// The variables that one entry point uses.
class Reflection {
public:
    Reflection(const ShaderCode& code, ShaderStage stage) {
        spvc_context context = nullptr;
        spvc_context_create(&context);
        context_.reset(context);
        spvc_parsed_ir parsed = nullptr;
        check(spvc_context_parse_spirv(context, code.spirv.data(), code.spirv.size(), &parsed));
        check(spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                           SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler_));
        const spvc_entry_point* entries = nullptr;
        std::size_t count = 0;
        check(spvc_compiler_get_entry_points(compiler_, &entries, &count));
        if (std::none_of(entries, entries + count, [&](const spvc_entry_point& entry) {
                return entry.name == code.entry && entry.execution_model == execution_model(stage);
            })) {
            misuse("the SPIR-V has no {} entry point \"{}\"", to_string(stage), code.entry);
        }
        check(spvc_compiler_set_entry_point(compiler_, code.entry.c_str(), execution_model(stage)));
        spvc_set active = nullptr;
        check(spvc_compiler_get_active_interface_variables(compiler_, &active));
        check(spvc_compiler_create_shader_resources_for_active_variables(compiler_, &resources_,
                                                                         active));
    }

    [[nodiscard]] std::span<const spvc_reflected_resource>
    variables(spvc_resource_type type) const {
        const spvc_reflected_resource* list = nullptr;
        std::size_t count = 0;
        check(spvc_resources_get_resource_list_for_type(resources_, type, &list, &count));
        return {list, count};
    }

    [[nodiscard]] std::uint32_t set(const spvc_reflected_resource& variable) const {
        return spvc_compiler_get_decoration(compiler_, variable.id, SpvDecorationDescriptorSet);
    }

    /// An array of unknown length has a count of 0.
    [[nodiscard]] Slot slot(const spvc_reflected_resource& variable, const KindRow& kind) const {
        spvc_type type = spvc_compiler_get_type_handle(compiler_, variable.type_id);
        Slot slot{{spvc_compiler_get_decoration(compiler_, variable.id, SpvDecorationBinding),
                   kind.type}};
        for (unsigned axis = 0; axis < spvc_type_get_num_array_dimensions(type); ++axis) {
            const bool literal = spvc_type_array_dimension_is_literal(type, axis) != 0;
            slot.layout.count *= literal ? spvc_type_get_array_dimension(type, axis) : 0;
        }
        if (kind.texel_type != DescriptorType{}) {
            slot.view_type = view_type(type);
            if (spvc_type_get_image_dimension(type) == SpvDimBuffer) {
                slot.layout.type = kind.texel_type;
            }
        }
        return slot;
    }

    [[nodiscard]] std::uint32_t size(const spvc_reflected_resource& block) const {
        std::size_t bytes = 0;
        check(spvc_compiler_get_declared_struct_size(
            compiler_, spvc_compiler_get_type_handle(compiler_, block.base_type_id), &bytes));
        return static_cast<std::uint32_t>(bytes);
    }

    [[nodiscard]] bool has(SpvCapability capability) const {
        const SpvCapability* list = nullptr;
        std::size_t count = 0;
        check(spvc_compiler_get_declared_capabilities(compiler_, &list, &count));
        return std::find(list, list + count, capability) != list + count;
    }

private:
    void check(spvc_result result) const {
        if (result != SPVC_SUCCESS) {
            misuse("the SPIR-V can't be read: {}",
                   spvc_context_get_last_error_string(context_.get()));
        }
    }

    std::unique_ptr<spvc_context_s, decltype(&spvc_context_destroy)> context_{nullptr,
                                                                              spvc_context_destroy};
    spvc_compiler compiler_ = nullptr;
    spvc_resources resources_ = nullptr;
};

} // namespace

void ShaderInterface::add(const ShaderCode& code, ShaderStage stage) {
    const Reflection reflection(code, stage);
    follows_addresses |= reflection.has(SpvCapabilityPhysicalStorageBufferAddresses);
    for (const KindRow& kind : kind_rows) {
        for (const spvc_reflected_resource& variable : reflection.variables(kind.resource)) {
            const std::uint32_t set = reflection.set(variable);
            Slot slot = reflection.slot(variable, kind);
            if (set >= max_sets) {
                misuse("a shader uses set {}, and the last is {}", set, max_sets - 1);
            }
            if (slot.layout.count == 0) {
                slot.layout.count = std::max(table_size, 1U);
                slot.layout.flags =
                    DescriptorBinding::PartiallyBound | DescriptorBinding::UpdateAfterBind;
            }
            sets.resize(std::max<std::size_t>(sets.size(), set + 1));
            Slot& known = sets[set].try_emplace(slot.layout.binding, slot).first->second;
            if (known.layout.type != slot.layout.type || known.view_type != slot.view_type) {
                misuse("the shaders disagree on what set {} binding {} is", set,
                       slot.layout.binding);
            }
            known.layout.count = std::max(known.layout.count, slot.layout.count);
            known.layout.stages |= stage;
            known.layout.flags |= slot.layout.flags;
        }
    }
    for (const auto& block : reflection.variables(SPVC_RESOURCE_TYPE_PUSH_CONSTANT)) {
        constants.stages |= stage;
        constants.size = std::max(constants.size, (reflection.size(block) + 3) / 4 * 4);
    }
}

} // namespace barrier::recording
