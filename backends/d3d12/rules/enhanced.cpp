// Enhanced barriers: what fits together, and whether each two accesses that conflict are ordered.
#include "backends/d3d12/rules/rules.h"

#include <algorithm>

#include <fmt/core.h>

#include "backends/d3d12/barriers/text.h"

namespace barrier::backends::d3d12 {
namespace {

#define SYNC(name) static_cast<UINT>(D3D12_BARRIER_SYNC_##name)
#define ACCESS(name) static_cast<UINT>(D3D12_BARRIER_ACCESS_##name)
#define LAYOUT(name) (std::uint64_t{1} << D3D12_BARRIER_LAYOUT_##name)

constexpr UINT index_input = 0x4;
constexpr UINT shading = SYNC(VERTEX_SHADING) | SYNC(PIXEL_SHADING) | SYNC(COMPUTE_SHADING);
constexpr UINT building = SYNC(BUILD_RAYTRACING_ACCELERATION_STRUCTURE);
constexpr UINT on_structures = SYNC(COMPUTE_SHADING) | SYNC(RAYTRACING) | building |
                               SYNC(COPY_RAYTRACING_ACCELERATION_STRUCTURE);
constexpr UINT structure_read = ACCESS(RAYTRACING_ACCELERATION_STRUCTURE_READ);
constexpr UINT structure_write = ACCESS(RAYTRACING_ACCELERATION_STRUCTURE_WRITE);
constexpr UINT drawing = index_input | SYNC(VERTEX_SHADING) | SYNC(PIXEL_SHADING) |
                         SYNC(DEPTH_STENCIL) | SYNC(RENDER_TARGET);
constexpr UINT writing = ACCESS(RENDER_TARGET) | ACCESS(UNORDERED_ACCESS) |
                         ACCESS(DEPTH_STENCIL_WRITE) | ACCESS(COPY_DEST) | ACCESS(RESOLVE_DEST) |
                         structure_write;
constexpr std::uint64_t generic_reads = LAYOUT(GENERIC_READ) | LAYOUT(DIRECT_QUEUE_GENERIC_READ);
/// More of them in a row are not compared with each other.
constexpr std::size_t most_open_accesses = 256;

/// The scopes that can make an access, and the layouts that allow it.
struct AccessRule {
    Usage usage;
    UINT access;
    UINT syncs;
    std::uint64_t layouts = 0;
};

constexpr AccessRule access_rules[] = {
    {Usage::Vertices, ACCESS(VERTEX_BUFFER), SYNC(VERTEX_SHADING)},
    {Usage::Indices, ACCESS(INDEX_BUFFER), index_input},
    {Usage::Constants, ACCESS(CONSTANT_BUFFER), shading},
    {Usage::Arguments, ACCESS(INDIRECT_ARGUMENT), SYNC(EXECUTE_INDIRECT)},
    {shader_reads, ACCESS(SHADER_RESOURCE), shading | SYNC(RAYTRACING) | building,
     LAYOUT(SHADER_RESOURCE) | generic_reads | LAYOUT(COMMON)},
    {Usage::Unordered, ACCESS(UNORDERED_ACCESS), shading | SYNC(RAYTRACING) | building,
     LAYOUT(UNORDERED_ACCESS)},
    {Usage::RenderTarget, ACCESS(RENDER_TARGET), SYNC(RENDER_TARGET), LAYOUT(RENDER_TARGET)},
    {Usage::DepthWrite, ACCESS(DEPTH_STENCIL_WRITE), SYNC(DEPTH_STENCIL),
     LAYOUT(DEPTH_STENCIL_WRITE)},
    {Usage::DepthRead, ACCESS(DEPTH_STENCIL_READ), SYNC(DEPTH_STENCIL),
     LAYOUT(DEPTH_STENCIL_READ) | LAYOUT(DEPTH_STENCIL_WRITE) | LAYOUT(DIRECT_QUEUE_GENERIC_READ)},
    {Usage::CopySource, ACCESS(COPY_SOURCE), SYNC(COPY),
     LAYOUT(COPY_SOURCE) | generic_reads | LAYOUT(COMMON)},
    {Usage::CopyDest, ACCESS(COPY_DEST), SYNC(COPY), LAYOUT(COPY_DEST) | LAYOUT(COMMON)},
    {Usage::ResolveSource, ACCESS(RESOLVE_SOURCE), SYNC(RESOLVE),
     LAYOUT(RESOLVE_SOURCE) | LAYOUT(DIRECT_QUEUE_GENERIC_READ)},
    {Usage::ResolveDest, ACCESS(RESOLVE_DEST), SYNC(RESOLVE), LAYOUT(RESOLVE_DEST)},
    {Usage::StructureRead, structure_read, on_structures},
    {Usage::StructureWrite, structure_write, on_structures},
};

struct QueueRule {
    UINT syncs;
    std::uint64_t layouts;
};

constexpr QueueRule queue_rules[] = {
    {~0U, ~std::uint64_t{0}},
    {SYNC(ALL) | on_structures | SYNC(COPY) | SYNC(EXECUTE_INDIRECT) | SYNC(ALL_SHADING) |
         SYNC(NON_PIXEL_SHADING),
     LAYOUT(COMMON) | LAYOUT(GENERIC_READ) | LAYOUT(UNORDERED_ACCESS) | LAYOUT(SHADER_RESOURCE) |
         LAYOUT(COPY_SOURCE) | LAYOUT(COPY_DEST)},
    {SYNC(ALL) | SYNC(COPY), LAYOUT(COMMON)},
};

UINT scope_of(const Touch& touch, const AccessRule& rule) {
    switch (touch.stage) {
    case Stage::VertexShader: return SYNC(VERTEX_SHADING);
    case Stage::FragmentShader: return SYNC(PIXEL_SHADING);
    case Stage::ComputeShader: return SYNC(COMPUTE_SHADING);
    case Stage::RayTracingShader: return SYNC(RAYTRACING);
    case Stage::AccelerationStructureBuild: return building;
    case Stage::AccelerationStructureCopy: return SYNC(COPY_RAYTRACING_ACCELERATION_STRUCTURE);
    default: return rule.syncs;
    }
}

/// One side of a barrier.
struct Scope {
    D3D12_BARRIER_SYNC sync{};
    D3D12_BARRIER_ACCESS access{};
    D3D12_BARRIER_LAYOUT layout{};

