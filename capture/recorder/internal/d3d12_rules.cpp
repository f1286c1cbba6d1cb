// What Direct3D 12 does at submission: promotion, decay, aliasing, and the order it gives for free.
#include <algorithm>
#include <set>

#include "capture/recorder/d3d12.h"
#include "capture/recorder/internal/d3d12_values.h"
#include "capture/recorder/internal/lowering.h"
#include "sync/dialects/d3d12.h"

namespace barrier::recording {
namespace {

sync::LegacyState texture_state(const Part& part) { return {true, part.state, part.promoted}; }

Dependency with_layouts(Dependency dependency, Layout from, Layout to) {
    dependency.old_layout = from;
    dependency.new_layout = to;
    return dependency;
}

/// The barriers of one call. Its entries take effect in order, and the dependencies of one barrier
/// take effect together, so an entry on memory that an earlier one named starts another barrier.
class CallWriter {
public:
    CallWriter(Lowering& lowering, Dialect dialect) : lowering_(lowering), barrier_{{}, dialect} {}

    void begin_entry(Resource& resource, const ImageRange& range) {
        bool follows = std::any_of(placed_.begin(), placed_.end(), [&](const Resource* other) {
            return other != &resource && other->overlaps(resource);
        });
        resource.for_each_part(range, [&](const Part& part, const ImageRange&) {
            follows = follows || named_.contains(&part);
        });
        if (follows) {
            flush();
        }
        resource.for_each_part(range,
                               [&](const Part& part, const ImageRange&) { named_.insert(&part); });
        if (resource.heap() != HeapId::None) {
            placed_.push_back(&resource);
        }
    }

    void add(const Dependency& dependency) { barrier_.dependencies.push_back(dependency); }
    void add_part(const Dependency& dependency) {
        append_merged(barrier_.dependencies, dependency);
    }

    void flush() {
        if (barrier_.origin == BarrierOrigin::Call || !barrier_.dependencies.empty()) {
            lowering_.emit(std::exchange(barrier_, {{}, barrier_.dialect, BarrierOrigin::Engine}));
        }
        named_.clear();
        placed_.clear();
    }

private:
    Lowering& lowering_;
    Barrier barrier_;
    std::set<const Part*> named_;
    std::vector<const Resource*> placed_;
};

/// A barrier that leaves each part's layout as it is.
void keep_layouts(CallWriter& call, Resource& resource, const Dependency& dependency) {
    resource.for_each_part(dependency.range, [&](Part& part, const ImageRange& range) {
        part.unordered = {};
        call.add_part(
            resource.covered_by(with_layouts(dependency, part.layout, part.layout), range));
    });
}

void enhanced(CallWriter& call, Resource& image, Dependency dependency) {
    const NativeLayout after = enhanced_layout(dependency.native_new_layout);
    if (after.layout == Layout::Undefined) {
        // No image can go into Undefined. It stays as it is, and is shut off if it had a layout.
        keep_layouts(call, image, dependency);
        if (dependency.old_layout != Layout::Undefined) {
            image.for_each_part(dependency.range,
                                [](Part& part, const ImageRange&) { part.permits = {}; });
        }
        return;
    }
    call.add(dependency);
    image.for_each_part(dependency.range, [&](Part& part, const ImageRange&) {
        part = {after.layout, dependency.split == Split::Begin ? Usage{} : after.permits};
    });
}

void transition(CallWriter& call, Resource& image, const Dependency& asked) {
    const std::uint32_t before = asked.native_old_layout;
    const NativeLayout after = legacy_layout(asked.native_new_layout);
    image.for_each_part(asked.range, [&](Part& part, const ImageRange& range) {
        // Promotion leaves the layout Common, whatever the state is called.
        Dependency dependency = asked;
        if (before == part.state ||
            (texture_state(part).promotes_to(before) && part.layout == Layout::Common)) {
            dependency.old_layout = part.layout;
        } else if (dependency.old_layout == part.layout) {
            // A wrong state that shares the right one's layout must still be reported.
            dependency.old_layout = Layout::General;
        }
        call.add_part(image.covered_by(dependency, range));
        if (asked.split == Split::Begin) {
            part.permits = {};
        } else {
            part = {after.layout, after.permits, asked.native_new_layout};
        }
    });
}

class D3d12Rules final : public Rules {
public:
    [[nodiscard]] Contract contract() const override { return Contract::Isolated; }
    [[nodiscard]] Dialect dialect() const override { return dialect_; }

    void barrier(Lowering& lowering, const Barrier& barrier) override {
        dialect_ = barrier.dialect;
        const bool legacy = barrier.dialect == Dialect::D3d12Legacy;
        CallWriter call(lowering, barrier.dialect);
        for (const Dependency& dependency : barrier.dependencies) {
            Resource* resource = lowering.touch(dependency);
            if (legacy && dependency.discard) {
                alias(lowering, call, resource);
                continue;
            }
            if (resource == nullptr) {
                call.add(dependency);
                continue;
            }
            resource->legacy = legacy;
            if (legacy) {
                restart(*resource, [&](const Dependency& start) {
                    call.begin_entry(*resource, start.range);
                    call.add(start);
                });
            }
            resource->displaced = false;
            call.begin_entry(*resource, dependency.range);
            const bool orders_storage =
                legacy && dependency.native_old_layout == dependency.native_new_layout;
            if (!resource->is_image() || resource->simultaneous || orders_storage) {
                keep_layouts(call, *resource, dependency);
            } else if (legacy) {
                transition(call, *resource, dependency);
            } else {
                enhanced(call, *resource, dependency);
            }
        }
        call.flush();
    }

