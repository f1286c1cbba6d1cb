#include "tests/replay/run/script.h"

namespace barrier::replay {
namespace {

using Compute = Validated;

const Words add_code = {
#include "add.comp.inc"
};
const Words sample_code = {
#include "sample.comp.inc"
};

PipelineId compute_pipeline(Script& script, const Words& code, BindGroupLayoutId group,
                            std::vector<Specialization> constants = {}) {
    const PipelineLayoutId layout = script.trace.share(
        PipelineLayout{.groups = {group}, .constants = {{ShaderStage::Compute, 0, 4}}});
    const ShaderId shader = script.trace.share(Shader{.spirv = code});
    return script.trace.share(
        Pipeline{.name = "work",
                 .layout = layout,
                 .shaders = {{ShaderStage::Compute, shader, "main", std::move(constants)}}});
}

/// target = source * factor + addend, for four words.
Bindings adder(Script& script, BufferId source, BufferId target, std::uint32_t addend,
               std::uint32_t factor = 1, std::uint32_t source_offset = 0) {
    const BindGroupLayoutId layout = script.trace.share(BindGroupLayout{
        .bindings = {{0, DescriptorType::StorageBufferDynamic, 1, ShaderStage::Compute},
                     {1, DescriptorType::StorageBuffer, 1, ShaderStage::Compute}}});
    const BindGroupId group = script.trace.share(
        BindGroup{.layout = layout, .descriptors = {{0, 0, source, 0, 16}, {1, 0, target, 0, 16}}});
    return {compute_pipeline(script, add_code, layout, {{0, 4, factor}}),
            {group},
            {source_offset},
            bytes_of({addend})};
}

TEST_F(Compute, ADispatchGetsItsConstantsSpecializationAndDynamicOffset) {
    Script script;
    Words values(68, 1);
    values[64] = 5;
    const BufferId source = script.buffer_of(values);
    const BufferId target = script.buffer(4);
    script.run({Dispatch{adder(script, source, target, 7, 10, 256), {2, 1, 1}}});
    script.output(target, 4);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(57, 17, 0, 0));
}

TEST_F(Compute, DispatchesMayBeIndirectOrStartAtALaterGroup) {
    Script script;
    const BufferId source = script.buffer_of({1, 2, 3, 4});
    const BufferId target = script.buffer(4);
    script.run({Dispatch{.bindings = adder(script, source, target, 10),
                         .indirect = {script.buffer_of({0, 2, 1, 1}), 4}},
                Barrier{{everything}},
                Dispatch{adder(script, source, target, 20), {1, 1, 1}, {3, 0, 0}}});
    script.output(target, 4);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(11, 12, 0, 24));
}

TEST_F(Compute, AListThatIsSubmittedAgainSeesEachHostWrite) {
    Script script;
    const BufferId source = script.buffer(4);
    const BufferId target = script.buffer(4);
    const CommandListId list = script.list({Dispatch{adder(script, source, target, 1), {1, 1, 1}}});
    for (std::uint32_t round = 0; round < 4; ++round) {
        script.trace.write(HostWrite{source, {{0, 4}}, script.blob({round * 10})});
        script.submit({.lists = {list}});
        script.output(target, 1);
    }

    const Replayed result = script.replay_cleanly();
    for (std::uint32_t round = 0; round < 4; ++round) {
        EXPECT_THAT(result.words(round), ElementsAre(round * 10 + 1));
    }
}

