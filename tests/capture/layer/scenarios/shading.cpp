#include "tests/capture/layer/scenarios/shading.h"

namespace scenarios {

VkPipelineShaderStageCreateInfo stage(const Gpu& gpu, VkShaderStageFlagBits which,
                                      const Code& code) {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        code.size() * 4, code.data()};
    VkPipelineShaderStageCreateInfo made{.sType =
                                             VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                         .stage = which,
                                         .pName = "main"};
    must(vkCreateShaderModule(gpu.device, &info, nullptr, &made.module));
    return made;
}

VkPipeline compute_pipeline(const Gpu& gpu, VkPipelineLayout layout, const Code& code,
                            const VkSpecializationInfo* specialization) {
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
                                     stage(gpu, VK_SHADER_STAGE_COMPUTE_BIT, code), layout};
    info.stage.pSpecializationInfo = specialization;
    VkPipeline pipeline{};
    must(vkCreateComputePipelines(gpu.device, {}, 1, &info, nullptr, &pipeline));
    vkDestroyShaderModule(gpu.device, info.stage.module, nullptr);
    return pipeline;
}

OneSet::OneSet(const Gpu& gpu, const std::vector<VkDescriptorSetLayoutBinding>& bindings,
               bool bindless) {
    const auto count = static_cast<std::uint32_t>(bindings.size());
    const std::vector<VkDescriptorBindingFlags> each(
        count,
        VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT);
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr,
        bindless ? count : 0, each.data()};
    VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                             &flags, 0, count, bindings.data()};
    std::vector<VkDescriptorPoolSize> sizes(count);
    for (std::uint32_t i = 0; i < count; ++i) {
        sizes[i] = {bindings[i].descriptorType, bindings[i].descriptorCount};
    }
    const VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, 1};
    VkDescriptorPoolCreateInfo pool{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, &blocks, 0, 1, count, sizes.data()};
    if (bindless) {
        set_info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
        pool.flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT;
    }
    VkDescriptorSetLayout set_layout{};
    must(vkCreateDescriptorSetLayout(gpu.device, &set_info, nullptr, &set_layout));
    const VkPushConstantRange words{VK_SHADER_STAGE_COMPUTE_BIT, 0, 16};
    const VkPipelineLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &words};
    must(vkCreatePipelineLayout(gpu.device, &info, nullptr, &layout));
    VkDescriptorSetAllocateInfo allocate{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, {}, 1, &set_layout};
    must(vkCreateDescriptorPool(gpu.device, &pool, nullptr, &allocate.descriptorPool));
    must(vkAllocateDescriptorSets(gpu.device, &allocate, &set));
}

VkWriteDescriptorSet OneSet::write(std::uint32_t binding, VkDescriptorType type) const {
    return {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            nullptr,
            set,
            binding,
            0,
            1,
            type,
            garbage<VkDescriptorImageInfo>(),
            garbage<VkDescriptorBufferInfo>(),
            garbage<VkBufferView>()};
}

void OneSet::store(const Gpu& gpu, std::uint32_t binding, const Buffer& buffer,
                   std::uint32_t element) const {
    const VkDescriptorBufferInfo range{buffer.handle, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet update = write(binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    update.dstArrayElement = element;
    update.pBufferInfo = &range;
    vkUpdateDescriptorSets(gpu.device, 1, &update, 0, nullptr);
}

void OneSet::dispatch(VkCommandBuffer commands, VkPipeline pipeline, std::uint64_t first,
                      std::uint64_t second) const {
    const std::uint64_t constants[] = {first, second};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0,
                            nullptr);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants,
                       constants);
    vkCmdDispatch(commands, 1, 1, 1);
}

} // namespace scenarios
