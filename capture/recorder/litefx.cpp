#include "capture/recorder/litefx.h"

#include "capture/recorder/internal/lowering.h"
#include "format/formats.h"
#include "sync/dialects/native_masks.h"
#include "sync/dialects/native_values.h"

namespace barrier::litefx {
namespace {

static_assert(raw(PipelineStage::None) == sync::litefx_none &&
              raw(ResourceAccess::None) == sync::litefx_none);
static_assert(raw(PipelineStage::All) == sync::litefx_stage::all &&
              raw(PipelineStage::Transfer) == sync::litefx_stage::transfer &&
              raw(PipelineStage::Resolve) == sync::litefx_stage::resolve);
static_assert(raw(ResourceAccess::TransferRead | ResourceAccess::TransferWrite) ==
              sync::litefx_access::transfers);
static_assert(raw(ResourceAccess::ResolveRead | ResourceAccess::ResolveWrite) ==
              sync::litefx_access::resolves);

using namespace recording;

static_assert(raw(PipelineStage::Raytracing) ==
                  sync::flag_named(sync::litefx_stages, "Raytracing") &&
              raw(ResourceAccess::Common) == sync::flag_named(sync::litefx_accesses, "Common"));

constexpr std::pair<ImageLayout, Layout> layout_rows[] = {
    {ImageLayout::Undefined, Layout::Undefined},
    {ImageLayout::Common, Layout::Common},
    {ImageLayout::ShaderResource, Layout::ShaderReadOnly},
    {ImageLayout::ReadOnly, Layout::ReadOnly},
    {ImageLayout::ReadWrite, Layout::ReadWrite},
    {ImageLayout::CopySource, Layout::TransferSrc},
    {ImageLayout::CopyDestination, Layout::TransferDst},
    {ImageLayout::RenderTarget, Layout::ColorAttachment},
    {ImageLayout::DepthRead, Layout::DepthStencilReadOnly},
    {ImageLayout::DepthWrite, Layout::DepthStencilAttachment},
    {ImageLayout::ResolveSource, Layout::ResolveSrc},
    {ImageLayout::ResolveDestination, Layout::ResolveDst},
    {ImageLayout::Present, Layout::Present},
};

Layout lower(ImageLayout layout) {
    for (const auto& [theirs, ours] : layout_rows) {
        if (theirs == layout) {
            return ours;
        }
    }
    misuse("{} is no ImageLayout", raw(layout));
}

Scope lower(PipelineStage stages, ResourceAccess access, QueueKind queue) {
    if (sync::has_unknown_flags(sync::litefx_stages, raw(stages)) ||
        sync::has_unknown_flags(sync::litefx_accesses, raw(access))) {
        misuse("the barrier has a PipelineStage or a ResourceAccess that doesn't exist");
    }
    // These two mean as much of them as the queue has.
    const std::uint32_t narrowed =
        raw(PipelineStage::Transfer) |
        (queue == QueueKind::Compute ? raw(PipelineStage::AllShading) : 0);
    return {sync::lower_flags(sync::litefx_stages, raw(stages) & ~narrowed) |
                on_queue(sync::lower_flags(sync::litefx_stages, raw(stages) & narrowed), queue),
            sync::lower_flags(sync::litefx_accesses, raw(access))};
}

class ExplicitRules final : public Rules {
public:
    [[nodiscard]] Contract contract() const override { return Contract::Isolated; }
    [[nodiscard]] Dialect dialect() const override { return Dialect::Explicit; }

    void barrier(Lowering& lowering, const barrier::Barrier& barrier) override {
        for (const Dependency& dependency : barrier.dependencies) {
            lowering.follow(dependency);
            if (dependency.image != ImageId::None) {
                // A pass's own transition comes after this one.
                lowering.touch(dependency)->used.stages |= dependency.dst_stages;
            }
        }
        lowering.emit(barrier);
    }

    Layout use(Lowering& lowering, const ResourceUse& need) override {
        if (!need.resource->is_image()) {
            return binding_layout(need.usage);
        }
        Layout layout{};
        if (need.target != Target::None) {
            layout = enter_pass(lowering, need);
        } else {
            if (lowering.queue() == QueueKind::Transfer) {
                decay(lowering, need);
            }
            layout = lowering.settle(need);
        }
        need.resource->used |= scope_of(need.usage, lowering.queue());
        return layout;
    }