    [[nodiscard]] UINT syncs() const {
        const auto bits = static_cast<UINT>(sync);
        return (bits & SYNC(ALL)) != 0
                   ? ~0U
                   : bits | ((bits & SYNC(DRAW)) != 0 ? drawing : 0) |
                         ((bits & SYNC(ALL_SHADING)) != 0 ? shading : 0) |
                         ((bits & SYNC(NON_PIXEL_SHADING)) != 0 ? shading & ~SYNC(PIXEL_SHADING)
                                                                : 0);
    }
    [[nodiscard]] UINT accesses() const {
        return access == D3D12_BARRIER_ACCESS_COMMON
                   ? ~0U
                   : static_cast<UINT>(access) & ~ACCESS(NO_ACCESS);
    }
    [[nodiscard]] bool undefined() const { return layout == D3D12_BARRIER_LAYOUT_UNDEFINED; }
    [[nodiscard]] bool is_in(std::uint64_t layouts) const {
        return !undefined() && (layouts >> layout & 1U) != 0;
    }
    [[nodiscard]] std::string text() const { return text_of(sync) + " / " + text_of(access); }
};

class EnhancedRules final : public ModelRules {
public:
    explicit EnhancedRules(Complaint report) : report_(std::move(report)) {}

    void begin(QueueKind queue) override { queue_ = queue; }
    void end() override { calls_.clear(); }
    void forget(const Resource& resource) override { layouts_.erase(&resource); }

