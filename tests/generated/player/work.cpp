#include <deque>
#include <map>
#include <string>
#include <vector>

#include "tests/generated/player/player.h"

namespace generated {
namespace {

const std::vector<std::uint32_t>& code_of(const std::string& file) {
    // clang-format off
    static const std::map<std::string, std::vector<std::uint32_t>> code = {
        {"attribute.vert", {
#include "attribute.vert.inc"
        }},
        {"cover.vert", {
#include "cover.vert.inc"
        }},
        {"fetch.frag", {
#include "fetch.frag.inc"
        }},
        {"input.frag", {
#include "input.frag.inc"
        }},
        {"pack.comp", {
#include "pack.comp.inc"
        }},
        {"sample.frag", {
#include "sample.frag.inc"
        }},
        {"scale.comp", {
#include "scale.comp.inc"
        }},
        {"store.frag", {
#include "store.frag.inc"
        }},
        {"uniform.frag", {
#include "uniform.frag.inc"
        }},
        {"unpack.comp", {
#include "unpack.comp.inc"
        }},
    };
    // clang-format on
    return code.at(file);
}

struct Cell {
    std::string resource = word();
    std::uint32_t index = number();
    VkImageLayout layout = choice<VkImageLayout>();
};

} // namespace

void Player::fill() {
    const Cell cell;
    vkCmdFillBuffer(commands(), buffers.at(cell.resource), cell.index * cell_bytes, cell_bytes,
                    number());
}

void Player::clear() {
    const Cell cell;
    const Image& image = images.at(cell.resource);
    const VkImageSubresourceRange range{image.aspect, 0, 1, cell.index, 1};
    const auto value = next<float>();
    if (image.aspect == VK_IMAGE_ASPECT_DEPTH_BIT) {
        const VkClearDepthStencilValue depth{value, 0};
        vkCmdClearDepthStencilImage(commands(), image.handle, cell.layout, &depth, 1, &range);
    } else {
        const VkClearColorValue color{.float32 = {value, 1 - value, value / 2, 1}};
        vkCmdClearColorImage(commands(), image.handle, cell.layout, &color, 1, &range);
    }
}

void Player::copy() {
    const Cell from;
    const Cell to;
    const auto layer = [&](const Cell& cell) {
        return VkImageSubresourceLayers{images.at(cell.resource).aspect, 0, cell.index, 1};
    };
    const VkExtent3D extent{side, side, 1};
    if (buffers.contains(from.resource) && buffers.contains(to.resource)) {
        const VkBufferCopy region{from.index * cell_bytes, to.index * cell_bytes, cell_bytes};
        vkCmdCopyBuffer(commands(), buffers.at(from.resource), buffers.at(to.resource), 1, &region);
    } else if (buffers.contains(from.resource)) {
        const VkBufferImageCopy region{from.index * cell_bytes, 0, 0, layer(to), {}, extent};
        vkCmdCopyBufferToImage(commands(), buffers.at(from.resource), images.at(to.resource).handle,
                               to.layout, 1, &region);
    } else if (buffers.contains(to.resource)) {
        const VkBufferImageCopy region{to.index * cell_bytes, 0, 0, layer(from), {}, extent};
        vkCmdCopyImageToBuffer(commands(), images.at(from.resource).handle, from.layout,
                               buffers.at(to.resource), 1, &region);
    } else {
        const VkImageCopy region{layer(from), {}, layer(to), {}, extent};
        vkCmdCopyImage(commands(), images.at(from.resource).handle, from.layout,
                       images.at(to.resource).handle, to.layout, 1, &region);
    }
}

Bindings Player::bindings() {
    std::deque<VkDescriptorBufferInfo> ranges;
    std::deque<VkDescriptorImageInfo> views;
    std::vector<VkDescriptorType> types;
    std::vector<VkDescriptorPoolSize> sizes;
    std::vector<VkDescriptorSetLayoutBinding> slots;
    std::vector<VkWriteDescriptorSet> writes = list_of([&] {
        VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstBinding = count(types),
                                   .descriptorCount = 1,
                                   .descriptorType = choice<VkDescriptorType>()};
        const Cell cell;
        const std::uint32_t cells = number();
        if (buffers.contains(cell.resource)) {
            ranges.push_back({buffers.at(cell.resource), cell.index * cell_bytes, cell_bytes});
            write.pBufferInfo = &ranges.back();
        } else {
            views.push_back(
                {sampler, view(images.at(cell.resource), cell.index, cells), cell.layout});
            write.pImageInfo = &views.back();
        }
        VkShaderStageFlags stages = VK_SHADER_STAGE_FRAGMENT_BIT;
        if (write.descriptorType != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) {
            stages |= VK_SHADER_STAGE_COMPUTE_BIT;
        }
        types.push_back(write.descriptorType);
        sizes.push_back({write.descriptorType, 1});
        slots.push_back({write.dstBinding, write.descriptorType, 1, stages});
        return write;
    });
    auto& [set_layout, layout] = layouts[types];
    if (layout == VK_NULL_HANDLE) {
        const VkDescriptorSetLayoutCreateInfo set_info{
            VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count(slots),
            slots.data()};
        must(vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set_layout));
        const VkPushConstantRange push{VK_SHADER_STAGE_ALL, 0, sizeof(float)};
        const VkPipelineLayoutCreateInfo info{
            VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &push};
        must(vkCreatePipelineLayout(device, &info, nullptr, &layout));
    }
    const VkDescriptorPoolCreateInfo pool_info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, count(sizes), sizes.data()};
    VkDescriptorSetAllocateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, {}, 1, &set_layout};
    must(vkCreateDescriptorPool(device, &pool_info, nullptr, &info.descriptorPool));
    VkDescriptorSet set{};
    must(vkAllocateDescriptorSets(device, &info, &set));
    for (VkWriteDescriptorSet& write : writes) {
        write.dstSet = set;
    }
    vkUpdateDescriptorSets(device, count(writes), writes.data(), 0, nullptr);
    return {layout, set};
}

