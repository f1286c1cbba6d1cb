// All that is compiled rather than allocated: layouts, render passes and pipelines.
#pragma once

#include "backends/vulkan/pipelines/passes.h"
#include "backends/vulkan/resources/address_table.h"

namespace barrier::backends::vulkan {

struct DevicePipelineLayout {
    Owned<VkPipelineLayout> handle;
    /// Cut where a range begins or ends, so that each piece has all the stages that share it.
    std::vector<VkPushConstantRange> constants;
};

struct DevicePipeline {
    Owned<VkPipeline> handle;
    /// A bit for each set that its shaders use.
    std::uint64_t used_sets = 0;
    /// Its shaders read the address table.
    bool translates = false;
    bool meshes = false;
    bool reads_draw_index = false;
    /// Of its shader groups, back to back.
    std::vector<std::uint8_t> group_handles;
    bool rasterizes = true;
};

/// The pipeline of relocate.comp.
struct Relocator {
    Owned<VkPipelineLayout> layout;
    Owned<VkPipeline> pipeline;
};

struct DevicePass {
    Owned<VkRenderPass> handle;
    const PassShape* shape = nullptr;
    /// Stands for all passes that can share pipelines with this one.
    const DevicePass* compatible = nullptr;
};

/// Whether its sets come from pools for updates after binding.
bool is_table(const BindGroupLayout& layout);

class Pipelines {
public:
    explicit Pipelines(const Device& device) : addresses(device), device_(device) {}

    /// Where ids are looked up. It may change to another reader of the same trace.
    void use(const Objects& objects) { objects_ = &objects; }

    /// None gives a layout with no bindings.
    VkDescriptorSetLayout set_layout(BindGroupLayoutId id);
    const DevicePipelineLayout& layout(PipelineLayoutId id);
    const DevicePass& pass(const PassShape& shape);
    /// `offset_groups`: for dispatches that don't start at group 0.
    const DevicePipeline& compute(PipelineId id, bool offset_groups);
    const DevicePipeline& graphics(PipelineId id, RenderStateId state, const DevicePass& pass);
    const DevicePipeline& ray_tracing(PipelineId id);
    const Relocator& relocator();

    void retire(ObjectId id, KeepAlive& keep_alive);

    /// Shaders have its address compiled in.
    AddressTable addresses;

private:
    using Variant = std::tuple<RenderStateId, const DevicePass*, VkPipelineCreateFlags>;
    using Variants = std::map<Variant, DevicePipeline>;

    const Device& device_;
    const Objects* objects_ = nullptr;
    std::unordered_map<BindGroupLayoutId, std::vector<DeviceSampler>> fixed_samplers_;
    std::unordered_map<BindGroupLayoutId, Owned<VkDescriptorSetLayout>> set_layouts_;
    std::unordered_map<PipelineLayoutId, DevicePipelineLayout> layouts_;
    std::map<PassShape, DevicePass> passes_;
    std::unordered_map<PipelineId, Variants> pipelines_;
    Relocator relocator_;
};

} // namespace barrier::backends::vulkan
