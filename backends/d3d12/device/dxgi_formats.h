// The trace's formats as DXGI's. Each function throws Unavailable for one that DXGI lacks.
#pragma once

#include "format/trace.h"

#include "backends/d3d12/runtime/api.h"

namespace barrier::backends::d3d12 {

/// Of a render target, a depth target, a vertex attribute or a texel buffer.
DXGI_FORMAT typed_format(Format format);

/// Of a texture: typeless if its views may differ.
DXGI_FORMAT storage_format(const Image& image);

/// In which a shader sees one aspect of a view.
DXGI_FORMAT shader_format(const Image& image, Format view, Aspect aspect);

} // namespace barrier::backends::d3d12
