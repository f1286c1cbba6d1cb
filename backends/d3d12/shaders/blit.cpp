#include "backends/d3d12/shaders/blit.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/formats.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr const char* blit_template = R"(
cbuffer System : register(b0) {{ uint4 sizes[4]; }};
cbuffer Blit : register(b2) {{ float3 origin; uint stencil_bit; float2 scale; float2 corner; uint4 fill; }};
{texture}<{from}4> source : register(t3);
SamplerState state : register(s3);
{result} main(float4 position : SV_Position) {semantic} {{
    float3 at = float3(origin.xy + (position.xy - corner) * scale, origin.z);
    float3 unit = at / float3(sizes[3].xyz);
    int3 texel = clamp(int3(floor(at)), 0, int3(sizes[3].xyz) - 1);
    {from}4 value = {read};
    {write};
}}
)";

struct SourceRow {
    ImageViewType type;
    const char* texture;
    const char* texel;
    const char* unit;
};

constexpr SourceRow source_rows[] = {
    {ImageViewType::Type1D, "Texture1D", "int2(texel.x, 0)", "unit.x"},
    {ImageViewType::Type1DArray, "Texture1DArray", "int3(texel.x, 0, 0)", "float2(unit.x, 0)"},
    {ImageViewType::Type2DArray, "Texture2DArray", "int4(texel.xy, 0, 0)", "float3(unit.xy, 0)"},
    {ImageViewType::Type3D, "Texture3D", "int4(texel, 0)", "unit"},
};

std::string scalar_of(const TextureView& view) {
    if (view.texture->is_depth()) {
        return view.range.aspects == Aspect::Stencil ? "uint" : "float";
    }
    const Numeric numeric = format_info(view.format).channels.at(0).numeric;
    return numeric == Numeric::Uint ? "uint" : numeric == Numeric::Sint ? "int" : "float";
}

std::string resolved(const Blit& blit) {
    const std::uint32_t samples =
        blit.resolve == ResolveMode::SampleZero ? 1 : blit.from.texture->image->samples;
    const auto sample = [](std::uint32_t index) {
        return fmt::format("source.Load(int3(texel.xy, 0), {})", index);
    };
    std::string value = sample(0);
    for (std::uint32_t index = 1; index < samples; ++index) {
        value = blit.resolve == ResolveMode::Average
                    ? fmt::format("{} + {} / {}.0",
                                  index == 1 ? fmt::format("{} / {}.0", value, samples) : value,
                                  sample(index), samples)
                    : fmt::format("{}({}, {})", blit.resolve == ResolveMode::Min ? "min" : "max",
                                  value, sample(index));
    }
    return value;
}

} // namespace

const char* const blit_vertex_shader = R"(
float4 main(uint index : SV_VertexID) : SV_Position {
    return float4(float2(index & 1u, index >> 1) * 4.0 - 1.0, 0.0, 1.0);
}
)";

std::string blit_pixel_shader(const Blit& blit) {
    const bool fills = blit.from.texture == nullptr;
    const std::string to = scalar_of(blit.to);
    const std::string from = fills ? to : scalar_of(blit.from);
    std::string texture = "Texture2D";
    std::string read = "as" + to + "(fill)";
    if (!fills && blit.from.texture->image->samples > 1) {
        texture = "Texture2DMSArray";
        read = resolved(blit);
    } else if (!fills) {
        const SourceRow& row = *std::ranges::find(source_rows, blit.from.type, &SourceRow::type);
        texture = row.texture;
        read = blit.filter == Filter::Linear && from == "float"
                   ? fmt::format("source.SampleLevel(state, {}, 0)", row.unit)
                   : fmt::format("source.Load({})", row.texel);
    }
    // Only 24 bits of depth change between a float and an integer, on their way to or from a
    // buffer.
    const char* value = from == to        ? "value"
                        : from == "float" ? "uint4(round(value * 16777215.0))"
                                          : "(float4(value & 0xffffffu) / 16777215.0)";
    const Aspect aspect = blit.to.range.aspects;
    const bool stencil = aspect == Aspect::Stencil;
    const bool depth = aspect == Aspect::Depth;
    return fmt::format(
        fmt::runtime(blit_template), fmt::arg("texture", texture), fmt::arg("from", from),
        fmt::arg("read", read),
        fmt::arg("result", stencil ? "void"
                           : depth ? "float"
                                   : to + '4'),
        fmt::arg("semantic", stencil ? ""
                             : depth ? ": SV_Depth"
                                     : ": SV_Target"),
        fmt::arg("write", stencil ? "if ((value.x & stencil_bit) == 0u) discard"
                                  : fmt::format("return {}{}", value, depth ? ".x" : "")));
}

} // namespace barrier::backends::d3d12
