// Direct3D's descriptions of resources, views and samplers, as the Recorder's.
#pragma once

#include "capture/d3d12/objects/api.h"
#include "capture/recorder/descriptions.h"

namespace barrier::interposer {

/// Each of these throws BadInput for what the trace lacks.
Format format_of(DXGI_FORMAT format);
Image image_of(const D3D12_RESOURCE_DESC& description);

/// One subresource, with a plane as an aspect.
ImageLayers subresource_of(const Image& image, UINT index);

/// Of the view's texture. With no description, the default view.
ImageSlice slice_of(const Image& image, const D3D12_SHADER_RESOURCE_VIEW_DESC* view);
ImageSlice slice_of(const Image& image, const D3D12_UNORDERED_ACCESS_VIEW_DESC* view);
ImageSlice slice_of(const Image& image, const D3D12_RENDER_TARGET_VIEW_DESC* view);
ImageSlice slice_of(const Image& image, const D3D12_DEPTH_STENCIL_VIEW_DESC* view);

Sampler sampler_of(const D3D12_SAMPLER_DESC& description);
Sampler sampler_of(const D3D12_STATIC_SAMPLER_DESC& description);

/// Within the first quadrant.
Rect rect_of(const D3D12_RECT& rect);

} // namespace barrier::interposer
