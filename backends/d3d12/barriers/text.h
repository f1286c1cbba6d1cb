// Direct3D's barrier values in its own words, without their prefixes.
#pragma once

#include "backends/d3d12/barriers/execution.h"

namespace barrier::backends::d3d12 {

std::string text_of(D3D12_RESOURCE_STATES states);
std::string text_of(D3D12_BARRIER_SYNC sync);
std::string text_of(D3D12_BARRIER_ACCESS access);
std::string text_of(D3D12_BARRIER_LAYOUT layout);

std::string text_of(const Planned<D3D12_RESOURCE_BARRIER>& planned);
std::string text_of(const Planned<D3D12_BUFFER_BARRIER>& planned);
std::string text_of(const Planned<D3D12_TEXTURE_BARRIER>& planned);

/// The name of the Direct3D call that a step makes, and its resources.
std::string text_of(const Step& step);

} // namespace barrier::backends::d3d12
