// What engines use beyond Vulkan 1.3. With RACY set, each leaves out the barrier that its feature
// needs.
#include <cstdlib>
#include <cstring>
#include <numeric>

#include <sys/eventfd.h>

#include "tests/capture/layer/scenarios/drawing.h"

namespace scenarios {
#ifdef VK_VERSION_1_4
namespace newer {

const Code swap_code = {
#include "swap.frag.inc"
};
const Code number_code = {
#include "number.vert.inc"
};
const Code either_code = {
#include "either.comp.inc"
};
const Code where_code = {
#include "where.frag.inc"
};
const Code video_code = {
#include "video.comp.inc"
};

struct Scope {
    VkPipelineStageFlags stage;
    VkAccessFlags access;
};
constexpr Scope transfer_writes{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
constexpr Scope transfer_reads{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT};
constexpr Scope color_writes{VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                             VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
constexpr Scope shader_accesses{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
constexpr auto graphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
constexpr VkShaderStageFlags compute = VK_SHADER_STAGE_COMPUTE_BIT;

void order(VkCommandBuffer commands, Scope from, Scope to, VkDependencyFlags flags = 0) {
    const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, from.access, to.access};
    vkCmdPipelineBarrier(commands, from.stage, to.stage, flags, 1, &all, 0, nullptr, 0, nullptr);
}

void order_unless_racy(VkCommandBuffer commands, Scope from, Scope to,
                       VkDependencyFlags flags = 0) {
    if (std::getenv("RACY") == nullptr) {
        order(commands, from, to, flags);
    }
}

void read_texels(VkCommandBuffer commands, VkImage image, const Buffer& buffer) {
    const VkBufferImageCopy whole{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  .imageExtent = {image_size, image_size, 1}};
    vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_GENERAL, buffer.handle, 1, &whole);
}

/// Five points are fed back. Their counter then says how many go into a second buffer.
template <bool RacesOnCounter> void feeds_back(const Gpu& gpu) {
    Drawing drawing(gpu, OneSet(gpu, {one_buffer}).layout, number_code, nullptr, 0);
    drawing.assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
    VkPipeline pipeline = drawing.create(gpu);
    const Buffer counter = gpu.buffer();
    const Buffer left_over = gpu.buffer();
    const Buffer targets[] = {gpu.buffer(), gpu.buffer()};
    const Buffer result = gpu.buffer();
    const VkQueryPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0,
                                          VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 1};
    VkQueryPool pool{};
    must(vkCreateQueryPool(gpu.device, &pool_info, nullptr, &pool));
    vkResetQueryPool(gpu.device, pool, 0, 1);
    gpu.run([&](VkCommandBuffer commands) {
        const auto feed = [&](const Buffer& target, std::uint32_t counters, const auto& draw) {
            const VkBuffer bound[] = {target.handle, left_over.handle};
            const VkDeviceSize offsets[2] = {};
            begin_rendering(commands, {});
            vkCmdBindPipeline(commands, graphics, pipeline);
            EXTENSION(gpu, vkCmdBindTransformFeedbackBuffersEXT)
            (commands, 0, 2, bound, offsets, nullptr);
            EXTENSION(gpu, vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, nullptr, nullptr);
            draw();
            EXTENSION(gpu, vkCmdEndTransformFeedbackEXT)
            (commands, 0, counters, &counter.handle, offsets);
            vkCmdEndRendering(commands);
        };
        constexpr VkPipelineStageFlags feedback = VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT;
        vkCmdFillBuffer(commands, left_over.handle, 0, buffer_bytes, 1);
        EXTENSION(gpu, vkCmdBeginQueryIndexedEXT)(commands, pool, 0, 0, 0);
        feed(targets[0], 1, [&] {
            vkCmdDraw(commands, 2, 1, 0, 0);
            vkCmdDraw(commands, 3, 1, 2, 0);
        });
        EXTENSION(gpu, vkCmdEndQueryIndexedEXT)(commands, pool, 0, 0);
        (RacesOnCounter ? order_unless_racy : order)(
            commands, {feedback, VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT},
            {VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
             VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT},
            0);
        feed(targets[1], 0, [&] {
            EXTENSION(gpu, vkCmdDrawIndirectByteCountEXT)(commands, 1, 0, counter.handle, 0, 0, 4);
        });
        (RacesOnCounter ? order : order_unless_racy)(
            commands, {feedback, VK_ACCESS_TRANSFORM_FEEDBACK_WRITE_BIT_EXT}, transfer_reads, 0);
        const VkBufferCopy numbers{0, 0, 64};
        vkCmdCopyBuffer(commands, targets[1].handle, result.handle, 1, &numbers);
        vkCmdCopyQueryPoolResults(commands, pool, 0, 1, result.handle, 64, 8,
                                  VK_QUERY_RESULT_WAIT_BIT);
    });
    expect(result.words[4] == 5 && result.words[5] == 0, "five points went through both draws");
    expect(result.words[16] == 5 && result.words[17] == 5, "the query counted them");
}

void runs_on_condition(const Gpu& gpu) {
    const OneSet set(gpu, {one_buffer});
    const Buffer condition = gpu.buffer();
    const Buffer sum = gpu.buffer();
    sum.words[1] = 1;
    sum.words[2] = 20;
    set.store(gpu, 0, sum);
    VkPipeline add = compute_pipeline(gpu, set.layout, add_code);
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, condition.handle, 8, 4, 1);
        order_unless_racy(commands, transfer_writes,
                          {VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT,
                           VK_ACCESS_CONDITIONAL_RENDERING_READ_BIT_EXT});
        for (const std::uint32_t inverted : {0, 1}) {
            const VkConditionalRenderingBeginInfoEXT info{
                VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr, condition.handle,
                8, inverted};
            EXTENSION(gpu, vkCmdBeginConditionalRenderingEXT)(commands, &info);
            set.dispatch(commands, add, 1 + inverted);
            EXTENSION(gpu, vkCmdEndConditionalRenderingEXT)(commands);
            order(commands, shader_accesses, shader_accesses);
        }
    });
    expect(sum.words[0] == 1, "only the first dispatch ran");
}

