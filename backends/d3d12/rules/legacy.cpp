// Resource states: transitions, promotion and decay, UAV and aliasing barriers.
#include "backends/d3d12/rules/rules.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "backends/d3d12/barriers/text.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr UINT written_states = D3D12_RESOURCE_STATE_RENDER_TARGET |
                                UINT{D3D12_RESOURCE_STATE_UNORDERED_ACCESS} |
                                D3D12_RESOURCE_STATE_DEPTH_WRITE | D3D12_RESOURCE_STATE_COPY_DEST |
                                D3D12_RESOURCE_STATE_RESOLVE_DEST;
constexpr UINT copy_states =
    UINT{D3D12_RESOURCE_STATE_COPY_SOURCE} | D3D12_RESOURCE_STATE_COPY_DEST;
constexpr UINT compute_states = copy_states | D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER |
                                D3D12_RESOURCE_STATE_UNORDERED_ACCESS |
                                D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE |
                                D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT;
constexpr UINT promotable_texture_states = copy_states |
                                           D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE |
                                           D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
/// More of them in a row are not compared with each other.
constexpr std::size_t most_unordered_accesses = 256;

UINT needed_state(const Touch& touch) {
    switch (touch.usage) {
    case Usage::Vertices:
    case Usage::Constants: return D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER;
    case Usage::Indices: return D3D12_RESOURCE_STATE_INDEX_BUFFER;
    case Usage::Arguments: return D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT;
    case Usage::CopySource: return D3D12_RESOURCE_STATE_COPY_SOURCE;
    case Usage::CopyDest: return D3D12_RESOURCE_STATE_COPY_DEST;
    case Usage::ResolveSource: return D3D12_RESOURCE_STATE_RESOLVE_SOURCE;
    case Usage::ResolveDest: return D3D12_RESOURCE_STATE_RESOLVE_DEST;
    case Usage::DepthRead: return D3D12_RESOURCE_STATE_DEPTH_READ;
    case Usage::DepthWrite: return D3D12_RESOURCE_STATE_DEPTH_WRITE;
    case Usage::RenderTarget: return D3D12_RESOURCE_STATE_RENDER_TARGET;
    case Usage::Unordered: return D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    default:
        return touch.stage == Stage::FragmentShader
                   ? D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE
                   : D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
    }
}

std::string state_text(UINT state) { return text_of(static_cast<D3D12_RESOURCE_STATES>(state)); }

class LegacyRules final : public ModelRules {
public:
    explicit LegacyRules(Complaint report) : report_(std::move(report)) {}

    void begin(QueueKind queue) override { queue_ = queue; }

    void check(const BarrierCall& call) override {
        for (const auto& [barrier, resource, heir, added] : call.legacy) {
            if (barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_TRANSITION) {
                transition(*resource, barrier.Transition);
            } else if (barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_ALIASING) {
                unannounced_.erase({resource, heir});
            } else {
                for (Subresource& each : subresources(*resource)) {
                    each.unordered.clear();
                }
            }
        }
    }

    void check(const Touch& touch, std::size_t step) override {
        const Resource& resource = *touch.resource;
        for (const Resource* alias : resource.aliases) {
            const auto earlier = unannounced_.find({alias, &resource});
            if (earlier != unannounced_.end() && earlier->second != step) {
                report_("D3D12-aliasing", resource,
                        fmt::format("follows \"{}\" with no aliasing barrier", alias->name));
            }
            unannounced_.emplace(std::pair(&resource, alias), step);
        }
        // An acceleration structure never leaves its state.
        if (any(touch.usage & structure_usages)) {
            check_unordered(subresources(resource)[0], touch, step);
            return;
        }
        const UINT needed = needed_state(touch);
        check_queue(resource, needed);
        std::vector<Subresource>& all = subresources(resource);
        for (const std::uint32_t index : subresources_of(resource, touch.range)) {
            Subresource& each = all.at(index);
            each.on_copy_queue = queue_ == QueueKind::Transfer;
            const bool accumulates = each.promoted && ((each.state | needed) & written_states) == 0;
            if ((each.state == 0 || accumulates) && can_promote(resource, needed)) {
                each.state |= needed;
                each.promoted = true;
            }
            if ((each.state & needed) == 0) {
                report_("D3D12-wrong-state", resource,
                        fmt::format("is used as {} while it is in {}", state_text(needed),
                                    state_text(each.state)));
            }
            if (touch.usage == Usage::Unordered) {
                check_unordered(each, touch, step);
            }
        }
    }

