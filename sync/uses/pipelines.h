// The accesses that a pipeline's shaders make through their bind groups and device addresses.
#pragma once

#include "sync/shaders/uses.h"
#include "sync/uses/rays.h"
#include "sync/uses/table_candidates.h"

namespace barrier::sync {

Stage pipeline_stage(ShaderStage shader);
/// What a descriptor in such a binding is.
inline DescriptorType type_of(const Descriptor& descriptor, DescriptorType of_binding) {
    return of_binding == DescriptorType::Mutable ? descriptor.type : of_binding;
}
/// The access with which a shader reads through such a descriptor.
Access read_access(DescriptorType type);

/// Null if the command has no such binding.
const BindingLayout* bound_layout(const Objects& objects, const Bindings& bindings,
                                  std::uint32_t set, std::uint32_t binding);
/// With its dynamic offset added.
std::optional<Descriptor> bound_descriptor(const Objects& objects, const Bindings& bindings,
                                           std::uint32_t set, std::uint32_t binding,
                                           std::uint32_t element);

/// The use of all that a view shows, without a stage or an access.
Use view_use(const Objects& objects, ImageViewId view_id, Layout layout);

/// Every view that a pass names.
std::vector<ImageViewId> attached_views(const BeginPass& pass);

/// What the shaders of all commands share.
struct ShaderContext {
    explicit ShaderContext(const Objects& of) : objects(of) {}
    ShaderContext(const ShaderContext&) = delete;

    const Objects& objects;
    StoredAddresses stored{objects};
    RayUses rays{objects, stored};
    TableCandidates candidates{objects};
    /// The tables that draws have read in full since their pass began, or since its last barrier.
    /// Work moves only by whole passes, so a later draw need not list their candidates again.
    std::set<std::tuple<BindGroupId, std::uint32_t, Stage>> tables_read;
    bool in_pass = false;
};

/// Analyzes the shaders of those that are alive on all cores, so that their PipelineUses are quick.
void analyze_ahead(const Objects& objects, std::span<const PipelineId> pipelines);

class PipelineUses {
public:
    PipelineUses(const Objects& objects, const Pipeline& pipeline);

    /// Returns whether the uses are all that the shaders may touch.
    bool append(ShaderContext& context, const Bindings& bindings, bool rasterizes,
                std::vector<Use>& uses) const;

    PipelineKind kind;
    std::uint64_t input_locations = 0;

private:
    struct Binding {
        BindingUse use;
        Stage stage;
        DescriptorType type;
        std::uint32_t count;
        std::uint32_t dynamic_before; ///< dynamic elements before this binding in its set
    };

    static void append_binding(ShaderContext& context, const Binding& binding,
                               const Bindings& bindings, std::vector<Use>& uses);
    [[nodiscard]] static std::optional<std::uint64_t> address(const ShaderContext& context,
                                                              const AddressSource& source,
                                                              const Bindings& bindings,
                                                              std::vector<BufferId>& holders);
    bool append_addresses(const ShaderContext& context, const Bindings& bindings, bool rasterizes,
                          std::vector<Use>& uses) const;

    std::vector<Binding> bindings_;
    std::vector<std::pair<AddressUse, Stage>> addresses_;
    /// The stages that may traverse any acceleration structure.
    Stage converting_{};
};

} // namespace barrier::sync