/// `draw` must make just the first texel green.
void draws_one_texel(const Gpu& gpu, const Record& draw) {
    const Image target = gpu.image();
    const Buffer result = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) {
        begin_rendering(commands, {target});
        draw(commands);
        vkCmdEndRendering(commands);
        order_unless_racy(commands, color_writes, transfer_reads);
        read_texels(commands, target.handle, result);
    });
    expect(result.words[0] == 0xff00ff00 && result.words[1] == 0, "one texel is green");
}

/// Each library names all dynamic states, and only those of its own part count.
void links_libraries(const Gpu& gpu) {
    VkPipelineLayout layout = OneSet(gpu, {one_buffer}).layout;
    std::vector<VkPipeline> libraries;
    for (const VkGraphicsPipelineLibraryFlagsEXT part : {1, 2, 4, 8}) {
        Drawing drawing(gpu, layout, cover_code, &green_code, 1);
        const VkGraphicsPipelineLibraryCreateInfoEXT chosen{
            VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &drawing.targets, part};
        const VkDynamicState state =
            part == 2 ? VK_DYNAMIC_STATE_SCISSOR : VK_DYNAMIC_STATE_VIEWPORT;
        const VkPipelineDynamicStateCreateInfo dynamic{
            VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1, &state};
        VkGraphicsPipelineCreateInfo& info = drawing.info;
        info.pNext = &chosen;
        info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
        info.pDynamicState = &dynamic;
        info.stageCount = part == 2 || part == 4 ? 1 : 0;
        info.pStages += part == 4 ? 1 : 0;
        info.layout = info.stageCount != 0 ? layout : VK_NULL_HANDLE;
        info.pVertexInputState =
            part == 1 ? info.pVertexInputState : garbage<VkPipelineVertexInputStateCreateInfo>();
        libraries.push_back(drawing.create(gpu));
    }
    const VkPipelineLibraryCreateInfoKHR linked{VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                nullptr, 4, libraries.data()};
    const VkGraphicsPipelineCreateInfo info{.sType =
                                                VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .pNext = &linked,
                                            .layout = layout};
    VkPipeline pipeline{};
    must(vkCreateGraphicsPipelines(gpu.device, {}, 1, &info, nullptr, &pipeline));
    draws_one_texel(gpu, [&](VkCommandBuffer commands) {
        const VkRect2D texel{{}, {1, 1}};
        vkCmdBindPipeline(commands, graphics, pipeline);
        vkCmdSetScissor(commands, 0, 1, &texel);
        vkCmdDraw(commands, 3, 1, 0, 0);
    });
}

