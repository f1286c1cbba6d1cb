// The Recorder that takes no barriers. Commands name the layouts that suit them, and the
// optimizer adds the rest.
#include "capture/recorder/internal/lowering.h"
#include "sync/plan/derive.h"
#include "sync/uses/uses.h"

namespace barrier {
namespace {

using namespace recording;

class DerivedRules final : public Rules {
public:
    [[nodiscard]] Contract contract() const override { return Contract::Vulkan; }
    [[nodiscard]] Dialect dialect() const override { return Dialect::Derived; }

    std::unique_ptr<RecordSink> filter(RecordSink& output) override {
        return sync::derive_barriers(output);
    }

    void barrier(Lowering& lowering, const Barrier& barrier) override { lowering.emit(barrier); }

    Layout use(Lowering& /*lowering*/, const ResourceUse& need) override {
        if (!need.resource->is_image()) {
            return Layout::Undefined;
        }
        // Sampled depth may be under test at the same time.
        const bool sampled_depth =
            any(need.usage & Usage::ShaderRead) && !any(need.range.aspects & Aspect::Color) &&
            any(need.resource->image.usage & ImageUsage::DepthStencilAttachment);
        return layout_for(sampled_depth ? Usage::DepthRead : need.usage);
    }

    /// With that many candidates the optimizer may not know what the shaders touch.
    void follow_addresses(Lowering& lowering) override {
        const std::size_t buffers = lowering.device().objects().addressed().size();
        if (buffers > sync::most_candidates) {
            lowering.before(between(all_writes, everything));
            lowering.after(between(all_writes, everything));
        }
    }

    [[nodiscard]] std::optional<Layout> layout_before_mips(const Part& /*part*/) const override {
        return std::nullopt;
    }

    /// The optimizer takes a binary signal as the sign that an image may be presented next.
    void end_submission(Lowering& lowering) override {
        for (const Resource* resource : lowering.touched()) {
            if (resource->acquired) {
                lowering.signal_binary();
                return;
            }
        }
    }
};

} // namespace

Recorder::Recorder(const Destination& destination)
    : Recorder(destination, std::make_unique<DerivedRules>()) {}

} // namespace barrier
