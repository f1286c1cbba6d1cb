// Which argument of a root signature fills which register.
#pragma once

#include "capture/d3d12/objects/api.h"
#include "capture/recorder/descriptions.h"

namespace barrier::interposer {

/// Where the descriptors of some registers come from.
struct RootSource {
    enum Kind : std::uint8_t { Table, Address, Constants, StaticSampler } from;
    RegisterKind kind;
    HlslRegister first;
    /// `remaining` if it has no end.
    std::uint32_t count = 1;
    std::uint32_t parameter = 0;
    /// Into the table, or in bytes into all constants.
    std::uint32_t offset = 0;
    Sampler sampler;
};

struct RootLayout {
    /// Takes a serialized root signature of version 1.0 or 1.1, or a shader that holds one. Throws
    /// BadInput, or Unavailable without vkd3d-shader.
    explicit RootLayout(std::span<const std::uint8_t> blob);

    /// Null if the register has none.
    [[nodiscard]] const RootSource* find(RegisterKind kind, HlslRegister place) const;

    std::vector<RootSource> sources;
    std::vector<RootConstants> constants;
};

} // namespace barrier::interposer
