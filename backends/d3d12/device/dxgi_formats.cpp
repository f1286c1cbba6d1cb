#include "backends/d3d12/translate/resources.h"
#include "format/formats.h"

#include "backends/d3d12/device/dxgi_formats.h"
#include "format/d3d12/formats.h"

namespace barrier::backends::d3d12 {
namespace {

using namespace dxgi;

const FormatRow& row_of(Format format) {
    for (const FormatRow& row : format_rows) {
        if (row.format == format) {
            return row;
        }
    }
    refuse("the format " + to_string(format));
}

} // namespace

DXGI_FORMAT typed_format(Format format) { return row_of(format).typed; }

DXGI_FORMAT storage_format(const Image& image) {
    const FormatRow& row = row_of(image.format);
    return row.depth_view != DXGI_FORMAT_UNKNOWN || any(image.flags & ImageCreate::MutableFormat)
               ? row.typeless
               : row.typed;
}

DXGI_FORMAT shader_format(const Image& image, Format view, Aspect aspect) {
    const FormatRow& row = row_of(image.format);
    if (row.depth_view != DXGI_FORMAT_UNKNOWN) {
        return aspect == Aspect::Stencil ? row.stencil_view : row.depth_view;
    }
    if (row_of(view).typeless != row.typeless) {
        refuse("a view of a " + to_string(image.format) + " image as " + to_string(view));
    }
    return row_of(view).typed;
}

} // namespace barrier::backends::d3d12
