// What Direct3D 12 does at submission: promotion, decay, aliasing, and the order it gives for free.
#include <algorithm>
#include <set>

#include "capture/recorder/d3d12.h"
#include "capture/recorder/internal/d3d12_values.h"
#include "capture/recorder/internal/lowering.h"
#include "format/commands.h"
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
    void add_aliasing(const Dependency& wait) {
        add(wait);
        has_aliasing_ = true;
    }
    /// The transition of a placed texture comes after an aliasing barrier, and not with it.
    void follow_aliasing() {
        if (has_aliasing_) {
            flush();
        }
    }
    void add_part(const Dependency& dependency) {
        append_merged(barrier_.dependencies, dependency);
    }

    /// A barrier of the engine, after the entries so far and before the rest.
    void interpose(std::vector<Dependency> dependencies) {
        if (!barrier_.dependencies.empty()) {
            flush();
        }
        lowering_.emit({std::move(dependencies), barrier_.dialect, BarrierOrigin::Engine});
    }

    void flush() {
        if (barrier_.origin == BarrierOrigin::Call || !barrier_.dependencies.empty()) {
            lowering_.emit(std::exchange(barrier_, {{}, barrier_.dialect, BarrierOrigin::Engine}));
        }
        named_.clear();
        placed_.clear();
        has_aliasing_ = false;
    }

private:
    Lowering& lowering_;
    Barrier barrier_;
    std::set<const Part*> named_;
    std::vector<const Resource*> placed_;
    bool has_aliasing_ = false;
};

