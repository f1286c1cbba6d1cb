// The trace's fixed-function state and Direct3D's, for the replay and for the capture. Comparisons,
// address modes, and stencil and blend operations need no table: they are Vulkan's, from 1.
#pragma once

#include "format/trace.h"

#include "format/d3d12/api.h"

namespace barrier::dxgi {

struct FactorRow {
    BlendFactor factor;
    D3D12_BLEND color;
    D3D12_BLEND alpha;
};

inline constexpr FactorRow factor_rows[] = {
    {BlendFactor::Zero, D3D12_BLEND_ZERO, D3D12_BLEND_ZERO},
    {BlendFactor::One, D3D12_BLEND_ONE, D3D12_BLEND_ONE},
    {BlendFactor::SrcColor, D3D12_BLEND_SRC_COLOR, D3D12_BLEND_SRC_ALPHA},
    {BlendFactor::OneMinusSrcColor, D3D12_BLEND_INV_SRC_COLOR, D3D12_BLEND_INV_SRC_ALPHA},
    {BlendFactor::DstColor, D3D12_BLEND_DEST_COLOR, D3D12_BLEND_DEST_ALPHA},
    {BlendFactor::OneMinusDstColor, D3D12_BLEND_INV_DEST_COLOR, D3D12_BLEND_INV_DEST_ALPHA},
    {BlendFactor::SrcAlpha, D3D12_BLEND_SRC_ALPHA, D3D12_BLEND_SRC_ALPHA},
    {BlendFactor::OneMinusSrcAlpha, D3D12_BLEND_INV_SRC_ALPHA, D3D12_BLEND_INV_SRC_ALPHA},
    {BlendFactor::DstAlpha, D3D12_BLEND_DEST_ALPHA, D3D12_BLEND_DEST_ALPHA},
    {BlendFactor::OneMinusDstAlpha, D3D12_BLEND_INV_DEST_ALPHA, D3D12_BLEND_INV_DEST_ALPHA},
    {BlendFactor::ConstantColor, D3D12_BLEND_BLEND_FACTOR, D3D12_BLEND_BLEND_FACTOR},
    {BlendFactor::OneMinusConstantColor, D3D12_BLEND_INV_BLEND_FACTOR,
     D3D12_BLEND_INV_BLEND_FACTOR},
    // The replay then sets the constant's alpha in all four components.
    {BlendFactor::ConstantAlpha, D3D12_BLEND_BLEND_FACTOR, D3D12_BLEND_BLEND_FACTOR},
    {BlendFactor::OneMinusConstantAlpha, D3D12_BLEND_INV_BLEND_FACTOR,
     D3D12_BLEND_INV_BLEND_FACTOR},
    {BlendFactor::SrcAlphaSaturate, D3D12_BLEND_SRC_ALPHA_SAT, D3D12_BLEND_ONE},
    {BlendFactor::Src1Color, D3D12_BLEND_SRC1_COLOR, D3D12_BLEND_SRC1_ALPHA},
    {BlendFactor::OneMinusSrc1Color, D3D12_BLEND_INV_SRC1_COLOR, D3D12_BLEND_INV_SRC1_ALPHA},
    {BlendFactor::Src1Alpha, D3D12_BLEND_SRC1_ALPHA, D3D12_BLEND_SRC1_ALPHA},
    {BlendFactor::OneMinusSrc1Alpha, D3D12_BLEND_INV_SRC1_ALPHA, D3D12_BLEND_INV_SRC1_ALPHA},
};

struct TopologyRow {
    PrimitiveTopology topology;
    D3D12_PRIMITIVE_TOPOLOGY_TYPE type;
    D3D_PRIMITIVE_TOPOLOGY primitives;
};

inline constexpr TopologyRow topology_rows[] = {
    {PrimitiveTopology::PointList, D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT,
     D3D_PRIMITIVE_TOPOLOGY_POINTLIST},
    {PrimitiveTopology::LineList, D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE,
     D3D_PRIMITIVE_TOPOLOGY_LINELIST},
    {PrimitiveTopology::LineStrip, D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE,
     D3D_PRIMITIVE_TOPOLOGY_LINESTRIP},
    {PrimitiveTopology::TriangleList, D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
     D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST},
    {PrimitiveTopology::TriangleStrip, D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
     D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP},
    // The replay gives it indices.
    {PrimitiveTopology::TriangleFan, D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
     D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST},
    {PrimitiveTopology::LineListWithAdjacency, D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE,
     D3D_PRIMITIVE_TOPOLOGY_LINELIST_ADJ},
    {PrimitiveTopology::LineStripWithAdjacency, D3D12_PRIMITIVE_TOPOLOGY_TYPE_LINE,
     D3D_PRIMITIVE_TOPOLOGY_LINESTRIP_ADJ},
    {PrimitiveTopology::TriangleListWithAdjacency, D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
     D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST_ADJ},
    {PrimitiveTopology::TriangleStripWithAdjacency, D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
     D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ},
    // Longer patches follow it.
    {PrimitiveTopology::PatchList, D3D12_PRIMITIVE_TOPOLOGY_TYPE_PATCH,
     D3D_PRIMITIVE_TOPOLOGY_1_CONTROL_POINT_PATCHLIST},
};

inline bool is_strip(PrimitiveTopology topology) {
    return topology == PrimitiveTopology::LineStrip ||
           topology == PrimitiveTopology::TriangleStrip ||
           topology == PrimitiveTopology::LineStripWithAdjacency ||
           topology == PrimitiveTopology::TriangleStripWithAdjacency;
}

} // namespace barrier::dxgi