void binds_shader_objects(const Gpu& gpu) {
    const VkShaderStageFlagBits stages[] = {VK_SHADER_STAGE_VERTEX_BIT,
                                            VK_SHADER_STAGE_FRAGMENT_BIT};
    VkShaderEXT shaders[2];
    for (const int i : {0, 1}) {
        const Code& code = i == 0 ? cover_code : green_code;
        const VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                         .stage = stages[i],
                                         .nextStage = i == 0 ? VkFlags{stages[1]} : 0,
                                         .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                         .codeSize = code.size() * 4,
                                         .pCode = code.data(),
                                         .pName = "main"};
        must(EXTENSION(gpu, vkCreateShadersEXT)(gpu.device, 1, &info, nullptr, &shaders[i]));
    }
    draws_one_texel(gpu, [&](VkCommandBuffer commands) {
        const VkRect2D texel{{}, {1, 1}};
        const VkSampleMask all_samples = ~0U;
        const VkBool32 off = VK_FALSE;
        const VkColorComponentFlags all_channels = 0xf;
        EXTENSION(gpu, vkCmdBindShadersEXT)(commands, 2, stages, shaders);
        vkCmdSetViewportWithCount(commands, 1, &whole_viewport);
        vkCmdSetScissorWithCount(commands, 1, &texel);
        vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
        vkCmdSetCullMode(commands, VK_CULL_MODE_NONE);
        for (const auto set :
             {vkCmdSetRasterizerDiscardEnable, vkCmdSetPrimitiveRestartEnable,
              vkCmdSetDepthTestEnable, vkCmdSetDepthBiasEnable, vkCmdSetStencilTestEnable}) {
            set(commands, off);
        }
        EXTENSION(gpu, vkCmdSetVertexInputEXT)(commands, 0, nullptr, 0, nullptr);
        EXTENSION(gpu, vkCmdSetPolygonModeEXT)(commands, VK_POLYGON_MODE_FILL);
        EXTENSION(gpu, vkCmdSetRasterizationSamplesEXT)(commands, VK_SAMPLE_COUNT_1_BIT);
        EXTENSION(gpu, vkCmdSetSampleMaskEXT)(commands, VK_SAMPLE_COUNT_1_BIT, &all_samples);
        EXTENSION(gpu, vkCmdSetColorBlendEnableEXT)(commands, 0, 1, &off);
        EXTENSION(gpu, vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &all_channels);
        vkCmdDraw(commands, 3, 1, 0, 0);
    });
    EXTENSION(gpu, vkDestroyShaderEXT)(gpu.device, shaders[0], nullptr);
}

/// Both shaders write location 0: the first to attachment 1, which the second reads as input 0.
void reads_locally(const Gpu& gpu) {
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
    const std::vector<Image> targets = {gpu.image(), gpu.image()};
    const Buffer result = gpu.buffer();
    const OneSet set(gpu,
                     {{0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1, VK_SHADER_STAGE_FRAGMENT_BIT}});
    const VkDescriptorImageInfo input{{}, targets[1].view, layout};
    VkWriteDescriptorSet write = set.write(0, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
    write.pImageInfo = &input;
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
    gpu.run([&](VkCommandBuffer commands) {
        const auto draw = [&](const Code& code, std::uint32_t target) {
            const std::uint32_t second[] = {VK_ATTACHMENT_UNUSED, 0};
            const std::uint32_t first[] = {0, VK_ATTACHMENT_UNUSED};
            VkRenderingInputAttachmentIndexInfo inputs{
                VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO, nullptr, 2, second};
            VkRenderingAttachmentLocationInfo locations{
                VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO, nullptr, 2,
                target == 0 ? first : second};
            EXTENSION(gpu, vkCmdSetRenderingAttachmentLocations)(commands, &locations);
            EXTENSION(gpu, vkCmdSetRenderingInputAttachmentIndices)(commands, &inputs);
            Drawing drawing(gpu, set.layout, cover_code, &code, 2);
            drawing.targets.pNext = &locations;
            locations.pNext = &inputs;
            vkCmdBindPipeline(commands, graphics, drawing.create(gpu));
            vkCmdDraw(commands, 3, 1, 0, 0);
        };
        begin_rendering(commands, targets, layout);
        vkCmdBindDescriptorSets(commands, graphics, set.layout, 0, 1, &set.set, 0, nullptr);
        draw(green_code, 1);
        order_unless_racy(
            commands, color_writes,
            {VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_ACCESS_INPUT_ATTACHMENT_READ_BIT},
            VK_DEPENDENCY_BY_REGION_BIT);
        draw(swap_code, 0);
        vkCmdEndRendering(commands);
        full_barrier(commands);
        read_texels(commands, targets[0].handle, result);
    });
    expect(result.words[0] == 0xff0000ff, "green has become red");
}

VkImage plain_image(const Gpu& gpu, VkFormat format) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format,
                                 .extent = {image_size, image_size, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                          VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                          VK_IMAGE_USAGE_SAMPLED_BIT};
    VkImage image{};
    must(vkCreateImage(gpu.device, &info, nullptr, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, image, &needs);
    must(
        vkBindImageMemory(gpu.device, image, gpu.allocate(needs.size, 0, needs.memoryTypeBits), 0));
    return image;
}

/// The second versions of commands, a shader without a module, and a format of Vulkan 1.4.
void uses_maintenance(const Gpu& gpu) {
    const VkBufferUsageFlags2CreateInfo usage{
        VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO, nullptr,
        VK_BUFFER_USAGE_2_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_2_TRANSFER_DST_BIT};
    const VkBufferCreateInfo buffer_info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &usage, 0,
                                         buffer_bytes};
    Buffer sum{.memory = gpu.allocate(buffer_bytes)};
    must(vkCreateBuffer(gpu.device, &buffer_info, nullptr, &sum.handle));
    must(vkBindBufferMemory(gpu.device, sum.handle, sum.memory, 0));
    const VkMemoryMapInfo map{
        VK_STRUCTURE_TYPE_MEMORY_MAP_INFO, nullptr, 0, sum.memory, 0, VK_WHOLE_SIZE};
    must(EXTENSION(gpu, vkMapMemory2)(gpu.device, &map, reinterpret_cast<void**>(&sum.words)));
    std::memset(sum.words, 0, buffer_bytes);
    sum.words[9] = 1;

    const OneSet set(gpu, {one_buffer});
    set.store(gpu, 0, sum);
    const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        add_code.size() * 4, add_code.data()};
    const VkPipelineRobustnessCreateInfo robust{
        VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO, nullptr,
        VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS};
    const VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           &robust,
                                           0,
                                           {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            &code,
                                            0,
                                            VK_SHADER_STAGE_COMPUTE_BIT,
                                            {},
                                            "main"},
                                           set.layout};
    VkPipeline add{};
    must(vkCreateComputePipelines(gpu.device, {}, 1, &info, nullptr, &add));
    const Image alpha{plain_image(gpu, VK_FORMAT_A8_UNORM)};
    gpu.run([&](VkCommandBuffer commands) {
        const VkClearColorValue opaque{{0, 0, 0, 1}};
        const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
        transition(commands, alpha, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        vkCmdClearColorImage(commands, alpha.handle, VK_IMAGE_LAYOUT_GENERAL, &opaque, 1, &whole);
        order(commands, transfer_writes, transfer_reads);
        read_texels(commands, alpha.handle, sum);
        order_unless_racy(commands, transfer_writes, shader_accesses);
        const std::uint32_t index = 9;
        const VkBindDescriptorSetsInfo sets{VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_SETS_INFO,
                                            nullptr,
                                            compute,
                                            set.layout,
                                            0,
                                            1,
                                            &set.set};
        const VkPushConstantsInfo constants{
            VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO, nullptr, set.layout, compute, 0, 4, &index};
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, add);
        EXTENSION(gpu, vkCmdBindDescriptorSets2)(commands, &sets);
        EXTENSION(gpu, vkCmdPushConstants2)(commands, &constants);
        vkCmdDispatch(commands, 1, 1, 1);
    });
    expect(sum.words[0] == 0 && sum.words[1] == ~0U, "one was added to four opaque texels");
}

