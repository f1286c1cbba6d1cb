// The scenes of the trace suite. Each records itself from start to finish.
#pragma once

#include "capture/recorder/recorder.h"

namespace barrier::scenes {

struct Scene {
    /// The trace is NAME.fbs.
    const char* name;
    void (*record)(const Destination& destination);
};

std::span<const Scene> all();

void bloom(const Destination& destination);

/// The work groups of 8x8 threads that cover a mip of this many texels a side.
constexpr std::uint32_t groups(std::uint32_t side, std::uint32_t mip = 0) {
    return ((side >> mip) + 7) / 8;
}

inline constexpr Sampler linear_clamp{.mag_filter = Filter::Linear,
                                      .min_filter = Filter::Linear,
                                      .mipmap_mode = SamplerMipmapMode::Linear,
                                      .address_u = SamplerAddressMode::ClampToEdge,
                                      .address_v = SamplerAddressMode::ClampToEdge,
                                      .address_w = SamplerAddressMode::ClampToEdge};

} // namespace barrier::scenes
