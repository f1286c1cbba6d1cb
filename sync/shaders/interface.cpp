#include "sync/shaders/interface.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "sync/shaders/spirv_module.h"

namespace barrier::sync {
namespace {

using spv::Op;

/// The bytes up to the end of each structure's last member.
class BlockSizes {
public:
    /// SPIR-V decorates before it declares, and declares a type before its users.
    explicit BlockSizes(const SpirvModule& module) : module_(module) {
        for (const SpirvInstruction& each : module.instructions()) {
            if (each.op == Op::OpMemberDecorate) {
                decorate(members_[{each.id(0), each.literal(0)}], each);
            } else if (each.op == Op::OpTypeStruct) {
                std::uint32_t end = 0;
                for (std::uint32_t index = 0; index < each.ids.size(); ++index) {
                    const Member& member = members_[{each.result, index}];
                    end = std::max(end, member.offset +
                                            size_of(module.definition(each.ids[index]), member));
                }
                sizes_[each.result] = end;
            }
        }
    }

    [[nodiscard]] std::uint32_t of(std::uint32_t structure) const {
        const auto found = sizes_.find(structure);
        return found == sizes_.end() ? 0 : found->second;
    }

private:
    struct Member {
        std::uint32_t offset = 0;
        std::uint32_t matrix_stride = 0;
        bool row_major = false;
    };

    static void decorate(Member& member, const SpirvInstruction& decoration) {
        switch (static_cast<spv::Decoration>(decoration.literal(1))) {
        case spv::Decoration::Offset: member.offset = decoration.literal(2); break;
        case spv::Decoration::MatrixStride: member.matrix_stride = decoration.literal(2); break;
        case spv::Decoration::RowMajor: member.row_major = true; break;
        default: break;
        }
    }

    [[nodiscard]] std::uint32_t size_of(const SpirvInstruction& type, const Member& member) const {
        const SpirvInstruction& part = module_.definition(type.id(0));
        switch (type.op) {
        case Op::OpTypeInt:
        case Op::OpTypeFloat: return type.literal(0) / 8;
        case Op::OpTypeVector: return type.literal(0) * part.literal(0) / 8;
        case Op::OpTypeMatrix:
            return member.matrix_stride * (member.row_major ? part : type).literal(0);
        case Op::OpTypeArray:
            return module_.decoration(type.result, spv::Decoration::ArrayStride).value_or(0) *
                   module_.constant(type.id(1)).value_or(0);
        case Op::OpTypeStruct: return of(type.result);
        case Op::OpTypeRuntimeArray: return 0;
        default: return sizeof(std::uint64_t); // a device address
        }
    }

    const SpirvModule& module_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Member> members_;
    std::unordered_map<std::uint32_t, std::uint32_t> sizes_;
};

void declare_image(DeclaredBinding& declared, const SpirvInstruction& image, bool with_sampler) {
    const auto dimension = static_cast<spv::Dim>(image.literal(0));
    const bool array = image.literal(2) != 0;
    const bool storage = image.literal(4) == 2;
    declared.type = storage        ? DescriptorType::StorageImage
                    : with_sampler ? DescriptorType::CombinedImageSampler
                                   : DescriptorType::SampledImage;
    switch (dimension) {
    case spv::Dim::SubpassData: declared.type = DescriptorType::InputAttachment; break;
    case spv::Dim::Buffer:
        declared.type =
            storage ? DescriptorType::StorageTexelBuffer : DescriptorType::UniformTexelBuffer;
        break;
    case spv::Dim::Dim1D:
        declared.view_type = array ? ImageViewType::Type1DArray : ImageViewType::Type1D;
        break;
    case spv::Dim::Dim3D: declared.view_type = ImageViewType::Type3D; break;
    case spv::Dim::Cube:
        declared.view_type = array ? ImageViewType::CubeArray : ImageViewType::Cube;
        break;
    default: declared.view_type = array ? ImageViewType::Type2DArray : ImageViewType::Type2D;
    }
}

void declare_type(DeclaredBinding& declared, const SpirvInstruction& variable,
                  const SpirvModule& module, const BlockSizes& sizes) {
    const SpirvInstruction* type = &module.definition(module.definition(variable.type).id(0));
    while (type->op == Op::OpTypeArray || type->op == Op::OpTypeRuntimeArray) {
        const SpirvInstruction& length = module.definition(type->id(1));
        declared.count *= length.op == Op::OpConstant ? length.literal(0) : 0;
        const SpirvInstruction* element = &module.definition(type->id(0));
        // Only invalid code names a later type, which might lead back here.
        type = std::less()(element, type) ? element : &module.definition(0);
    }
    switch (type->op) {
    case Op::OpTypeSampler: declared.type = DescriptorType::Sampler; break;
    case Op::OpTypeAccelerationStructureKHR:
        declared.type = DescriptorType::AccelerationStructure;
        break;
    case Op::OpTypeImage: declare_image(declared, *type, false); break;
    case Op::OpTypeSampledImage:
        declare_image(declared, module.definition(type->id(0)), true);
        break;
    default:
        declared.type = variable.literal(0) == raw(spv::StorageClass::StorageBuffer) ||
                                module.decoration(type->result, spv::Decoration::BufferBlock)
                            ? DescriptorType::StorageBuffer
                            : DescriptorType::UniformBuffer;
        declared.bytes = sizes.of(type->result);
    }
}

} // namespace

ShaderInterface shader_interface(const Shader& shader, const PipelineShader& stage) {
    const SpirvModule module(shader, stage);
    std::unordered_set<std::uint32_t> named;
    for (const SpirvInstruction* instruction : module.code()) {
        named.insert(instruction->ids.begin(), instruction->ids.end());
    }
    const BlockSizes sizes(module);
    ShaderInterface declared;
    for (const SpirvInstruction& each : module.instructions()) {
        declared.follows_addresses |=
            each.op == Op::OpCapability &&
            each.literal(0) == raw(spv::Capability::PhysicalStorageBufferAddresses);
        if (each.op != Op::OpVariable) {
            continue;
        }
        const bool is_used = named.contains(each.result);
        if (const auto binding = module.decoration(each.result, spv::Decoration::Binding)) {
            const auto set = module.decoration(each.result, spv::Decoration::DescriptorSet);
            declared.bindings.push_back(
                {.set = set.value_or(0), .binding = *binding, .is_used = is_used});
            declare_type(declared.bindings.back(), each, module, sizes);
        } else if (is_used && each.literal(0) == raw(spv::StorageClass::PushConstant)) {
            declared.constant_bytes = sizes.of(module.definition(each.type).id(0));
        }
    }
    return declared;
}

bool can_serve(DescriptorType given, DescriptorType declared) {
    switch (given) {
    case DescriptorType::CombinedImageSampler:
        return declared == given || declared == DescriptorType::Sampler ||
               declared == DescriptorType::SampledImage;
    case DescriptorType::Mutable: return true;
    case DescriptorType::StorageBufferDynamic: return declared == DescriptorType::StorageBuffer;
    case DescriptorType::UniformBufferDynamic:
    case DescriptorType::InlineUniformBlock: return declared == DescriptorType::UniformBuffer;
    default: return declared == given;
    }
}

} // namespace barrier::sync