void converts_colors(const Gpu& gpu) {
    constexpr VkFormat format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    const VkSamplerYcbcrConversionCreateInfo described{
        .sType = VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO,
        .format = format,
        .ycbcrModel = VK_SAMPLER_YCBCR_MODEL_CONVERSION_YCBCR_709,
        .ycbcrRange = VK_SAMPLER_YCBCR_RANGE_ITU_NARROW};
    VkSamplerYcbcrConversionInfo conversion{VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO};
    must(vkCreateSamplerYcbcrConversion(gpu.device, &described, nullptr, &conversion.conversion));
    constexpr auto clamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    const VkSamplerCreateInfo sampler_info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                           .pNext = &conversion,
                                           .addressModeU = clamp,
                                           .addressModeV = clamp,
                                           .addressModeW = clamp};
    VkSampler sampler{};
    must(vkCreateSampler(gpu.device, &sampler_info, nullptr, &sampler));
    Image video{plain_image(gpu, format)};
    const VkImageViewCreateInfo view{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     &conversion,
                                     0,
                                     video.handle,
                                     VK_IMAGE_VIEW_TYPE_2D,
                                     format,
                                     {},
                                     {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    must(vkCreateImageView(gpu.device, &view, nullptr, &video.view));
    const OneSet set(
        gpu, {one_buffer, {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, compute, &sampler}});
    const Buffer planes = gpu.buffer();
    const Buffer result = gpu.buffer();
    std::memset(planes.words, 235, 16);
    std::memset(planes.words + 4, 128, 8);
    set.store(gpu, 0, result);
    const VkDescriptorImageInfo sampled{{}, video.view, VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet write = set.write(1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    write.pImageInfo = &sampled;
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
    gpu.run([&](VkCommandBuffer commands) {
        const VkBufferImageCopy uploads[] = {
            {0, 0, 0, {VK_IMAGE_ASPECT_PLANE_0_BIT, 0, 0, 1}, {}, {4, 4, 1}},
            {16, 0, 0, {VK_IMAGE_ASPECT_PLANE_1_BIT, 0, 0, 1}, {}, {2, 2, 1}}};
        transition(commands, video, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        vkCmdCopyBufferToImage(commands, planes.handle, video.handle, VK_IMAGE_LAYOUT_GENERAL, 2,
                               uploads);
        order_unless_racy(commands, transfer_writes, shader_accesses);
        set.dispatch(commands, compute_pipeline(gpu, set.layout, video_code));
    });
    expect(result.words[0] == ~0U, "the brightest luma is white");
}

/// Loads a matrix of 8x8 floats from word 0 of a buffer, and stores it at word 64. Debian 12's
/// compiler and assembler don't know these instructions.
Code matrix_copy_code(std::uint32_t subgroup_size) {
    enum Id : std::uint32_t {
        Main = 1,
        Void,
        Function,
        Float,
        Uint,
        N0,
        N2,
        N3,
        N8,
        N64,
        Array,
        Block,
        BlockPointer,
        FloatPointer,
        Words,
        Matrix,
        Label,
        From,
        To,
        Value,
        Bound
    };
    constexpr std::uint32_t storage_buffer = 12;
    Code extension(8, 0);
    extension[0] = 10;
    std::strcpy(reinterpret_cast<char*>(&extension[1]), "SPV_KHR_cooperative_matrix");
    // clang-format off
    const std::vector<Code> instructions = {
        {17, 1}, {17, 5345}, {17, 6022}, extension, {14, 0, 3},       // capabilities, memory model
        {15, 5, Main, 0x6e69616d, 0, Words}, {16, Main, 17, subgroup_size, 1, 1},
        {71, Array, 6, 4}, {72, Block, 0, 35, 0}, {71, Block, 2},     // stride, offset, block
        {71, Words, 34, 0}, {71, Words, 33, 0},                       // set, binding
        {19, Void}, {33, Function, Void}, {22, Float, 32}, {21, Uint, 32, 0},
        {43, Uint, N0, 0}, {43, Uint, N2, 2}, {43, Uint, N3, 3}, {43, Uint, N8, 8}, {43, Uint, N64, 64},
        {29, Array, Float}, {30, Block, Array}, {32, BlockPointer, storage_buffer, Block},
        {32, FloatPointer, storage_buffer, Float}, {59, BlockPointer, Words, storage_buffer},
        {4456, Matrix, Float, N3, N8, N8, N2},                        // a subgroup's accumulator
        {54, Void, Main, 0, Function}, {248, Label},
        {65, FloatPointer, From, Words, N0, N0}, {65, FloatPointer, To, Words, N0, N64},
        {4457, Matrix, Value, From, N0, N8}, {4458, To, Value, N0, N8}, {253}, {56}};
    // clang-format on
    Code code = {0x07230203, 0x10600, 0, Bound, 0};
    for (Code words : instructions) {
        words[0] |= static_cast<std::uint32_t>(words.size()) << 16U;
        code.insert(code.end(), words.begin(), words.end());
    }
    return code;
}

void copies_a_matrix(const Gpu& gpu) {
    VkPhysicalDeviceSubgroupProperties subgroups{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           &subgroups};
    vkGetPhysicalDeviceProperties2(gpu.physical, &properties);
    const OneSet set(gpu, {one_buffer});
    const Buffer matrices = gpu.buffer();
    const Buffer result = gpu.buffer();
    matrices.words[9] = 0x3f800000;
    set.store(gpu, 0, matrices);
    gpu.run([&](VkCommandBuffer commands) {
        set.dispatch(commands,
                     compute_pipeline(gpu, set.layout, matrix_copy_code(subgroups.subgroupSize)));
        order_unless_racy(commands, shader_accesses, transfer_reads);
        copy(commands, matrices, result);
    });
    expect(result.words[73] == 0x3f800000, "the matrix was copied");
}

/// A fill's signal goes through a sync file, twice, and the copy waits for it there. From outside,
/// the second file is one that the device never made.
template <bool AlsoFromOutside> void passes_a_sync_file(const Gpu& gpu) {
    constexpr auto sync_file = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;
    const VkExportSemaphoreCreateInfo exportable{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                                 nullptr, sync_file};
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exportable};
    VkSemaphore filled{};
    must(vkCreateSemaphore(gpu.device, &info, nullptr, &filled));
    VkSemaphore arrived = gpu.semaphore();
    const Buffer from = gpu.buffer();
    const Buffer to = gpu.buffer();
    for (const std::uint32_t round : {1, 2}) {
        gpu.submit(gpu.record([&](VkCommandBuffer commands) {
            vkCmdFillBuffer(commands, from.handle, 0, buffer_bytes, round);
        }),
                   {}, filled);
        const VkSemaphoreGetFdInfoKHR out{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                          filled, sync_file};
        VkImportSemaphoreFdInfoKHR in{VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR, nullptr,
                                      arrived, VK_SEMAPHORE_IMPORT_TEMPORARY_BIT, sync_file};
        must(EXTENSION(gpu, vkGetSemaphoreFdKHR)(gpu.device, &out, &in.fd));
        in.fd = AlsoFromOutside && round == 2 ? eventfd(1, 0) : in.fd;
        must(EXTENSION(gpu, vkImportSemaphoreFdKHR)(gpu.device, &in));
        gpu.wait(gpu.submit(gpu.record([&](VkCommandBuffer commands) {
            copy(commands, from, to);
            full_barrier(commands);
        }),
                            std::getenv("RACY") == nullptr ? arrived : VK_NULL_HANDLE));
        expect(to.words[0] == round, "the copy saw the fill");
    }
}

/// A layout of one set with one binding, and a compute pipeline of it.
struct OneBinding {
    OneBinding(const Gpu& gpu, const VkDescriptorSetLayoutBinding& binding, const Code& code,
               const void* chain, bool in_buffer) {
        VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            chain, 0, 1, &binding};
        VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                         stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, code)};
        if (in_buffer) {
            set.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
            info.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
        }
        must(vkCreateDescriptorSetLayout(gpu.device, &set, nullptr, &set_layout));
        const VkPushConstantRange word{compute, 0, 4};
        const VkPipelineLayoutCreateInfo shape{
            VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &word};
        must(vkCreatePipelineLayout(gpu.device, &shape, nullptr, &layout));
        info.layout = layout;
        must(vkCreateComputePipelines(gpu.device, {}, 1, &info, nullptr, &pipeline));
    }

    VkDescriptorSetLayout set_layout{};
    VkPipelineLayout layout{};
    VkPipeline pipeline{};
};