    void check(const BarrierCall& call) override {
        for (const auto& [barrier, resource, heir, added] : call.buffers) {
            if (barrier.Offset != 0 ||
                (barrier.Size != UINT64_MAX && barrier.Size != resource->size)) {
                invalid(*resource, "a range of bytes");
            }
            apply(*resource, {0}, {barrier.SyncBefore, barrier.AccessBefore},
                  {barrier.SyncAfter, barrier.AccessAfter});
        }
        for (const auto& [barrier, resource, heir, added] : call.textures) {
            const auto [mip, mips, layer, layers, plane, planes] = barrier.Subresources;
            if (mips == 0 || layers == 0 || mip + mips > resource->mips() ||
                layer + layers > resource->layers() || plane != 0 || planes != resource->planes()) {
                invalid(*resource, "a range that is empty or not the texture's");
                continue;
            }
            const Scope before{barrier.SyncBefore, barrier.AccessBefore, barrier.LayoutBefore};
            if (barrier.Flags == D3D12_TEXTURE_BARRIER_FLAG_DISCARD &&
                (!before.undefined() || mips != resource->mips() || layers != resource->layers())) {
                invalid(*resource, "DISCARD from a defined layout, or of only some subresources");
            }
            apply(*resource, subresources_of(*resource, {{}, mip, mips, layer, layers}), before,
                  {barrier.SyncAfter, barrier.AccessAfter, barrier.LayoutAfter});
        }
    }

    void check(const Touch& touch, std::size_t step) override {
        const Resource& resource = *touch.resource;
        const AccessRule& rule = *std::ranges::find_if(
            access_rules, [&](const AccessRule& each) { return any(each.usage & touch.usage); });
        const OpenAccess access{touch, step, scope_of(touch, rule), rule.access};
        const std::string name = text_of(static_cast<D3D12_BARRIER_ACCESS>(rule.access));
        if ((access.sync & ~queue_rules[raw(queue_)].syncs) != 0) {
            report_("D3D12-wrong-queue", resource,
                    fmt::format("can't be used as {} on the {} queue", name, queue_name(queue_)));
        }
        check_aliases(resource, step);
        for (const std::uint32_t index : subresources_of(resource, touch.range)) {
            const Scope now{.layout = layouts(resource).at(index)};
            if (resource.image && !now.is_in(rule.layouts & queue_rules[raw(queue_)].layouts)) {
                report_("D3D12-wrong-layout", resource,
                        fmt::format("is used as {} in layout {}", name, text_of(now.layout)));
            }
            InCall& each = in_call(resource).at(index);
            if (each.last && ((each.last->syncs() & access.sync) == 0 ||
                              (each.last->accesses() & access.access) == 0)) {
                report_(
                    "D3D12-hazard", resource,
                    fmt::format("is used as {} after a barrier to {}", name, each.last->text()));
            } else if (std::ranges::any_of(each.open, [&](const OpenAccess& earlier) {
                           return conflict(earlier, access);
                       })) {
                report_("D3D12-hazard", resource,
                        fmt::format("is used as {} with no barrier after an earlier access", name));
            }
            const bool is_new = std::ranges::none_of(each.open, [&](const OpenAccess& earlier) {
                return earlier.sync == access.sync && earlier.access == access.access;
            });
            if (is_new || (any(touch.usage & (Usage::Unordered | structure_usages)) &&
                           each.open.size() < most_open_accesses)) {
                each.open.push_back(access);
            }
        }
    }

private:
    struct OpenAccess {
        Touch touch;
        std::size_t step;
        UINT sync;
        UINT access;
    };
    /// What has happened to a subresource in this call.
    struct InCall {
        /// The accesses that no barrier has waited for.
        std::vector<OpenAccess> open;
        std::optional<Scope> last;
    };

    static bool conflict(const OpenAccess& earlier, const OpenAccess& later) {
        if (((earlier.access | later.access) & writing) == 0) {
            return false;
        }
        if (any(later.touch.usage & structure_usages)) {
            return earlier.step != later.step && race(earlier.touch, later.touch);
        }
        return earlier.access != later.access ||
               (later.touch.usage == Usage::Unordered && earlier.step != later.step &&
                race(earlier.touch, later.touch));
    }

