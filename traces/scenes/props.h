// What several scenes share.
#pragma once

#include "traces/scenes.h"
#include "traces/shaders.h"

namespace barrier::scenes {

inline constexpr Extent3 screen_size{480, 270, 1};
inline constexpr Format hdr = Format::R16G16B16A16Sfloat;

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

inline constexpr Sampler shadow_sampler{.mag_filter = Filter::Linear,
                                        .min_filter = Filter::Linear,
                                        .address_u = SamplerAddressMode::ClampToEdge,
                                        .address_v = SamplerAddressMode::ClampToEdge,
                                        .compare = true,
                                        .compare_op = CompareOp::LessOrEqual};

inline constexpr Blend additive{true,         BlendFactor::One,  BlendFactor::One,
                                BlendOp::Add, BlendFactor::Zero, BlendFactor::One};
inline constexpr Blend translucent{
    true,         BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha,
    BlendOp::Add, BlendFactor::Zero,     BlendFactor::One};

/// Images that a pass draws to or a dispatch writes, and that shaders then sample.
Image color_target(std::string name, Format format = hdr, Extent3 size = screen_size);
Image depth_target(std::string name, Extent3 size = screen_size);
Image compute_target(std::string name, Format format = hdr, Extent3 size = screen_size);
Image swapchain_image();

/// A fragment shader over the whole target, for draw(3).
PipelineDescription fullscreen(std::string name, std::span<const std::uint32_t> fragment,
                               Blend blend = {});
/// For draw(4), with the depth buffer both tested and sampled.
PipelineDescription water();
/// For the particles that particles.comp moves.
PipelineDescription sparks();

/// The ground and a field of pillars: instances of one cube.
class Pillars {
public:
    static constexpr std::int32_t camera = -1;

    explicit Pillars(Recorder& recorder, BufferUsage more_usage = {});
    static PipelineDescription pipeline(std::string name,
                                        std::span<const std::uint32_t> fragment = {},
                                        std::uint32_t samples = 1);
    /// As the camera sees them, or a sample of the sun.
    void draw(CommandBuffer& commands, std::int32_t view = camera, Site site = Site::here()) const;
    /// The cube, to build an acceleration structure from. It needs that usage.
    [[nodiscard]] BuildInput triangles() const;

private:
    BufferId vertices_;
    BufferId indices_;
};

} // namespace barrier::scenes