/// The host writes one set. A copy then replaces it between two dispatches.
void reads_a_descriptor_buffer(const Gpu& gpu) {
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
    vkGetPhysicalDeviceProperties2(gpu.physical, &head);
    const OneBinding add(gpu, one_buffer, add_code, nullptr, true);
    const Buffer sums[] = {gpu.buffer(), gpu.buffer()};
    const Buffer descriptors[] = {gpu.buffer(), gpu.buffer()};
    constexpr VkDeviceSize offset = 256;
    for (const std::uint32_t which : {0, 1}) {
        sums[which].words[1] = 5 + which;
        const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT,
                                               nullptr, sums[which].address, buffer_bytes};
        const VkDescriptorGetInfoEXT info{VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
                                          nullptr,
                                          one_buffer.descriptorType,
                                          {.pStorageBuffer = &range}};
        EXTENSION(gpu, vkGetDescriptorEXT)
        (gpu.device, &info, sizes.robustStorageBufferDescriptorSize,
         descriptors[which].words + offset / 4);
    }
    gpu.run([&](VkCommandBuffer commands) {
        const VkDescriptorBufferBindingInfoEXT bound{
            VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr, descriptors[0].address,
            VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT};
        const std::uint32_t first = 0;
        const std::uint32_t index = 1;
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, add.pipeline);
        EXTENSION(gpu, vkCmdBindDescriptorBuffersEXT)(commands, 1, &bound);
        const auto dispatch = [&] {
            EXTENSION(gpu, vkCmdSetDescriptorBufferOffsetsEXT)
            (commands, VK_PIPELINE_BIND_POINT_COMPUTE, add.layout, 0, 1, &first, &offset);
            vkCmdPushConstants(commands, add.layout, compute, 0, 4, &index);
            vkCmdDispatch(commands, 1, 1, 1);
        };
        dispatch();
        order(commands, {shader_accesses.stage}, {transfer_writes.stage});
        copy(commands, descriptors[1], descriptors[0]);
        order_unless_racy(commands, transfer_writes,
                          {shader_accesses.stage, VK_ACCESS_MEMORY_READ_BIT});
        dispatch();
    });
    expect(sums[0].words[0] == 5 && sums[1].words[0] == 6, "each dispatch had its own buffer");
}