    std::vector<D3D12_BARRIER_LAYOUT>& layouts(const Resource& resource) {
        std::vector<D3D12_BARRIER_LAYOUT>& all = layouts_[&resource];
        all.resize(std::size_t{resource.mips()} * resource.layers() * resource.planes());
        return all;
    }

    std::vector<InCall>& in_call(const Resource& resource) {
        std::vector<InCall>& all = calls_[&resource];
        all.resize(layouts(resource).size());
        return all;
    }

    void invalid(const Resource& resource, const std::string& what) {
        report_("D3D12-invalid-barrier", resource, "has a barrier with " + what);
    }

    void check_aliases(const Resource& resource, std::size_t step) {
        for (const Resource* alias : resource.aliases) {
            const auto found = calls_.find(alias);
            if (found != calls_.end() &&
                std::ranges::any_of(found->second, [&](const InCall& each) {
                    return !each.open.empty() && each.open.front().step != step;
                })) {
                report_("D3D12-aliasing", resource,
                        fmt::format("follows \"{}\", which no barrier has finished", alias->name));
            }
        }
    }

    void check_side(const Resource& resource, const Scope& side) {
        const auto access = static_cast<UINT>(side.access);
        const bool none = access == ACCESS(NO_ACCESS);
        bool fits = none || ((access & ACCESS(NO_ACCESS)) == 0 &&
                             side.sync != D3D12_BARRIER_SYNC_NONE && !side.undefined());
        for (const AccessRule& rule : access_rules) {
            fits &= (access & rule.access) == 0 || ((side.syncs() & rule.syncs) != 0 &&
                                                    (!resource.image || side.is_in(rule.layouts)));
        }
        if (!fits) {
            invalid(resource, side.text() + (resource.image ? " / " + text_of(side.layout) : ""));
        }
        const QueueRule& queue = queue_rules[raw(queue_)];
        if ((static_cast<UINT>(side.sync) & ~queue.syncs) != 0 ||
            !(side.undefined() || side.is_in(queue.layouts))) {
            report_("D3D12-wrong-queue", resource,
                    fmt::format("can't be {} / {} on the {} queue", side.text(),
                                text_of(side.layout), queue_name(queue_)));
        }
    }

    void apply(const Resource& resource, const std::vector<std::uint32_t>& indices,
               const Scope& before, const Scope& after) {
        check_side(resource, before);
        check_side(resource, after);
        for (const std::uint32_t index : indices) {
            D3D12_BARRIER_LAYOUT& layout = layouts(resource).at(index);
            if (!before.undefined() && before.layout != layout) {
                report_("D3D12-state-mismatch", resource,
                        fmt::format("is in layout {}, not in the barrier's {}", text_of(layout),
                                    text_of(before.layout)));
            }
            layout = after.layout;
            InCall& each = in_call(resource).at(index);
            if (each.last && (each.last->sync == D3D12_BARRIER_SYNC_NONE ||
                              (each.last->syncs() & ~before.syncs()) != 0 ||
                              (each.last->accesses() == 0 && before.accesses() != 0))) {
                report_("D3D12-barrier-sequence", resource,
                        fmt::format("has a barrier from {} after one to {}", before.text(),
                                    each.last->text()));
            }
            for (const OpenAccess& open : std::exchange(each.open, {})) {
                if ((before.syncs() & open.sync) == 0 ||
                    (open.access & writing & ~before.accesses()) != 0) {
                    report_("D3D12-hazard", resource,
                            fmt::format("has a barrier from {} that leaves out its use as {}",
                                        before.text(),
                                        text_of(static_cast<D3D12_BARRIER_ACCESS>(open.access))));
                }
            }
            each.last = after;
        }
    }

    Complaint report_;
    QueueKind queue_{};
    std::unordered_map<const Resource*, std::vector<D3D12_BARRIER_LAYOUT>> layouts_;
    std::unordered_map<const Resource*, std::vector<InCall>> calls_;
};

#undef SYNC
#undef ACCESS
#undef LAYOUT

} // namespace

std::unique_ptr<ModelRules> make_enhanced_rules(Complaint report) {
    return std::make_unique<EnhancedRules>(std::move(report));
}

} // namespace barrier::backends::d3d12
