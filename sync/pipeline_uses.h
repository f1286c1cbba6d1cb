// The accesses that a pipeline's shaders make through their bind groups.
#pragma once

#include "sync/shader_uses.h"
#include "sync/uses.h"

namespace barrier {

/// The use of all that a view shows, without a stage or an access.
Use view_use(const Objects& objects, ImageViewId view_id, Layout layout);

/// Every view that a pass names.
std::vector<ImageViewId> attached_views(const BeginPass& pass);

class PipelineUses {
public:
    PipelineUses(const Objects& objects, const Pipeline& pipeline);

    void append(const Objects& objects, const Bindings& bindings, bool rasterizes,
                std::vector<Use>& uses) const;

    bool device_addresses = false;
    std::uint64_t input_locations = 0;

private:
    struct Binding {
        BindingUse use;
        Stage stage;
        DescriptorType type;
        bool is_array;
        std::uint32_t dynamic_before; ///< dynamic elements before this binding in its set
    };

    void append_binding(const Objects& objects, const Binding& binding, const Bindings& bindings,
                        std::vector<Use>& uses) const;

    std::vector<Binding> bindings_;
};

} // namespace barrier