void clear_to_green(VkCommandBuffer commands, const Image& image) {
    const VkClearColorValue green{.float32 = {0, 1, 0, 1}};
    const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    vkCmdClearColorImage(commands, image.handle, VK_IMAGE_LAYOUT_GENERAL, &green, 1, &whole);
}

/// One binding holds a buffer and an image.
void mutates_descriptors(const Gpu& gpu) {
    const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE};
    const VkMutableDescriptorTypeListEXT list{2, types};
    const VkMutableDescriptorTypeCreateInfoEXT lists{
        VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, nullptr, 1, &list};
    const OneBinding either(gpu, {0, VK_DESCRIPTOR_TYPE_MUTABLE_EXT, 2, compute}, either_code,
                            &lists, false);
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_MUTABLE_EXT, 2};
    const VkDescriptorPoolCreateInfo pool{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
    VkDescriptorSetAllocateInfo one{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, {}, 1, &either.set_layout};
    VkDescriptorSet set{};
    must(vkCreateDescriptorPool(gpu.device, &pool, nullptr, &one.descriptorPool));
    must(vkAllocateDescriptorSets(gpu.device, &one, &set));
    const Buffer result = gpu.buffer();
    const Image picture = gpu.image(VK_IMAGE_TILING_OPTIMAL, 1, VK_IMAGE_USAGE_SAMPLED_BIT);
    const VkDescriptorBufferInfo range{result.handle, 0, VK_WHOLE_SIZE};
    const VkDescriptorImageInfo view{{}, picture.view, VK_IMAGE_LAYOUT_GENERAL};
    for (const std::uint32_t element : {0, 1}) {
        const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         nullptr,
                                         set,
                                         0,
                                         element,
                                         1,
                                         types[element],
                                         &view,
                                         &range};
        vkUpdateDescriptorSets(gpu.device, 1, &write, 0, nullptr);
    }
    gpu.run([&](VkCommandBuffer commands) {
        transition(commands, picture, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        clear_to_green(commands, picture);
        order_unless_racy(commands, transfer_writes, shader_accesses);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, either.pipeline);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, either.layout, 0, 1, &set,
                                0, nullptr);
        vkCmdDispatch(commands, 1, 1, 1);
    });
    expect(result.words[0] == 0xff00ff00, "the shader read the image");
}

