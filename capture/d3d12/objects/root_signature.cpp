#include "capture/d3d12/objects/root_signature.h"

#include "capture/d3d12/objects/descriptions.h"
#include "sync/bytecode/vkd3d_shader.h"

namespace barrier::interposer {
namespace {

// By the values of Direct3D's enums.
constexpr RegisterKind range_kinds[] = {RegisterKind::Resource, RegisterKind::Unordered,
                                        RegisterKind::Constants, RegisterKind::Sampler};
constexpr ShaderStage visible_stages[] = {all_shader_stages,
                                          ShaderStage::Vertex,
                                          ShaderStage::TessellationControl,
                                          ShaderStage::TessellationEvaluation,
                                          ShaderStage::Geometry,
                                          ShaderStage::Fragment,
                                          ShaderStage::Task,
                                          ShaderStage::Mesh};

/// A compute shader sees every parameter.
ShaderStage stages_of(D3D12_SHADER_VISIBILITY visibility) {
    return visible_stages[visibility % std::size(visible_stages)] | ShaderStage::Compute;
}

struct ParsedSignature {
    ~ParsedSignature() { sync::vkd3d::library().free_root_signature(&value); }
    D3D12_VERSIONED_ROOT_SIGNATURE_DESC value{};
};

} // namespace

RootLayout::RootLayout(std::span<const std::uint8_t> blob) {
    const sync::vkd3d::Library& library = sync::vkd3d::library();
    const sync::vkd3d::Code code{blob.data(), blob.size()};
    ParsedSignature given;
    ParsedSignature converted;
    const bool parses = library.parse_root_signature(&code, &given.value, nullptr) >= 0;
    const bool is_first_version = given.value.Version == D3D_ROOT_SIGNATURE_VERSION_1_0;
    if (!parses || (!is_first_version &&
                    library.convert_root_signature(&converted.value, D3D_ROOT_SIGNATURE_VERSION_1_0,
                                                   &given.value) < 0)) {
        unsupported("a root signature that vkd3d-shader can't read");
    }
    const D3D12_ROOT_SIGNATURE_DESC& root = (is_first_version ? given : converted).value.Desc_1_0;
    std::uint32_t constant_bytes = 0;
    for (std::uint32_t index = 0; index < root.NumParameters; ++index) {
        const D3D12_ROOT_PARAMETER& parameter = root.pParameters[index];
        const ShaderStage stages = stages_of(parameter.ShaderVisibility);
        const D3D12_ROOT_PARAMETER_TYPE type = parameter.ParameterType;
        if (type == D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE) {
            std::uint32_t offset = 0;
            for (const D3D12_DESCRIPTOR_RANGE& range :
                 std::span(parameter.DescriptorTable.pDescriptorRanges,
                           parameter.DescriptorTable.NumDescriptorRanges)) {
                if (range.OffsetInDescriptorsFromTableStart !=
                    D3D12_DESCRIPTOR_RANGE_OFFSET_APPEND) {
                    offset = range.OffsetInDescriptorsFromTableStart;
                }
                sources.push_back({RootSource::Table,
                                   range_kinds[range.RangeType % std::size(range_kinds)],
                                   {range.BaseShaderRegister, range.RegisterSpace, stages},
                                   range.NumDescriptors,
                                   index,
                                   offset});
                offset += range.NumDescriptors;
            }
        } else if (type == D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS) {
            const D3D12_ROOT_CONSTANTS& words = parameter.Constants;
            constants.push_back(
                {{words.ShaderRegister, words.RegisterSpace, stages}, 4 * words.Num32BitValues});
            sources.push_back({RootSource::Constants, RegisterKind::Constants,
                               constants.back().place, 1, index, constant_bytes});
            constant_bytes += constants.back().bytes;
        } else {
            sources.push_back(
                {RootSource::Address,
                 type == D3D12_ROOT_PARAMETER_TYPE_CBV   ? RegisterKind::Constants
                 : type == D3D12_ROOT_PARAMETER_TYPE_SRV ? RegisterKind::Resource
                                                         : RegisterKind::Unordered,
                 {parameter.Descriptor.ShaderRegister, parameter.Descriptor.RegisterSpace, stages},
                 1,
                 index});
        }
    }
    for (const D3D12_STATIC_SAMPLER_DESC& each :
         std::span(root.pStaticSamplers, root.NumStaticSamplers)) {
        sources.push_back(
            {.from = RootSource::StaticSampler,
             .kind = RegisterKind::Sampler,
             .first = {each.ShaderRegister, each.RegisterSpace, stages_of(each.ShaderVisibility)},
             .sampler = sampler_of(each)});
    }
}

const RootSource* RootLayout::find(RegisterKind kind, HlslRegister place) const {
    const auto found = std::ranges::find_if(sources, [&](const RootSource& source) {
        return source.kind == kind && source.first.space == place.space &&
               place.index >= source.first.index &&
               place.index - source.first.index < source.count &&
               any(source.first.stages & place.stages);
    });
    return found != sources.end() ? &*found : nullptr;
}

} // namespace barrier::interposer