VkPipelineShaderStageCreateInfo Player::shader(const std::string& file,
                                               VkShaderStageFlagBits stage) {
    if (!modules.contains(file)) {
        const std::vector<std::uint32_t>& code = code_of(file);
        const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                            code.size() * sizeof code[0], code.data()};
        must(vkCreateShaderModule(device, &info, nullptr, &modules[file]));
    }
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            nullptr,
            0,
            stage,
            modules[file],
            "main"};
}

void Player::bind(VkPipelineBindPoint point, VkPipeline pipeline, const Bindings& bound,
                  float value) {
    vkCmdBindPipeline(commands(), point, pipeline);
    vkCmdBindDescriptorSets(commands(), point, bound.layout, 0, 1, &bound.set, 0, nullptr);
    vkCmdPushConstants(commands(), bound.layout, VK_SHADER_STAGE_ALL, 0, sizeof value, &value);
}

void Player::dispatch() {
    const std::string file = word();
    const auto value = next<float>();
    const Bindings bound = bindings();
    if (!compute_pipelines.contains(file)) {
        const VkComputePipelineCreateInfo info{
            VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
            shader(file, VK_SHADER_STAGE_COMPUTE_BIT), bound.layout};
        must(vkCreateComputePipelines(device, {}, 1, &info, nullptr, &compute_pipelines[file]));
    }
    bind(VK_PIPELINE_BIND_POINT_COMPUTE, compute_pipelines[file], bound, value);
    vkCmdDispatch(commands(), 1, 1, 1);
}

void Player::draw() {
    const std::string file = word();
    const auto value = next<float>();
    const Bindings bound = bindings();
    const std::vector<Cell> vertices(number());
    const std::uint32_t colors = number();
    const std::vector<VkPipelineColorBlendAttachmentState> blends(
        colors,
        {number(), VK_BLEND_FACTOR_CONSTANT_COLOR, VK_BLEND_FACTOR_CONSTANT_ALPHA, VK_BLEND_OP_ADD,
         VK_BLEND_FACTOR_CONSTANT_COLOR, VK_BLEND_FACTOR_CONSTANT_ALPHA, VK_BLEND_OP_ADD, 0xF});
    const VkPipelineDepthStencilStateCreateInfo depth{
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        nullptr,
        0,
        number(),
        number(),
        VK_COMPARE_OP_LESS_OR_EQUAL};
    const std::vector stages = {
        shader(vertices.empty() ? "cover.vert" : "attribute.vert", VK_SHADER_STAGE_VERTEX_BIT),
        shader(file, VK_SHADER_STAGE_FRAGMENT_BIT)};
    const VkVertexInputBindingDescription stream{0, 4};
    const VkVertexInputAttributeDescription attribute{0, 0, VK_FORMAT_R8G8B8A8_UNORM};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        nullptr,
        0,
        count(vertices),
        &stream,
        count(vertices),
        &attribute};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
        VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkViewport viewport{0, 0, side, side, 0, 1};
    const VkPipelineViewportStateCreateInfo viewports{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        nullptr,
        0,
        1,
        &viewport,
        1,
        &whole_area};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0,
        VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = colors,
        .pAttachments = blends.data(),
        .blendConstants = {0.375F, 0.375F, 0.375F, 0.625F}};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            nullptr,
                                            0,
                                            count(stages),
                                            stages.data(),
                                            &input,
                                            &assembly,
                                            nullptr,
                                            &viewports,
                                            &raster,
                                            &samples,
                                            &depth,
                                            &blend,
                                            nullptr,
                                            bound.layout,
                                            pass,
                                            subpass};
    VkPipeline pipeline{};
    must(vkCreateGraphicsPipelines(device, {}, 1, &info, nullptr, &pipeline));
    bind(VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline, bound, value);
    for (const Cell& cell : vertices) {
        const VkDeviceSize offset = cell.index * cell_bytes;
        vkCmdBindVertexBuffers(commands(), 0, 1, &buffers.at(cell.resource), &offset);
    }
    // One triangle covers the area. The other vertices are there to read the whole cell.
    vkCmdDraw(commands(), side * side, 1, 0, 0);
}

} // namespace generated