    Layout use(Lowering& lowering, const ResourceUse& need) override {
        Resource& resource = *need.resource;
        if (need.target == Target::Input) {
            return Layout::Undefined;
        }
        if (need.in_table) {
            // It may well go unused, so it is not promoted and displaces no alias.
            return lowering.settle(need);
        }
        if (resource.heap() != HeapId::None) {
            displace_aliases(lowering, resource);
        }
        if (need.usage == Usage::Present) {
            show(lowering, resource);
            return Layout::Present;
        }
        resource.for_each_part(need.range, [&](Part& part, const ImageRange& range) {
            order_for_free(lowering, need, part, range);
        });
        const Layout layout = lowering.settle(need);
        if (resource.legacy && resource.is_image() && !resource.simultaneous) {
            resource.for_each_part(
                need.range, [&](Part& part, const ImageRange&) { promote(part, need.usage); });
        }
        return layout;
    }

    /// COMMON and PRESENT are one value, and two layouts in the trace.
    [[nodiscard]] Layout acquired_layout() const override { return Layout::Common; }

    void end_submission(Lowering& lowering) override {
        for (Resource* resource : lowering.touched()) {
            if (!resource->is_image() || !resource->legacy || resource->simultaneous) {
                continue;
            }
            resource->for_each_part(resource->whole, [&](Part& part, const ImageRange& range) {
                const bool copy_queue =
                    lowering.queue() == QueueKind::Transfer && any(part.unordered);
                if (copy_queue && part.layout != Layout::Common &&
                    part.layout != Layout::Undefined) {
                    lowering.before(resource->covered_by(
                        with_layouts(between(all_writes, everything), part.layout, Layout::Common),
                        range));
                }
                if (texture_state(part).decays(copy_queue)) {
                    part = {part.layout, permitted_by(part.layout)};
                }
            });
        }
    }

private:
    static void promote(Part& part, Usage usage) {
        const std::uint32_t state = promoted_state(usage);
        if (texture_state(part).promotes_to(state) && part.layout == Layout::Common &&
            has_all(part.permits, usage)) {
            part.state |= state;
            part.promoted = true;
            part.permits = state == D3D12_RESOURCE_STATE_COPY_DEST
                               ? Usage::CopyDst
                               : Usage::ShaderRead | Usage::CopySrc;
        }
    }

    /// Passes on one target need no barrier between them, nor do legacy copies into one resource.
    static void order_for_free(Lowering& lowering, const ResourceUse& need, Part& part,
                               const ImageRange& range) {
        constexpr Usage attachments = Usage::Color | Usage::DepthRead | Usage::DepthWrite;
        const Usage copies = need.resource->legacy ? Usage::CopyDst | Usage::ResolveDst : Usage{};
        const Usage family = any(need.usage & attachments) ? attachments : copies;
        const Usage earlier = part.unordered & family;
        if (any(need.usage & family) && any(earlier) &&
            (earlier | need.usage) != Usage::DepthRead && has_all(part.permits, need.usage)) {
            const Dependency order = between(scope_of(earlier, lowering.queue()),
                                             scope_of(need.usage, lowering.queue()));
            lowering.before(
                need.resource->covered_by(with_layouts(order, part.layout, part.layout), range));
        }
        part.unordered |= need.usage;
    }

    static void show(Lowering& lowering, Resource& image) {
        if (image.parts.front().layout == Layout::Common) {
            lowering.before(image.covered_by(with_layouts(between(all_writes, {Stage::AllCommands}),
                                                          Layout::Common, Layout::Present),
                                             image.whole));
        }
    }

    /// A legacy aliasing barrier waits for everything, and lets `after`, or any resource, start
    /// anew.
    void alias(Lowering& lowering, CallWriter& call, Resource* after) {
        call.add(between(all_writes, everything));
        call.flush();
        for (const HeapId heap : heaps_) {
            for (Resource* placed : lowering.device().placed_in(heap)) {
                placed->reclaimed = placed->reclaimed || after == nullptr || after == placed;
            }
        }
    }

    /// A legacy texture keeps its state while an alias has its memory, but loses its layout.
    /// Without an aliasing barrier, getting the layout back waits for nothing, and the checker says
    /// so.
    template <class F> static void restart(Resource& image, F&& add) {
        if (!image.is_image() || !std::exchange(image.displaced, false)) {
            return;
        }
        const Scope source{image.reclaimed ? Stage::AllCommands : Stage{}};
        std::vector<Dependency> starts;
        image.for_each_part(image.whole, [&](const Part& part, const ImageRange& range) {
            append_merged(starts, image.covered_by(with_layouts(between(source, everything),
                                                                Layout::Undefined, part.layout),
                                                   range));
        });
        std::for_each(starts.begin(), starts.end(), add);
    }

    void displace_aliases(Lowering& lowering, Resource& resource) {
        if (resource.legacy && resource.displaced) {
            const std::vector<Part> kept = resource.parts;
            restart(resource, [&](const Dependency& start) { lowering.before(start); });
            std::copy(kept.begin(), kept.end(), resource.parts.begin());
        }
        heaps_.insert(resource.heap());
        for (Resource* other : lowering.device().placed_in(resource.heap())) {
            if (other != &resource && other->overlaps(resource)) {
                other->displaced = true;
                other->reclaimed = false;
            }
        }
    }

    /// The generation of the last barrier call.
    Dialect dialect_ = Dialect::D3d12Enhanced;
    std::set<HeapId> heaps_;
};

} // namespace

std::unique_ptr<Rules> make_d3d12_rules() { return std::make_unique<D3d12Rules>(); }

} // namespace barrier::recording