/// The host fills an image from padded rows and copies it to another, which the device reads and
/// then clears. The host reads that back.
void copies_on_the_host(const Gpu& gpu) {
    constexpr auto general = VK_IMAGE_LAYOUT_GENERAL;
    constexpr VkImageSubresourceLayers layer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    constexpr VkExtent3D extent{image_size, image_size, 1};
    std::vector<Image> images;
    for (int count = 0; count < 2; ++count) {
        images.push_back(gpu.image(VK_IMAGE_TILING_OPTIMAL, 1,
                                   VK_IMAGE_USAGE_HOST_TRANSFER_BIT | VK_IMAGE_USAGE_SAMPLED_BIT));
        const VkHostImageLayoutTransitionInfo change{
            VK_STRUCTURE_TYPE_HOST_IMAGE_LAYOUT_TRANSITION_INFO,
            nullptr,
            images.back().handle,
            VK_IMAGE_LAYOUT_UNDEFINED,
            general,
            {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        must(EXTENSION(gpu, vkTransitionImageLayout)(gpu.device, 1, &change));
    }
    std::uint32_t texels[image_size * 8];
    std::iota(std::begin(texels), std::end(texels), 100);
    const VkMemoryToImageCopy rows{
        VK_STRUCTURE_TYPE_MEMORY_TO_IMAGE_COPY, nullptr, texels, 8, 0, layer, {}, extent};
    const VkCopyMemoryToImageInfo upload{VK_STRUCTURE_TYPE_COPY_MEMORY_TO_IMAGE_INFO,
                                         nullptr,
                                         0,
                                         images[0].handle,
                                         general,
                                         1,
                                         &rows};
    must(EXTENSION(gpu, vkCopyMemoryToImage)(gpu.device, &upload));
    const VkImageCopy2 whole{VK_STRUCTURE_TYPE_IMAGE_COPY_2, nullptr, layer, {}, layer, {}, extent};
    const VkCopyImageToImageInfo across{VK_STRUCTURE_TYPE_COPY_IMAGE_TO_IMAGE_INFO,
                                        nullptr,
                                        0,
                                        images[0].handle,
                                        general,
                                        images[1].handle,
                                        general,
                                        1,
                                        &whole};
    must(EXTENSION(gpu, vkCopyImageToImage)(gpu.device, &across));

    const Buffer result = gpu.buffer();
    gpu.run([&](VkCommandBuffer commands) { read_texels(commands, images[1].handle, result); });
    expect(result.words[image_size] == 108, "the device sees the host's texels");
    gpu.wait(gpu.submit(gpu.record([&](VkCommandBuffer commands) {
        clear_to_green(commands, images[1]);
        order_unless_racy(commands, transfer_writes,
                          {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT});
    })));
    const VkImageToMemoryCopy back{
        VK_STRUCTURE_TYPE_IMAGE_TO_MEMORY_COPY, nullptr, texels, 8, 0, layer, {}, extent};
    const VkCopyImageToMemoryInfo download{VK_STRUCTURE_TYPE_COPY_IMAGE_TO_MEMORY_INFO,
                                           nullptr,
                                           0,
                                           images[1].handle,
                                           general,
                                           1,
                                           &back};
    must(EXTENSION(gpu, vkCopyImageToMemory)(gpu.device, &download));
    expect(texels[8] == 0xff00ff00, "the host sees the device's texels");
}

/// An attachment makes fragments two pixels high, and the pipeline two pixels wide.
void shades_coarsely(const Gpu& gpu) {
    VkPhysicalDeviceFragmentShadingRatePropertiesKHR tiles{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_PROPERTIES_KHR};
    VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &tiles};
    vkGetPhysicalDeviceProperties2(gpu.physical, &head);
    const Image rates =
        gpu.image(VK_IMAGE_TILING_OPTIMAL, 1,
                  VK_IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR, VK_FORMAT_R8_UINT);
    const Image target = gpu.image();
    const Buffer result = gpu.buffer();
    Drawing drawing(gpu, OneSet(gpu, {one_buffer}).layout, cover_code, &where_code, 1);
    const VkPipelineFragmentShadingRateStateCreateInfoKHR wide{
        VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
        &drawing.targets,
        {2, 1},
        {VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR,
         VK_FRAGMENT_SHADING_RATE_COMBINER_OP_MAX_KHR}};
    drawing.info.pNext = &wide;
    drawing.info.flags = VK_PIPELINE_CREATE_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR;
    VkPipeline pipeline = drawing.create(gpu);
    gpu.run([&](VkCommandBuffer commands) {
        const VkClearColorValue high{.uint32 = {1}};
        const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
        transition(commands, rates, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        transition(commands, target, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
        vkCmdClearColorImage(commands, rates.handle, VK_IMAGE_LAYOUT_GENERAL, &high, 1, &whole);
        order_unless_racy(commands, transfer_writes,
                          {VK_PIPELINE_STAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR,
                           VK_ACCESS_FRAGMENT_SHADING_RATE_ATTACHMENT_READ_BIT_KHR});
        const VkRenderingFragmentShadingRateAttachmentInfoKHR attached{
            VK_STRUCTURE_TYPE_RENDERING_FRAGMENT_SHADING_RATE_ATTACHMENT_INFO_KHR, nullptr,
            rates.view, VK_IMAGE_LAYOUT_GENERAL, tiles.minFragmentShadingRateAttachmentTexelSize};
        const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                              .imageView = target.view,
                                              .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                              .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
        const VkRenderingInfo info{
            VK_STRUCTURE_TYPE_RENDERING_INFO, &attached, 0, area, 1, 0, 1, &color};
        vkCmdBeginRendering(commands, &info);
        vkCmdBindPipeline(commands, graphics, pipeline);
        vkCmdDraw(commands, 3, 1, 0, 0);
        vkCmdEndRendering(commands);
        order(commands, color_writes, transfer_reads);
        read_texels(commands, target.handle, result);
    });
    expect(result.words[0] == result.words[image_size + 1] && result.words[0] != result.words[2],
           "a fragment covers four pixels");
}

void calls_a_hidden_command(const Gpu& gpu) {
    gpu.run([&](VkCommandBuffer commands) {
        const VkSampleLocationsInfoEXT info{
            VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT, nullptr, VK_SAMPLE_COUNT_1_BIT, {1, 1}};
        EXTENSION(gpu, vkCmdSetSampleLocationsEXT)(commands, &info);
    });
}

} // namespace newer

Scenarios newer_scenarios() {
    using namespace newer;
    return {
        {"feedback", {feeds_back<false>, {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME}}},
        {"feedback-counter", {feeds_back<true>, {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME}}},
        {"condition", {runs_on_condition, {VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME}}},
        {"libraries",
         {links_libraries,
          {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
           VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME}}},
        {"shader-objects", {binds_shader_objects, {VK_EXT_SHADER_OBJECT_EXTENSION_NAME}}},
        {"local-read", {reads_locally, {version_1_4, "VK_KHR_unified_image_layouts"}}},
        {"maintenance",
         {uses_maintenance,
          {version_1_4, VK_KHR_MAINTENANCE_7_EXTENSION_NAME, "VK_KHR_maintenance8",
           "VK_KHR_maintenance9"}}},
        {"descriptor-buffer",
         {reads_a_descriptor_buffer, {VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME}}},
        {"mutable", {mutates_descriptors, {VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME}}},
        {"host-copy", {copies_on_the_host, {version_1_4}}},
        {"shading-rate", {shades_coarsely, {VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME}}},
        {"conversion", {converts_colors}},
        {"matrix", {copies_a_matrix, {VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME}}},
        {"sync-file", {passes_a_sync_file<false>, {VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME}}},
        {"signal-from-outside",
         {passes_a_sync_file<true>, {VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME}}},
        {"hidden-command", {calls_a_hidden_command, {VK_EXT_SAMPLE_LOCATIONS_EXTENSION_NAME}}}};
}
#else
Scenarios newer_scenarios() { return {}; }
#endif

} // namespace scenarios
