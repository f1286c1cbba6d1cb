#include "capture/recorder/internal/storage_clears.h"

#include <spirv-tools/libspirv.hpp>

#include "format/formats.h"

namespace barrier::recording {
namespace {

constexpr std::uint32_t group_side = 8;
/// A buffer is cleared as rows of this many texels.
constexpr std::uint32_t buffer_row = 4096;

struct ClearConstants {
    ClearValue value;
    std::array<std::uint32_t, 4> origin;
    /// The fourth is the number of a buffer's texels.
    std::array<std::uint32_t, 4> size;
};

constexpr const char* clearing_shader = R"(
OpCapability Shader
OpCapability StorageImageWriteWithoutFormat
{capability}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %thread
OpExecutionMode %main LocalSize 8 8 1
OpDecorate %thread BuiltIn GlobalInvocationId
OpDecorate %target DescriptorSet 0
OpDecorate %target Binding 0
OpDecorate %target NonReadable
OpDecorate %Constants Block
OpMemberDecorate %Constants 0 Offset 0
OpMemberDecorate %Constants 1 Offset 16
OpMemberDecorate %Constants 2 Offset 32
%void = OpTypeVoid
%Main = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%bool3 = OpTypeVector %bool 3
%uint2 = OpTypeVector %uint 2
%uint3 = OpTypeVector %uint 3
%uint4 = OpTypeVector %uint 4
%int4 = OpTypeVector %int 4
%float4 = OpTypeVector %float 4
%Image = OpTypeImage %{scalar} {shape} 0 2 Unknown
%Constants = OpTypeStruct %{scalar}4 %uint4 %uint4
%ImagePointer = OpTypePointer UniformConstant %Image
%ConstantsPointer = OpTypePointer PushConstant %Constants
%ThreadPointer = OpTypePointer Input %uint3
%target = OpVariable %ImagePointer UniformConstant
%constants = OpVariable %ConstantsPointer PushConstant
%thread = OpVariable %ThreadPointer Input
%main = OpFunction %void None %Main
%start = OpLabel
%given = OpLoad %Constants %constants
%value = OpCompositeExtract %{scalar}4 %given 0
%origin4 = OpCompositeExtract %uint4 %given 1
%size4 = OpCompositeExtract %uint4 %given 2
%origin = OpVectorShuffle %uint3 %origin4 %origin4 0 1 2
%size = OpVectorShuffle %uint3 %size4 %size4 0 1 2
%at = OpLoad %uint3 %thread
%x = OpCompositeExtract %uint %at 0
%y = OpCompositeExtract %uint %at 1
%width = OpCompositeExtract %uint %size4 0
%count = OpCompositeExtract %uint %size4 3
%row = OpIMul %uint %y %width
%index = OpIAdd %uint %row %x
%xyz = OpIAdd %uint3 %origin %at
%xy = OpVectorShuffle %uint2 %xyz %xyz 0 1
%only_x = OpCompositeExtract %uint %xyz 0
%within = OpULessThan %bool3 %at %size
%in_box = OpAll %bool %within
%in_count = OpULessThan %bool %index %count
%inside = OpLogicalAnd %bool %in_box %in_count
OpSelectionMerge %end None
OpBranchConditional %inside %write %end
%write = OpLabel
%image = OpLoad %Image %target
OpImageWrite %image %{place} %value
OpBranch %end
%end = OpLabel
OpReturn
OpFunctionEnd
)";

struct ClearShape {
    const char* capability;
    /// The dimension, and whether it has depth and layers.
    const char* type;
    const char* place;
};

PipelineId clearing_pipeline(Device& device, Format format, ClearShape shape) {
    const Numeric numeric = format_info(format).channels.at(0).numeric;
    const std::string text =
        fmt::format(fmt::runtime(clearing_shader), fmt::arg("capability", shape.capability),
                    fmt::arg("shape", shape.type), fmt::arg("place", shape.place),
                    fmt::arg("scalar", numeric == Numeric::Uint   ? "uint"
                                       : numeric == Numeric::Sint ? "int"
                                                                  : "float"));
    PipelineId& pipeline = device.clearing_pipelines[text];
    if (pipeline == PipelineId::None) {
        std::vector<std::uint32_t> code;
        spvtools::SpirvTools(SPV_ENV_VULKAN_1_0).Assemble(text, &code);
        pipeline = device.create({.name = "unordered access clear", .compute = {code}});
    }
    return pipeline;
}

/// Sets where it clears.
PipelineId prepare_image_clear(Device& device, const ImageSlice& slice, Rect area,
                               ClearConstants& constants) {
    const Resource& resource = *device.get(slice.image);
    const Image& image = resource.image;
    const ImageRange range = resource.range(slice);
    const Extent3 whole = mip_extent(image, range.first_mip);
    area = area == Rect{} ? Rect{0, 0, whole.width, whole.height} : area;
    if (area.x < 0 || area.y < 0 || area.x + std::uint64_t{area.width} > whole.width ||
        area.y + std::uint64_t{area.height} > whole.height) {
        misuse("the clear reaches outside {}", resource.name());
    }
    const bool is_line = image.type == ImageType::Type1D;
    constants.origin = {static_cast<std::uint32_t>(area.x), static_cast<std::uint32_t>(area.y)};
    constants.size = {area.width, is_line ? range.layers : area.height,
                      is_line ? 1 : whole.depth * range.layers, remaining};
    const bool has_layers = range.layers > 1;
    const ClearShape shape =
        is_line ? ClearShape{"OpCapability Image1D", has_layers ? "1D 0 1" : "1D 0 0",
                             has_layers ? "xy" : "only_x"}
        : image.type == ImageType::Type3D ? ClearShape{"", "3D 0 0", "xyz"}
        : has_layers                      ? ClearShape{"", "2D 0 1", "xyz"}
                                          : ClearShape{"", "2D 0 0", "xy"};
    return clearing_pipeline(
        device, slice.format != Format::Undefined ? slice.format : image.format, shape);
}

} // namespace

void clear_storage(Encoder& encoder, const Binding& target, ClearValue value, Rect area,
                   const Site& site) {
    Device& device = encoder.device();
    ClearConstants constants{value};
    std::unique_lock held = device.lock();
    const ResourceSet set = SetData::create(device, {}, {target});
    PipelineId pipeline{};
    if (target.type == DescriptorType::StorageImage) {
        pipeline = prepare_image_clear(device, target.image, area, constants);
    } else {
        const auto count =
            static_cast<std::uint32_t>(device.get(target.buffer.buffer)->bytes(target.buffer).size /
                                       format_info(target.texel_format).block_bytes);
        constants.size = {std::min(count, buffer_row), (count + buffer_row - 1) / buffer_row, 1,
                          count};
        pipeline = clearing_pipeline(device, target.texel_format,
                                     {"OpCapability ImageBuffer", "Buffer 0 0", "index"});
    }
    held.unlock();
    const auto groups = [](std::uint32_t threads) {
        return (threads + group_side - 1) / group_side;
    };
    encoder.dispatch_aside(
        pipeline, set, constants,
        {groups(constants.size[0]), groups(constants.size[1]), constants.size[2]}, site);
}

} // namespace barrier::recording