    void end() override {
        for (const Resource* resource : std::exchange(used_, {})) {
            for (Subresource& each : states_[resource]) {
                const bool decays = !resource->image || each.on_copy_queue ||
                                    (each.promoted && (each.state & written_states) == 0);
                each = {decays ? 0 : each.state};
            }
        }
        unannounced_.clear();
    }

    void forget(const Resource& resource) override { states_.erase(&resource); }

private:
    struct Subresource {
        UINT state = 0;
        bool promoted = false;
        bool on_copy_queue = false;
        /// Since the last barrier, with their steps.
        std::vector<std::pair<Touch, std::size_t>> unordered;
    };

    static bool can_promote(const Resource& resource, UINT state) {
        return !resource.image || (state & ~promotable_texture_states) == 0;
    }

    std::vector<Subresource>& subresources(const Resource& resource) {
        used_.insert(&resource);
        std::vector<Subresource>& all = states_[&resource];
        all.resize(std::size_t{resource.mips()} * resource.layers() * resource.planes());
        return all;
    }

    void check_queue(const Resource& resource, UINT state) {
        if (queue_ != QueueKind::Graphics &&
            (state & ~(queue_ == QueueKind::Compute ? compute_states : copy_states)) != 0) {
            report_(
                "D3D12-wrong-queue", resource,
                fmt::format("can't be {} on the {} queue", state_text(state), queue_name(queue_)));
        }
    }

    void check_unordered(Subresource& each, const Touch& touch, std::size_t step) {
        if (std::ranges::any_of(each.unordered, [&](const auto& earlier) {
                return earlier.second != step && race(earlier.first, touch);
            })) {
            report_("D3D12-hazard", *touch.resource,
                    "has two unordered accesses with no UAV barrier between them");
        }
        if (each.unordered.size() < most_unordered_accesses) {
            each.unordered.emplace_back(touch, step);
        }
    }

    void transition(const Resource& resource, const D3D12_RESOURCE_TRANSITION_BARRIER& barrier) {
        const UINT before = barrier.StateBefore;
        const UINT after = barrier.StateAfter;
        std::vector<Subresource>& all = subresources(resource);
        const bool whole = barrier.Subresource == D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
        const bool mixes_a_write = (after & written_states) != 0 && (after & (after - 1)) != 0;
        if (before == after || mixes_a_write || (!whole && barrier.Subresource >= all.size())) {
            report_("D3D12-invalid-barrier", resource,
                    fmt::format("can't go from {} to {}", state_text(before), state_text(after)));
            return;
        }
        check_queue(resource, before | after);
        for (Subresource& each :
             whole ? std::span(all) : std::span(all).subspan(barrier.Subresource, 1)) {
            if (each.state != before && (each.state != 0 || !can_promote(resource, before))) {
                report_("D3D12-state-mismatch", resource,
                        fmt::format("is in {}, not in the barrier's {}", state_text(each.state),
                                    state_text(before)));
            }
            each = {after, false, queue_ == QueueKind::Transfer};
        }
    }

    Complaint report_;
    QueueKind queue_{};
    std::unordered_map<const Resource*, std::vector<Subresource>> states_;
    std::set<const Resource*> used_;
    /// The first step of a resource since an aliasing barrier from it to that alias.
    std::map<std::pair<const Resource*, const Resource*>, std::size_t> unannounced_;
};

} // namespace

std::unique_ptr<ModelRules> make_legacy_rules(Complaint report) {
    return std::make_unique<LegacyRules>(std::move(report));
}

} // namespace barrier::backends::d3d12