    [[nodiscard]] std::optional<Layout> layout_before_mips(const Part& /*part*/) const override {
        return Layout::Common;
    }

private:
    /// The pass's own transitions: from Common unless it overwrites the image, and back to Common.
    static Layout enter_pass(Lowering& lowering, const ResourceUse& need) {
        const Layout layout = layout_for(need.usage);
        const bool overwritten =
            need.target == Target::Overwritten || need.target == Target::Resolved;
        Scope during = scope_of(permitted_by(layout), lowering.queue());
        during.stages &= ~compute_stages;

        Dependency entry = between(need.resource->used, during);
        entry.old_layout = overwritten ? Layout::Undefined : Layout::Common;
        entry.new_layout = layout;
        lowering.before(need.resource->covered_by(entry, need.range));

        Dependency exit = between(during, everything);
        exit.old_layout = layout;
        exit.new_layout = Layout::Common;
        lowering.after(need.resource->covered_by(exit, need.range));
        return layout;
    }

    static void decay(Lowering& lowering, const ResourceUse& need) {
        need.resource->for_each_part(need.range, [&](const Part& part, const ImageRange& range) {
            if (part.layout != Layout::Common && part.layout != Layout::Undefined) {
                Dependency dependency = between({Stage::AllCommands}, everything);
                dependency.old_layout = part.layout;
                dependency.new_layout = Layout::Common;
                lowering.before(need.resource->covered_by(dependency, range));
            }
        });
    }
};

} // namespace

Barrier::Barrier(PipelineStage syncBefore, PipelineStage syncAfter)
    : before_(syncBefore), after_(syncAfter) {}

Barrier& Barrier::wait(ResourceAccess before, ResourceAccess after) {
    entries_.push_back({.kind = Entry::Global, .before = before, .after = after});
    return *this;
}

Barrier& Barrier::transition(BufferId buffer, ResourceAccess before, ResourceAccess after) {
    entries_.push_back({Entry::OnBuffer, before, after, buffer});
    return *this;
}

Barrier& Barrier::transition(BufferId buffer, std::uint32_t /*element*/, ResourceAccess before,
                             ResourceAccess after) {
    return transition(buffer, before, after);
}

Barrier& Barrier::transition(ImageId image, ResourceAccess before, ResourceAccess after,
                             ImageLayout toLayout) {
    return transition(image, before, after, ImageLayout::Common, toLayout);
}

Barrier& Barrier::transition(ImageId image, ResourceAccess before, ResourceAccess after,
                             ImageLayout fromLayout, ImageLayout toLayout) {
    entries_.push_back({Entry::OnImage, before, after, {}, image, 0, fromLayout, toLayout});
    return *this;
}

Barrier& Barrier::transition(ImageId image, std::uint32_t level, std::uint32_t levels,
                             std::uint32_t layer, std::uint32_t layers, std::uint32_t plane,
                             ResourceAccess before, ResourceAccess after, ImageLayout toLayout) {
    return transition(image, level, levels, layer, layers, plane, before, after,
                      ImageLayout::Common, toLayout);
}

Barrier& Barrier::transition(ImageId image, std::uint32_t level, std::uint32_t levels,
                             std::uint32_t layer, std::uint32_t layers, std::uint32_t plane,
                             ResourceAccess before, ResourceAccess after, ImageLayout fromLayout,
                             ImageLayout toLayout) {
    const ImageSlice slice = ImageSlice(image).mip(level, levels).layer(layer, layers);
    entries_.push_back({Entry::OnPlane, before, after, {}, slice, plane, fromLayout, toLayout});
    return *this;
}

BarrierBuilder BarrierBuilder::SecondStage::toContinueWith(PipelineStage stage) const {
    return BarrierBuilder(Barrier(before, stage));
}

BarrierBuilder::GlobalStep BarrierBuilder::blockAccessTo(ResourceAccess access) const {
    return {*this, access};
}

BarrierBuilder::BufferStep BarrierBuilder::blockAccessTo(BufferId buffer,
                                                         ResourceAccess access) const {
    return {*this, buffer, access};
}

BarrierBuilder::ImageStep BarrierBuilder::blockAccessTo(ImageId image,
                                                        ResourceAccess access) const {
    return {*this, image, access};
}

BarrierBuilder BarrierBuilder::GlobalStep::untilFinishedWith(ResourceAccess before) const {
    return BarrierBuilder(Barrier(barrier).wait(before, after));
}

BarrierBuilder BarrierBuilder::BufferStep::untilFinishedWith(ResourceAccess before) const {
    return BarrierBuilder(Barrier(barrier).transition(buffer, before, after));
}

BarrierBuilder::LayoutStep BarrierBuilder::ImageStep::transitionLayout(ImageLayout to) const {
    return transitionLayout(ImageLayout::Common, to);
}

BarrierBuilder::LayoutStep BarrierBuilder::ImageStep::transitionLayout(ImageLayout from,
                                                                       ImageLayout to) const {
    return {barrier, image, after, from, to, part};
}

BarrierBuilder::ImageStep BarrierBuilder::ImageStep::subresource(std::uint32_t level,
                                                                 std::uint32_t levels,
                                                                 std::uint32_t layer,
                                                                 std::uint32_t layers,
                                                                 std::uint32_t plane) const {
    return {barrier, image, after, Subresource{level, levels, layer, layers, plane}};
}

BarrierBuilder BarrierBuilder::LayoutStep::whenFinishedWith(ResourceAccess before) const {
    if (part) {
        return BarrierBuilder(Barrier(barrier).transition(image, part->level, part->levels,
                                                          part->layer, part->layers, part->plane,
                                                          before, after, from, to));
    }
    return BarrierBuilder(Barrier(barrier).transition(image, before, after, from, to));
}

CommandBuffer& CommandBuffer::barrier(const Barrier& barrier, Site site) {
    Encoder& commands = encoder(site);
    commands.device().run(site, [&] {
        const QueueKind queue = commands.recording().queue_kind;
        barrier::Barrier lowered{.dialect = Dialect::Explicit};
        for (const Barrier::Entry& entry : barrier.entries_) {
            Dependency dependency = between(lower(barrier.before_, entry.before, queue),
                                            lower(barrier.after_, entry.after, queue));
            dependency.native_src_sync = raw(barrier.before_);
            dependency.native_dst_sync = raw(barrier.after_);
            dependency.native_src_access = raw(entry.before);
            dependency.native_dst_access = raw(entry.after);
            if (entry.kind == Barrier::Entry::OnBuffer) {
                dependency = commands.device().get(entry.buffer)->covered_by(dependency, {});
            } else if (entry.kind != Barrier::Entry::Global) {
                const Resource& image = *commands.device().get(entry.image.image);
                const Aspect aspects =
                    entry.kind == Barrier::Entry::OnPlane ? image.plane(entry.plane) : Aspect{};
                dependency.old_layout = lower(entry.from);
                dependency.new_layout = lower(entry.to);
                dependency.native_old_layout = raw(entry.from);
                dependency.native_new_layout = raw(entry.to);
                dependency = image.covered_by(dependency, image.range(entry.image.aspect(aspects)));
            }
            lowered.dependencies.push_back(dependency);
        }
        commands.add_barrier(std::move(lowered), site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::move(ImageId from, ImageId to, Site site) {
    Encoder& commands = encoder(site);
    commands.device().run(site, [&] {
        Resource& source = commands.hold(from, site);
        Resource& target = commands.hold(to, site);
        if (from == to || source.whole != target.whole ||
            source.image.extent != target.image.extent) {
            misuse("{} is not another image of the shape of {}", target.name(), source.name());
        }
        CopyImage copy{from, Layout::Common, to, Layout::Common};
        for (std::uint32_t mip = 0; mip < source.image.mips; ++mip) {
            const ImageLayers layers{source.whole.aspects, mip, 0, source.image.layers};
            copy.regions.push_back({layers, {}, layers, {}, mip_extent(source.image, mip)});
        }
        Call call{
            std::move(copy),
            {{&source, Usage::CopySrc, source.whole}, {&target, Usage::CopyDst, target.whole}}};
        commands.prepare_transfer(call);

        Dependency start = between({}, {Stage::Copy, Access::TransferWrite});
        start.new_layout = Layout::Common;
        commands.add_barrier(
            {{target.covered_by(start, target.whole)}, Dialect::Explicit, BarrierOrigin::Engine},
            site);
        commands.append(std::move(call), site);
    });
    return *this;
}

Recorder::Recorder(const Destination& destination)
    : barrier::Recorder(destination, std::make_unique<ExplicitRules>()) {}

} // namespace barrier::litefx
