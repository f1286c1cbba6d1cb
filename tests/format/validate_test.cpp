#include "tests/format/reading.h"

namespace barrier {
namespace {

using sample::canvas;
using sample::lights;
using sample::staging;

constexpr auto extra_image = free_id<ImageId>();
constexpr ImageLayers color_mip0{Aspect::Color, 0, 0, 1};
constexpr ImageLayers color_mip1{Aspect::Color, 1, 0, 1};

std::string problem_in(const Records& records) { return refusal(after_sample_objects(records)); }

/// Submits the commands, a list for each, after the further objects.
std::string problem_running(const std::vector<Operation>& ops, Records records = {}) {
    Submission submission{sample::queue, 12};
    for (const Operation& op : ops) {
        submission.lists.push_back(free_id<CommandListId>(50 + submission.lists.size()));
        records.emplace_back(CommandList{submission.lists.back(), "frame", {{op}}});
    }
    records.emplace_back(submission);
    return problem_in(records);
}

Image image_of(Format format, Extent3 extent, std::uint32_t mips = 1, std::uint32_t layers = 1) {
    const ImageType type = extent.depth > 1 ? ImageType::Type3D : ImageType::Type2D;
    return {extra_image, "extra", type, format, extent, mips, layers};
}

CopyBufferToImage upload(const BufferImageCopy& region, ImageId image = canvas) {
    return {staging, image, Layout::TransferDst, {region}};
}

TEST(Validate, AnErrorSaysWhereWhatAndWhy) {
    EXPECT_EQ(problem_running({CopyBuffer{lights, staging, {{0, 0, 8192}}}}),
              "trace: command list \"frame\", command 1: the copy reads bytes 0-8191 of buffer "
              "\"lights\", which holds 4096");
}

TEST(Validate, ByteRangesMayReachTheEndButNotWrapAround) {
    EXPECT_EQ(problem_running({FillBuffer{lights, {4092, 4}}}), "");
    EXPECT_THAT(problem_running({FillBuffer{lights, {4093, 4}}}), HasSubstr("bytes 4093-4096"));
    EXPECT_THAT(problem_running({FillBuffer{lights, {UINT64_MAX, 2}}}), HasSubstr("holds 4096"));
    EXPECT_THAT(problem_running({UpdateBuffer{lights, 4095, {1, 2}}}), HasSubstr("holds 4096"));
    EXPECT_THAT(problem_running({FillBuffer{}}), HasSubstr("the fill's buffer is missing"));
}

TEST(Validate, ImagesMustBePossible) {
    constexpr Format format = Format::R8Unorm;
    EXPECT_EQ(problem_in({image_of(format, {16, 1, 1}, 5)}), "");
    EXPECT_THAT(problem_in({image_of(format, {16, 1, 1}, 6)}), HasSubstr("allows 5"));
    EXPECT_THAT(problem_in({image_of(format, {0, 1, 1})}), HasSubstr("above 0"));
    EXPECT_THAT(problem_in({image_of(format, {1 << 20, 1, 1})}), HasSubstr("limit of 65536"));
    EXPECT_THAT(problem_in({image_of(format, {65536, 65536, 65536})}), HasSubstr("limit"));
    EXPECT_THAT(problem_in({image_of(format, {1, 1, 1}, 1, 1 << 30)}), HasSubstr("limit"));
    EXPECT_THAT(problem_in({image_of(Format::Undefined, {1, 1, 1})}), HasSubstr("Undefined"));
    Image three_samples = image_of(format, {1, 1, 1});
    three_samples.samples = 3;
    EXPECT_THAT(problem_in({three_samples}), HasSubstr("power of two"));
}

TEST(Validate, ResourcesMustLieInTheirHeap) {
    constexpr auto heap = free_id<HeapId>(1);
    EXPECT_THAT(
        problem_in({Heap{heap, "pool", 64}, Buffer{free_id<BufferId>(), "", 8, {}, heap, 60}}),
        HasSubstr("heap \"pool\", which holds 64"));
}

TEST(Validate, ViewsMustSuitTheirImage) {
    const auto view = [](ImageId image, Format format, ImageRange range) {
        return ImageView{free_id<ImageViewId>(1), image, ImageViewType::Type2D, format, range};
    };
    constexpr Aspect color = Aspect::Color;
    EXPECT_EQ(problem_in({view(canvas, Format::R32Uint, {color, 1, 1, 0, 1})}), "");
    EXPECT_THAT(problem_in({view(canvas, Format::R32Uint, {color, 1, 2, 0, 1})}),
                HasSubstr("mips 1-2 of image \"canvas\", which has 2"));
    EXPECT_THAT(problem_in({view(canvas, Format::R8Uint, {color, 0, 1, 0, 1})}),
                HasSubstr("format R8Uint can't show"));
    const Image volume = image_of(Format::R8Uint, {4, 4, 4});
    EXPECT_EQ(problem_in({volume, view(extra_image, Format::R8Uint, {color, 0, 1, 3, 1})}), "");
    EXPECT_THAT(problem_in({volume, view(extra_image, Format::R8Uint, {color, 0, 1, 4, 1})}),
                HasSubstr("slice 4"));
}

TEST(Validate, CopiesMustFitTheMipAndTheBuffer) {
    EXPECT_EQ(problem_running({upload({3968, 0, 0, color_mip1, {}, {8, 4, 1}})}), "");
    EXPECT_THAT(problem_running({upload({3972, 0, 0, color_mip1, {}, {8, 4, 1}})}),
                HasSubstr("holds 4096"));
    EXPECT_THAT(problem_running({upload({0, 0, 0, color_mip1, {1, 0, 0}, {8, 4, 1}})}),
                HasSubstr("whose mip 1 is 8x4x1"));
    EXPECT_THAT(problem_running({upload({0, 0, 0, color_mip1, {-1, 0, 0}, {1, 1, 1}})}),
                HasSubstr("at -1,0,0"));
    EXPECT_THAT(problem_running({upload({0, UINT32_MAX, UINT32_MAX, color_mip0, {}, {1, 2, 1}})}),
                HasSubstr("holds 4096"));
    EXPECT_THAT(problem_running({upload({0, 0, 0, {Aspect::Depth, 0, 0, 1}, {}, {1, 1, 1}})}),
                HasSubstr("Depth aspect"));
}

TEST(Validate, CopiesCountBlocksPlanesAndSlices) {
    EXPECT_EQ(problem_running({upload({0, 0, 0, color_mip0, {}, {4, 4, 1}}, extra_image)},
                              {image_of(Format::Bc1RgbUnormBlock, {2, 2, 1})}),
              "");
    EXPECT_THAT(
        problem_running({upload({0, 0, 0, {Aspect::Plane1, 0, 0, 1}, {}, {8, 8, 1}}, extra_image)},
                        {image_of(Format::G8B8R82PLANE420Unorm, {8, 8, 1})}),
        HasSubstr("is 4x4x1"));
    const auto to_slice = [](std::int32_t slice) {
        const ImageCopy region{color_mip0, {}, color_mip0, {0, 0, slice}, {4, 4, 1}};
        return problem_running({CopyImage{canvas, {}, extra_image, {}, {region}}},
                               {image_of(Format::R32Uint, {4, 4, 4})});
    };
    EXPECT_EQ(to_slice(3), "");
    EXPECT_THAT(to_slice(4), HasSubstr("the copy writes"));
}

TEST(Validate, BlitsMayFlipButNotLeaveTheImage) {
    const auto blit_from = [](Offset3 corner) {
        const ImageBlit region{color_mip0, corner, {0, 0, 1}, color_mip1, {}, {8, 4, 1}};
        return problem_running({BlitImage{canvas, {}, canvas, {}, {region}}});
    };
    EXPECT_EQ(blit_from({16, 8, 0}), "");
    EXPECT_THAT(blit_from({17, 8, 0}), HasSubstr("the blit reads"));
    EXPECT_THAT(blit_from({INT32_MIN, 8, 0}), HasSubstr("the blit reads"));
}

TEST(Validate, AWrongBarrierIsValidUnlessItLeavesItsResource) {
    Dependency wrong{.src_stages = Stage::Host,
                     .src_access = Access::ShaderWrite,
                     .image = canvas,
                     .range = {Aspect::Stencil, 0, 2, 0, 0},
                     .old_layout = Layout::Present};
    EXPECT_EQ(problem_running({sample::begin_pass(), Barrier{{wrong}}, EndPass{}}), "");
    wrong.range.first_mip = UINT32_MAX;
    EXPECT_THAT(problem_running({Barrier{{wrong}}}), HasSubstr("the barrier covers mips"));
}

TEST(Validate, PassesSpanListsButNotSubmissions) {
    const Operation begin = sample::begin_pass();
    EXPECT_EQ(problem_running({begin, sample::draw(), EndPass{}, EndLabel{}}), "");
    EXPECT_EQ(problem_running({begin, EndPass{}, sample::draw()}),
              "trace: submission 12, command 3: the draw is outside a pass");
    EXPECT_THAT(problem_running({begin}), HasSubstr("ends inside a pass"));
    EXPECT_THAT(problem_running({begin, begin}), HasSubstr("the start of a pass is inside a pass"));
    EXPECT_THAT(problem_running({EndPass{}}), HasSubstr("the end of a pass is outside a pass"));
    EXPECT_THAT(problem_running({begin, sample::dispatch()}), HasSubstr("dispatch is inside"));
    EXPECT_THAT(problem_running({begin, FillBuffer{lights}}), HasSubstr("buffer fill is inside"));
}

TEST(Validate, PassesDrawsAndClearsMustSuitTheAttachments) {
    BeginPass wide = sample::begin_pass();
    wide.area.x = 1;
    EXPECT_THAT(problem_running({wide}), HasSubstr("outside the attachments' 16x8"));
    EXPECT_THAT(problem_running({sample::begin_pass(), ClearAttachments{{{Aspect::Color, 1}}}}),
                HasSubstr("colour attachment 1"));
    Draw draw = sample::draw();
    draw.state = free_id<RenderStateId>();
    EXPECT_THAT(problem_running({sample::begin_pass(), draw},
                                {RenderState{.id = draw.state, .samples = 4}}),
                HasSubstr("sample count is 4"));
}

TEST(Validate, GroupsMustSuitTheirLayout) {
    const auto group_of = [](const Descriptor& descriptor) {
        return problem_in({BindGroup{free_id<BindGroupId>(), sample::group_layout, {descriptor}}});
    };
    EXPECT_THAT(group_of({.binding = 1}), HasSubstr("no such binding"));
    EXPECT_THAT(group_of({.element = 1}), HasSubstr("has 1 elements"));
    EXPECT_THAT(group_of({.buffer = lights, .offset = 1, .size = 4096}), HasSubstr("holds 4096"));
}

TEST(Validate, BindingsMustSuitThePipeline) {
    const auto dispatch_with = [](const Bindings& bindings) {
        return problem_running({Dispatch{bindings}});
    };
    using sample::compute;
    using sample::group;
    EXPECT_EQ(dispatch_with({compute, {group}, {4000}}), "");
    EXPECT_THAT(dispatch_with({compute, {group}, {4097}}), HasSubstr("a dynamic offset"));
    EXPECT_THAT(dispatch_with({compute, {group}}), HasSubstr("fewer dynamic offsets"));
    EXPECT_THAT(dispatch_with({compute, {group}, {0, 0}}), HasSubstr("more dynamic offsets"));
    EXPECT_THAT(dispatch_with({compute, {group, group}, {0, 0}}), HasSubstr("set 1"));
    EXPECT_THAT(dispatch_with({sample::graphics}), HasSubstr("not a compute pipeline"));
}

TEST(Validate, ADrawsArgumentsIndicesAndStateMustExist) {
    Draw draw = sample::draw();
    draw.indirect = {.buffer = lights, .count = UINT32_MAX, .stride = UINT32_MAX};
    EXPECT_THAT(problem_running({draw}), HasSubstr("the arguments are in"));
    draw = sample::draw();
    draw.indexed = true;
    EXPECT_THAT(problem_running({draw}), HasSubstr("the geometry is missing"));
    draw.state = RenderStateId::None;
    EXPECT_THAT(problem_running({draw}), HasSubstr("the render state is missing"));
}

TEST(Validate, QueriesMustLieInTheirPoolAndPairUp) {
    constexpr auto pool = free_id<QueryPoolId>();
    const Records objects = {QueryPool{pool, "", QueryType::Occlusion, 4}};
    EXPECT_EQ(problem_running({BeginQuery{pool, 3}, EndQuery{pool, 3}}, objects), "");
    EXPECT_THAT(problem_running({EndQuery{pool, 3}}, objects), HasSubstr("has not begun"));
    EXPECT_THAT(problem_running({ResetQueries{pool, 1, 4}}, objects), HasSubstr("which has 4"));
    EXPECT_THAT(
        problem_running({CopyQueryResults{pool, 0, 4, lights, {0, 16}, 1U << 31U}}, objects),
        HasSubstr("holds 4096"));
}

TEST(Validate, HostWritesMustMatchTheirBlob) {
    const Blob blob{free_id<BlobId>(), {1, 2, 3, 4}};
    EXPECT_EQ(problem_in({blob, HostWrite{lights, {{0, 1}, {9, 3}}, blob.id}}), "");
    EXPECT_THAT(problem_in({blob, HostWrite{lights, {{0, 5}}, blob.id}}), HasSubstr("holds 4"));
    EXPECT_THAT(problem_in({blob, HostImageWrite{canvas, color_mip0, {}, {2, 1, 1}, blob.id}}),
                HasSubstr("writes 8 bytes"));
}

TEST(Validate, OutputsMustNameOneThingThatExists) {
    EXPECT_THAT(problem_in({Output{}}), HasSubstr("either a buffer or an image"));
    EXPECT_THAT(problem_in({Output{.image = canvas, .layers = {Aspect::Color, 2, 0, 1}}}),
                HasSubstr("mips 2"));
}

TEST(Validate, ShadersMustBeSpirvWithTheirEntryPoint) {
    Shader broken = only<Shader>(sample::objects()).front();
    broken.id = free_id<ShaderId>();
    broken.spirv.pop_back();
    EXPECT_THAT(problem_in({broken}), HasSubstr("shader \"count.comp\": its SPIR-V is invalid"));
    EXPECT_THAT(problem_in({Shader{broken.id}}), HasSubstr("not SPIR-V"));
    const PipelineShader stage{ShaderStage::Compute, sample::vertex_shader, "main"};
    EXPECT_THAT(problem_in({Pipeline{free_id<PipelineId>(), "", sample::layout, {stage}}}),
                HasSubstr("no Compute entry point \"main\""));
}

} // namespace
} // namespace barrier