TEST_F(Compute, ImagesTexelBuffersAndInlineBlocksAreReadBehindExactBarriers) {
    Script script;
    const ImageId image = script.image({.usage = ImageUsage::Sampled});
    const ImageViewId view = script.trace.share(
        ImageView{.image = image, .format = Format::R8G8B8A8Unorm, .range = first_color});
    const BufferId texels = script.buffer(2);
    const BufferId target = script.buffer(3);
    constexpr ShaderStage stage = ShaderStage::Compute;
    const BindGroupLayoutId layout = script.trace.share(
        BindGroupLayout{.bindings = {{0, DescriptorType::CombinedImageSampler, 1, stage},
                                     {1, DescriptorType::StorageBuffer, 1, stage},
                                     {2, DescriptorType::UniformTexelBuffer, 1, stage},
                                     {3, DescriptorType::InlineUniformBlock, 16, stage}}});
    const BindGroupId group = script.trace.share(BindGroup{
        .layout = layout,
        .descriptors = {
            {.view = view, .layout = Layout::General, .sampler = script.trace.share(Sampler{})},
            {1, 0, target, 0, 12},
            {2, 0, texels, 0, 8, Format::R32Uint},
            {.binding = 3, .bytes = bytes_of({42, 0, 0, 0})}}});
    script.run({transition(image, Layout::Undefined, Layout::General),
                ClearImage{image, Layout::General, clear_green, {first_color}},
                FillBuffer{texels, {0, 4}, 5}, UpdateBuffer{texels, 4, bytes_of({6})},
                Barrier{{{Stage::Clear, Access::TransferWrite, Stage::ComputeShader,
                          Access::ShaderSampledRead}}},
                Dispatch{{compute_pipeline(script, sample_code, layout), {group}}, {1, 1, 1}}});
    script.output(target, 3);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(green, 6, 42));
}

TEST_F(Compute, ValidationSeesAHazardBetweenShadersAndSerializingRemovesIt) {
    Script script;
    const BufferId middle = script.buffer(4);
    const BufferId target = script.buffer(4);
    script.run({Dispatch{adder(script, script.buffer(4), middle, 1), {1, 1, 1}},
                Dispatch{adder(script, middle, target, 1), {1, 1, 1}}});
    script.output(target, 1);

    EXPECT_THAT(script.replay().complaints(), ElementsAre(HasSubstr("READ-AFTER-WRITE")));
    const Replayed serial = script.replay({.validate = true, .serialize = true});
    EXPECT_THAT(serial.complaints(), IsEmpty());
    EXPECT_THAT(serial.words(), ElementsAre(2));
}

TEST(Refusal, NamesABindingThatAShaderUsesAndTheCommandLacks) {
    Script unbound;
    Bindings bindings = adder(unbound, unbound.buffer(4), unbound.buffer(4), 0);
    unbound.run({Dispatch{{bindings.pipeline}, {1, 1, 1}}});
    EXPECT_THAT([&] { (void)unbound.replay({}); },
                ThrowsMessage<BadInput>(HasSubstr("\"work\" uses set 0")));

    Script undeclared;
    const BindGroupLayoutId empty = undeclared.trace.share(BindGroupLayout{});
    undeclared.run({Dispatch{{compute_pipeline(undeclared, add_code, empty)}, {1, 1, 1}}});
    EXPECT_THAT([&] { (void)undeclared.replay({}); },
                ThrowsMessage<BadInput>(HasSubstr("set 0, binding 0")));
}

TEST(Refusal, NamesABindingOfTheWrongTypeOrStage) {
    const auto replay_with = [](DescriptorType type, ShaderStage stage) {
        Script script;
        const BindGroupLayoutId layout = script.trace.share(BindGroupLayout{
            .bindings = {{0, DescriptorType::StorageBuffer, 1, ShaderStage::Compute},
                         {1, type, 1, stage}}});
        script.run({Dispatch{{compute_pipeline(script, add_code, layout)}, {1, 1, 1}}});
        (void)script.replay({});
    };
    EXPECT_THAT(
        [&] { replay_with(DescriptorType::Sampler, ShaderStage::Compute); },
        ThrowsMessage<BadInput>(HasSubstr("binding 1, which its layout gives the wrong type")));
    EXPECT_THAT([&] { replay_with(DescriptorType::StorageBuffer, ShaderStage::Vertex); },
                ThrowsMessage<BadInput>(HasSubstr("doesn't give to that stage")));
}

} // namespace
} // namespace barrier::replay
