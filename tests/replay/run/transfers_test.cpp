#include "tests/replay/run/script.h"

namespace barrier::replay {
namespace {

using Transfers = Validated;

TEST_F(Transfers, HostWritesAndBufferCommandsReachTheirBytes) {
    Script script;
    const BufferId source = script.buffer_of({1, 2, 3});
    const BufferId target = script.buffer(6);
    script.run({CopyBuffer{source, target, {{4, 0, 8}}}, FillBuffer{target, {8, 4}, 7},
                UpdateBuffer{target, 16, bytes_of({9})}});
    script.output(target, 6);
    script.trace.write(HostWrite{source, {{0, 4}, {8, 4}}, script.blob({5, 6})});
    script.output(source, 3);

    const Replayed result = script.replay_cleanly();
    EXPECT_THAT(result.words(0), ElementsAre(2, 3, 7, 0, 9, 0));
    EXPECT_THAT(result.words(1), ElementsAre(5, 2, 6));
}

TEST_F(Transfers, BuffersOfOneHeapKeepTheirOverlap) {
    Script script;
    const HeapId heap = script.trace.define(Heap{.size = 1024});
    const BufferId whole = script.trace.define(Buffer{.size = 264, .heap = heap});
    const BufferId tail = script.trace.define(Buffer{.size = 16, .heap = heap, .heap_offset = 256});
    script.run({FillBuffer{whole, {0, 264}, 4}});
    script.output(tail, 4);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(4, 4, 0, 0));
}

TEST_F(Transfers, ABufferAtAnOffsetThatTheDeviceCannotBindMovesUnlessItOverlaps) {
    Script script;
    const HeapId heap = script.trace.define(Heap{.size = 64});
    const BufferId odd = script.trace.define(Buffer{.size = 8, .heap = heap, .heap_offset = 1});
    script.run({FillBuffer{odd, {0, 8}, 4}});
    script.output(odd, 2);
    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(4, 4));

    script.output(script.trace.define(Buffer{.size = 8, .heap = heap}), 2);
    EXPECT_THAT([&] { (void)script.replay({}); }, ThrowsMessage<Unavailable>(HasSubstr("overlap")));
}

TEST_F(Transfers, NewImagesOfEveryKindStartZeroed) {
    Script script;
    script.output(script.image());
    script.output(script.image({.format = Format::D32Sfloat}), {Aspect::Depth, 0, 0, 1});
    script.output(script.image({.format = Format::Bc1RgbaUnormBlock,
                                .extent = {8, 8, 1},
                                .mips = 2,
                                .usage = ImageUsage::Sampled}));
    script.output(script.image({.type = ImageType::Type3D, .extent = {2, 1, 2}}));

    const Replayed result = script.replay_cleanly();
    ASSERT_EQ(result.data.size(), 4U);
    for (std::size_t index = 0; index < 4; ++index) {
        EXPECT_EQ(result.words(index), Words(index == 2 ? 8 : 4, 0));
    }
}

TEST_F(Transfers, TexelsSurviveUploadCopyBlitAndDownload) {
    Script script;
    const BufferId buffer = script.buffer_of({red, green, 0, green, red, 0});
    const ImageId first = script.image();
    const ImageId second = script.image();
    const ImageId mirrored = script.image();
    constexpr Layout general = Layout::General;
    script.run(
        {transition(first, Layout::Undefined, general),
         transition(second, Layout::Undefined, general),
         transition(mirrored, Layout::Undefined, general),
         CopyBufferToImage{buffer, first, general, {{0, 3, 0, color_layer, {}, {2, 2, 1}}}},
         Barrier{{transfer_to_transfer}},
         CopyImage{
             first, general, second, general, {{color_layer, {}, color_layer, {}, {2, 2, 1}}}},
         Barrier{{transfer_to_transfer}},
         BlitImage{second,
                   general,
                   mirrored,
                   general,
                   {{color_layer, {}, {2, 2, 1}, color_layer, {2, 0, 0}, {0, 2, 1}}}},
         Barrier{{transfer_to_transfer}},
         CopyImageToBuffer{mirrored, general, buffer, {{0, 0, 0, color_layer, {}, {2, 2, 1}}}}});
    script.output(buffer, 4);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(green, red, red, green));
}

TEST_F(Transfers, AHostWriteToAPreinitializedImageSurvivesItsFirstTransition) {
    Script script;
    const ImageId image = script.image(
        {.usage = ImageUsage::Sampled, .initial_layout = Layout::Preinitialized, .linear = true});
    script.trace.write(
        HostImageWrite{image, color_layer, {1, 0, 0}, {1, 2, 1}, script.blob({red, green})});
    script.run({Barrier{{{.src_stages = Stage::TopOfPipe,
                          .dst_stages = Stage::FragmentShader,
                          .dst_access = Access::ShaderRead,
                          .image = image,
                          .range = first_color,
                          .old_layout = Layout::Preinitialized,
                          .new_layout = Layout::ShaderReadOnly}}}});
    script.output(image);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(0, red, 0, green));
}

TEST_F(Transfers, ReadingAnImageLeavesEachLayerInItsLayout) {
    Script script;
    const ImageId image =
        script.image({.extent = {1, 1, 1}, .layers = 2, .usage = ImageUsage::Sampled});
    constexpr ImageRange both{Aspect::Color, 0, 1, 0, 2};
    constexpr ImageRange second{Aspect::Color, 0, 1, 1, 1};
    script.run({transition(image, Layout::Undefined, Layout::TransferDst, both),
                ClearImage{image, Layout::TransferDst, clear_red, {both}},
                transition(image, Layout::TransferDst, Layout::ShaderReadOnly, second)});
    script.output(image, {Aspect::Color, 0, 0, 2});
    script.run({ClearImage{image, Layout::TransferDst, clear_green, {first_color}},
                transition(image, Layout::ShaderReadOnly, Layout::TransferSrc, second)});
    script.output(image, {Aspect::Color, 0, 0, 2});

    const Replayed result = script.replay_cleanly();
    EXPECT_THAT(result.words(0), ElementsAre(red, red));
    EXPECT_THAT(result.words(1), ElementsAre(green, red));
}

TEST_F(Transfers, WhatIsRetiredLivesUntilTheDeviceIsDoneWithIt) {
    Script script;
    const BufferId source = script.buffer_of({8});
    const BufferId target = script.buffer(1);
    const CommandListId list = script.list({CopyBuffer{source, target, {{0, 0, 4}}}});
    script.submit({.lists = {list}});
    script.trace.retire(list);
    script.trace.retire(source);
    script.output(target, 1);

    EXPECT_THAT(script.replay_cleanly().words(), ElementsAre(8));
}

TEST(Refusal, NamesAnImageOrABufferThatTheDeviceCannotHold) {
    Script samples;
    samples.run({transition(
        samples.image({.name = "smooth", .samples = 64, .usage = ImageUsage::ColorAttachment}),
        Layout::Undefined, Layout::General)});
    EXPECT_THAT([&] { (void)samples.replay({}); },
                ThrowsMessage<Unavailable>(HasSubstr("\"smooth\"")));

    Script bytes;
    bytes.output(bytes.buffer(std::uint64_t{1} << 38), 1);
    EXPECT_THAT([&] { (void)bytes.replay({}); },
                ThrowsMessage<Unavailable>(HasSubstr("1099511627776 bytes")));
}

} // namespace
} // namespace barrier::replay
