// A neon sunset with bloom, in LiteFX's explicit barriers. The mips of one image are blurred down
// and added up again, each with a layout of its own.
#include "capture/recorder/litefx.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {
namespace {

using litefx::ImageLayout;
using litefx::PipelineStage;
using litefx::ResourceAccess;

constexpr std::uint32_t width = 640;
constexpr std::uint32_t height = 360;
constexpr std::uint32_t mip_count = 5;

/// Moves one mip between being sampled and being written, from one dispatch to the next.
void add_mip(litefx::Barrier& barrier, ImageId chain, std::uint32_t mip, bool to_written) {
    if (to_written) {
        barrier.transition(chain, mip, 1, 0, 1, 0, ResourceAccess::ShaderRead,
                           ResourceAccess::ShaderReadWrite, ImageLayout::ReadWrite);
    } else {
        barrier.transition(chain, mip, 1, 0, 1, 0, ResourceAccess::ShaderReadWrite,
                           ResourceAccess::ShaderRead, ImageLayout::ReadWrite, ImageLayout::Common);
    }
}

void blur(litefx::Recorder& recorder, litefx::CommandBuffer& commands, ImageId scene, ImageId chain,
          SamplerId sampler) {
    commands.barrier(commands.buildBarrier()
                         .waitFor(PipelineStage::None)
                         .toContinueWith(PipelineStage::Compute)
                         .blockAccessTo(chain, ResourceAccess::ShaderReadWrite)
                         .transitionLayout(ImageLayout::Undefined, ImageLayout::ReadWrite)
                         .whenFinishedWith(ResourceAccess::None));

    commands.begin_label("downsample");
    commands.use(recorder.create_pipeline({"downsample", {shaders::downsample_comp}}));
    for (std::uint32_t mip = 0; mip < mip_count; ++mip) {
        const ImageSlice source = mip == 0 ? ImageSlice(scene) : ImageSlice(chain).mip(mip - 1);
        const float threshold = mip == 0 ? 0.8F : 0;
        commands.bind(0, recorder.create_set(
                             {sampled(source, sampler), storage(ImageSlice(chain).mip(mip))}));
        commands.push_constants(threshold).dispatch(groups(width / 2, mip),
                                                    groups(height / 2, mip));
        if (mip + 1 < mip_count) {
            litefx::Barrier next(PipelineStage::Compute, PipelineStage::Compute);
            add_mip(next, chain, mip, false);
            commands.barrier(next);
        }
    }
    commands.end_label();

    commands.begin_label("upsample");
    commands.use(recorder.create_pipeline({"upsample", {shaders::upsample_comp}}));
    for (std::uint32_t mip = mip_count - 1; mip-- > 0;) {
        litefx::Barrier next(PipelineStage::Compute, PipelineStage::Compute);
        add_mip(next, chain, mip + 1, false);
        add_mip(next, chain, mip, true);
        commands.barrier(next);
        commands.bind(0, recorder.create_set({sampled(ImageSlice(chain).mip(mip + 1), sampler),
                                              storage(ImageSlice(chain).mip(mip))}));
        commands.dispatch(groups(width / 2, mip), groups(height / 2, mip));
    }
    commands.end_label();

    litefx::Barrier done(PipelineStage::Compute, PipelineStage::Fragment);
    add_mip(done, chain, 0, false);
    commands.barrier(done);
}

} // namespace

void bloom(const Destination& destination) {
    litefx::Recorder recorder(destination);
    const ImageId scene =
        recorder.create_image({.name = "scene",
                               .format = Format::R16G16B16A16Sfloat,
                               .extent = {width, height},
                               .usage = ImageUsage::ColorAttachment | ImageUsage::Sampled});
    const ImageId chain =
        recorder.create_image({.name = "bloom chain",
                               .format = Format::R16G16B16A16Sfloat,
                               .extent = {width / 2, height / 2},
                               .mips = mip_count,
                               .usage = ImageUsage::Storage | ImageUsage::Sampled});
    const ImageId screen = recorder.create_image({.name = "screen",
                                                  .format = Format::R8G8B8A8Unorm,
                                                  .extent = {width, height},
                                                  .usage = ImageUsage::ColorAttachment,
                                                  .presentable = true});
    const SamplerId sampler = recorder.create_sampler(linear_clamp);

    litefx::CommandBuffer commands = recorder.begin("frame");
    commands.begin_pass({"sunset", {{scene, LoadOp::DontCare}}});
    commands.use(recorder.create_pipeline({.name = "sunset",
                                           .vertex = {shaders::fullscreen_vert},
                                           .fragment = {shaders::sunset_frag}}));
    commands.draw(3).end_pass();

    blur(recorder, commands, scene, chain, sampler);

    commands.begin_pass({"composite", {{screen, LoadOp::DontCare}}});
    commands.use(recorder.create_pipeline({.name = "composite",
                                           .vertex = {shaders::fullscreen_vert},
                                           .fragment = {shaders::composite_frag}}));
    commands.bind(0, recorder.create_set(
                         {sampled(scene, sampler), sampled(ImageSlice(chain).mip(0), sampler)}));
    commands.draw(3).end_pass();

    commands.barrier(
        commands.makeBarrier(PipelineStage::RenderTarget, PipelineStage::None)
            .transition(screen, ResourceAccess::None, ResourceAccess::None, ImageLayout::Present));
    recorder.present(screen, recorder.submit(commands));
    recorder.finish();
}

} // namespace barrier::scenes