/// A barrier that leaves each part's layout as it is.
void keep_layouts(CallWriter& call, Resource& resource, const Dependency& dependency) {
    resource.for_each_part(dependency.range, [&](Part& part, const ImageRange& range) {
        part.unordered = {};
        Dependency kept =
            resource.covered_by(with_layouts(dependency, part.layout, part.layout), range);
        kept.bytes = dependency.bytes;
        call.add_part(kept);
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
        part = {after.layout, dependency.split == Split::Begin ? Usage{} : after.permits,
                dependency.native_new_layout};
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

/// In the trace such a clear is a dispatch. Its sync stays named, so that nobody is told to narrow
/// the barrier to compute shading.
void cover_storage_clears(std::uint32_t& sync, Stage& stages) {
    if ((sync & (sync::native_sync::all | sync::native_sync::clear_view)) != 0) {
        sync |= sync::native_sync::clear_view;
        stages |= Stage::ComputeShader;
    }
}

Dialect dialect_of(Model model) {
    return model == Model::Legacy ? Dialect::D3d12Legacy : Dialect::D3d12Enhanced;
}

/// What an entry breaks on one part, of the rules that the trace's layouts and masks don't show.
std::optional<sync::BreachKind> entry_breach(const Resource& resource, const Part& part,
                                             const Dependency& entry, Model model) {
    const bool has_layouts = resource.is_image() && !resource.simultaneous;
    const bool is_in_common = part.layout == Layout::Common || part.layout == Layout::Undefined;
    if (has_layouts && part.model != Model::Unknown && part.model != model && !is_in_common) {
        return sync::BreachKind::ModelChange;
    }
    if (model == Model::Legacy || entry.split == Split::End) {
        return std::nullopt;
    }
    const bool moves = has_layouts && is_transition(entry) && entry.new_layout != Layout::Undefined;
    if (entry.native_src_sync == D3D12_BARRIER_SYNC_NONE && any(part.unordered) && !moves) {
        return sync::BreachKind::SyncNoneAfterUse;
    }
    if (has_layouts && part.model == Model::Enhanced && entry.old_layout != Layout::Undefined &&
        entry.native_old_layout != part.state && (!moves || entry.old_layout == part.layout)) {
        return sync::BreachKind::LayoutBefore;
    }
    return std::nullopt;
}

/// The transitions that give a legacy texture its layouts back. It keeps its state while an alias
/// has its memory, but loses its layouts.
std::vector<Dependency> restart(Resource& image, Scope source) {
    std::vector<Dependency> starts;
    if (std::exchange(image.displaced, false) && image.is_image()) {
        image.for_each_part(image.whole, [&](const Part& part, const ImageRange& range) {
            append_merged(starts, image.covered_by(with_layouts(between(source, everything),
                                                                Layout::Undefined, part.layout),
                                                   range));
        });
    }
    return starts;
}

class D3d12Rules final : public Rules {
public:
    [[nodiscard]] Contract contract() const override { return Contract::Isolated; }
    [[nodiscard]] Dialect dialect() const override { return dialect_; }

    void hear(Dialect dialect) override {
        dialect_ = heard_.empty() ? dialect : dialect_;
        heard_.insert(dialect);
    }

    void barrier(Lowering& lowering, const Barrier& barrier) override {
        dialect_ = barrier.dialect;
        const bool legacy = barrier.dialect == Dialect::D3d12Legacy;
        CallWriter call(lowering, barrier.dialect);
        for (Dependency dependency : barrier.dependencies) {
            if (!legacy && !lowering.device().clearing_pipelines.empty()) {
                cover_storage_clears(dependency.native_src_sync, dependency.src_stages);
                cover_storage_clears(dependency.native_dst_sync, dependency.dst_stages);
            }
            Resource* resource = lowering.touch(dependency);
            if (legacy && dependency.native_src_sync == sync::legacy_entry::aliasing) {
                alias(lowering, call, resource);
            } else if (resource == nullptr) {
                call.add(dependency);
            } else {
                entry(lowering, call, *resource, dependency,
                      legacy ? Model::Legacy : Model::Enhanced);
            }
        }
        call.flush();
    }

    Layout use(Lowering& lowering, const ResourceUse& need) override {
        Resource& resource = *need.resource;
        if (need.target == Target::Input) {
            return Layout::Undefined;
        }
        const auto settle = [&] {
            return resource.is_image() ? lowering.settle(need) : binding_layout(need.usage);
        };
        if (need.in_table) {
            // It may well go unused, so it is not promoted and displaces no alias.
            return settle();
        }
        if (resource.heap() != HeapId::None) {
            take_memory(lowering, need);
        }
        if (need.usage == Usage::Present) {
            show(lowering, resource);
            return Layout::Present;
        }
        if (resource.is_image() && !resource.simultaneous) {
            resource.for_each_part(need.range, [&](const Part& part, const ImageRange& range) {
                enter_queue(lowering, resource, part, range, false);
            });
        }
        lowering.order_for_free(need, orders_copies(resource) ? Usage::CopyDst | Usage::ResolveDst
                                                              : Usage{});
        const Layout layout = settle();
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
                const bool copy_queue = on_copy_queue_.contains(&part);
                if (copy_queue && part.layout != Layout::Common &&
                    part.layout != Layout::Undefined) {
                    lowering.before(resource->covered_by(
                        with_layouts(between(all_writes, everything), part.layout, Layout::Common),
                        range));
                }
                if (texture_state(part).decays(copy_queue)) {
                    part = {.layout = part.layout,
                            .permits = permitted_by(part.layout),
                            .model = part.model};
                }
            });
        }
        on_copy_queue_.clear();
    }

private:
    void entry(Lowering& lowering, CallWriter& call, Resource& resource,
               const Dependency& dependency, Model model) {
        const bool legacy = model == Model::Legacy;
        const bool has_layouts = resource.is_image() && !resource.simultaneous;
        resource.for_each_part(dependency.range, [&](const Part& part, const ImageRange& range) {
            if (const auto kind = entry_breach(resource, part, dependency, model)) {
                const bool is_named = part.model != Model::Unknown && has_layouts;
                lowering.note({*kind, part.state, dependency.native_old_layout, true},
                              dialect_of(is_named ? part.model : model), resource, part, range);
            }
            if (has_layouts && legacy) {
                enter_queue(lowering, resource, part, range, true);
            }
        });
        resource.legacy = legacy;
        const bool orders_storage =
            legacy && dependency.native_old_layout == dependency.native_new_layout;
        if (legacy && resource.is_image() && resource.displaced) {
            call.interpose(restart(resource, {}));
            displace_aliases(lowering, resource);
        }
        if (resource.is_image() && resource.heap() != HeapId::None) {
            call.follow_aliasing();
        }
        resource.displaced = resource.displaced && legacy;
        call.begin_entry(resource, dependency.range);
        const bool keeps_state =
            orders_storage || (!legacy && dependency.new_layout == Layout::Undefined);
        if (!has_layouts || orders_storage) {
            keep_layouts(call, resource, dependency);
        } else if (legacy) {
            transition(call, resource, dependency);
        } else {
            enhanced(call, resource, dependency);
        }
        if (!has_layouts || !keeps_state) {
            resource.for_each_part(dependency.range,
                                   [&](Part& part, const ImageRange&) { part.model = model; });
        }
    }

    /// Only legacy copies into one resource are ordered. What no barrier has named goes by the rest
    /// of the program.
    [[nodiscard]] bool orders_copies(const Resource& resource) const {
        const bool only_enhanced = heard_.size() == 1 && heard_.contains(Dialect::D3d12Enhanced);
        return resource.legacy && !only_enhanced;
    }

    /// Notes a part of a texture that is in a layout which this queue can't take it in.
    void enter_queue(Lowering& lowering, const Resource& image, const Part& part,
                     const ImageRange& range, bool of_barrier) {
        using namespace sync::native_layout;
        const Model model = part.model;
        if (lowering.queue() == QueueKind::Transfer) {
            if (on_copy_queue_.insert(&part).second && model != Model::Unknown && part.state != 0 &&
                part.layout != Layout::Undefined) {
                lowering.note({sync::BreachKind::CopyQueueEntry, part.state, 0, of_barrier},
                              dialect_of(model), image, part, range);
            }
        } else if (model == Model::Enhanced && !of_barrier &&
                   !is_usable_on(lowering.queue(), part.state)) {
            lowering.note(
                {sync::BreachKind::OtherQueueLayout, part.state, for_any_queue(part.state)},
                dialect_of(model), image, part, range);
        }
    }

    static void promote(Part& part, Usage usage) {
        const std::uint32_t state = promoted_state(usage);
        if (part.model != Model::Enhanced && texture_state(part).promotes_to(state) &&
            part.layout == Layout::Common && has_all(part.permits, usage)) {
            part.state |= state;
            part.promoted = true;
            part.permits = state == D3D12_RESOURCE_STATE_COPY_DEST
                               ? Usage::CopyDst
                               : Usage::ShaderRead | Usage::CopySrc;
        }
    }

    static void show(Lowering& lowering, Resource& image) {
        // A copy promotes it out of COMMON, though it leaves the layout.
        const Part& part = image.parts.front();
        if (part.layout == Layout::Common && (!part.promoted || part.model != Model::Legacy)) {
            lowering.before(image.covered_by(with_layouts(between(all_writes, {Stage::AllCommands}),
                                                          Layout::Common, Layout::Present),
                                             image.whole));
        }
    }

    /// A legacy aliasing barrier waits for everything, and lets `after`, or any resource, start
    /// anew.
    void alias(Lowering& lowering, CallWriter& call, Resource* after) {
        ++aliasing_barriers_;
        std::vector<Dependency> starts;
        if (after != nullptr && after->legacy && after->displaced) {
            call.begin_entry(*after, after->whole);
            starts = restart(*after, all_writes);
            displace_aliases(lowering, *after);
        }
        Dependency wait = between(all_writes, everything);
        wait.native_src_sync = sync::legacy_entry::aliasing;
        call.add_aliasing(wait);
        for (const Dependency& start : starts) {
            call.add(start);
        }
        for (const HeapId heap : heaps_) {
            for (Resource* placed : lowering.device().placed_in(heap)) {
                placed->reclaimed = placed->reclaimed || after == nullptr || after == placed;
            }
        }
    }

    template <class F>
    void for_each_alias(Lowering& lowering, const Resource& resource, F&& visit) {
        heaps_.insert(resource.heap());
        for (Resource* other : lowering.device().placed_in(resource.heap())) {
            if (other != &resource && other->overlaps(resource)) {
                visit(*other);
            }
        }
    }

    /// The transitions of a restart take the memory too.
    void displace_aliases(Lowering& lowering, const Resource& resource) {
        if (resource.is_image()) {
            for_each_alias(lowering, resource, [](Resource& other) { other.displaced = true; });
        }
    }

    /// A restart here waits for nothing, so without an aliasing barrier the checker reports it.
    void take_memory(Lowering& lowering, const ResourceUse& need) {
        Resource& resource = *need.resource;
        // In the trace every aliasing barrier waits for all work, whichever resource it is for.
        if (resource.legacy && !resource.reclaimed &&
            std::exchange(resource.displaced_in, 0) == resource.last_serial &&
            resource.displaced_after != aliasing_barriers_) {
            resource.for_each_part(need.range, [&](const Part& part, const ImageRange& range) {
                lowering.note({sync::BreachKind::NotActivated}, dialect_, resource, part, range);
            });
        }
        if (resource.legacy && resource.displaced) {
            const std::vector<Part> kept = resource.parts;
            for (const Dependency& start : restart(resource, {})) {
                lowering.before(start);
            }
            std::copy(kept.begin(), kept.end(), resource.parts.begin());
        }
        for_each_alias(lowering, resource, [&](Resource& other) {
            other.displaced = true;
            other.reclaimed = false;
            other.displaced_in = resource.last_serial;
            other.displaced_after = aliasing_barriers_;
        });
    }

    /// The generation of the last barrier call.
    Dialect dialect_ = Dialect::D3d12Enhanced;
    std::set<Dialect> heard_;
    std::set<HeapId> heaps_;
    std::uint64_t aliasing_barriers_ = 0;
    /// What the current submission has named, if it is on a copy queue.
    std::set<const Part*> on_copy_queue_;
};

} // namespace

std::unique_ptr<Rules> make_d3d12_rules() { return std::make_unique<D3d12Rules>(); }

} // namespace barrier::recording
