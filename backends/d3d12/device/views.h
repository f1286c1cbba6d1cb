// Writes descriptors.
#pragma once

#include "backends/d3d12/device/memory.h"

namespace barrier::backends::d3d12 {

class Views {
public:
    using Handle = D3D12_CPU_DESCRIPTOR_HANDLE;

    Views(const Device& device, Memory& memory) : device_(device), memory_(memory) {}

    void write_constants(D3D12_GPU_VIRTUAL_ADDRESS address, std::uint64_t size, Handle to);
    /// Of a buffer or a texture. What was never bound gets a null view.
    void write(const Slot& slot, const Bound& bound, Handle to);
    void write(const Sampler* sampler, Handle to);
    void write_color_target(const TextureView& view, Handle to);
    void write_depth_target(const TextureView& view, bool read_only, Handle to);

private:
    void write_buffer(const Slot& slot, const Bound& bound, Handle to);

    const Device& device_;
    Memory& memory_;
};

} // namespace barrier::backends::d3d12
