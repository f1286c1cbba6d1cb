#include "backends/d3d12/barriers/states.h"

#include <algorithm>
#include <deque>

#include "format/commands.h"
#include "format/formats.h"
#include "sync/dialects/d3d12.h"

namespace barrier::backends::d3d12 {
namespace {

using StepIndex = std::ptrdiff_t;
constexpr StepIndex never = -1;

/// Layouts that stand for one state. For the others the next access decides.
constexpr std::pair<Layout, Usage> usage_of_layout[] = {
    {Layout::Common, Usage::Common},
    {Layout::Present, Usage::Common},
    {Layout::ReadWrite, Usage::Unordered},
    {Layout::ShaderReadOnly, shader_reads},
    {Layout::TransferSrc, Usage::CopySource},
    {Layout::TransferDst, Usage::CopyDest},
    {Layout::ColorAttachment, Usage::RenderTarget},
    {Layout::DepthStencilAttachment, Usage::DepthWrite},
    {Layout::ResolveSrc, Usage::ResolveSource},
    {Layout::ResolveDst, Usage::ResolveDest},
};

bool is_made_for(const Resource& texture, Usage usage) {
    return (usage != Usage::RenderTarget || texture.is_renderable()) &&
           (usage != Usage::DepthWrite || texture.is_depth()) &&
           (usage != Usage::Unordered || any(texture.image->usage & ImageUsage::Storage));
}

template <class F> void for_each_cell(const Resource& resource, const ImageRange& range, F visit) {
    const auto end = [](std::uint64_t first, std::uint32_t count, std::uint32_t all) {
        return std::min<std::uint64_t>(first + count, all);
    };
    for (std::uint32_t mip = range.first_mip;
         mip < end(range.first_mip, range.mips, resource.mips()); ++mip) {
        for (std::uint32_t layer = range.first_layer;
             layer < end(range.first_layer, range.layers, resource.layers()); ++layer) {
            visit(std::size_t{mip} * resource.layers() + layer, ImageRange{{}, mip, 1, layer, 1});
        }
    }
}

/// Follows the steps of one call.
class PhaseFinder {
public:
    using Usages = std::unordered_map<const Resource*, std::vector<Usage>>;

    PhaseFinder(Usages& usages, QueueKind queue, bool legacy)
        : usages_(usages), queue_(queue), legacy_(legacy) {}

    std::vector<Change> run(std::span<const Step> steps) {
        for (const Step& step : steps) {
            ++now_;
            if (const auto* barrier = std::get_if<TraceBarrier>(&step.action)) {
                note(*barrier);
            }
            for (const Touch& touch : step.touches) {
                reclaim(followed(*touch.resource));
            }
            for (const Touch& touch : step.touches) {
                Followed& each = followed(*touch.resource);
                each.last_touch = now_;
                for_each_cell(*touch.resource, touch.range, [&](std::size_t index, ImageRange one) {
                    enter(each, each.cells[index], one, touch, step.position);
                });
            }
        }
        for (Followed& each : followed_) {
            finish(each);
        }
        return std::move(changes_);
    }

private:
    struct Cell {
        /// The state at the start of the call.
        Usage usage{};
        /// The change that began the present phase.
        std::optional<std::size_t> opening;
        std::uint32_t opening_command = 0;
        std::uint64_t first_byte = 0;
        std::uint64_t end_byte = 0;
        StepIndex last_touch = never;
        bool shut = false;
        /// What the trace's barriers have said since the last touch.
        StepIndex named = never;
        std::optional<Layout> new_layout;
        bool discarded = false;
    };
    struct Followed {
        const Resource* resource;
        std::vector<Cell> cells;
        StepIndex last_touch = never;
        /// Up to where it has been ordered after its aliases, and by a change at which step.
        StepIndex aliases_seen = never;
        StepIndex floor = never;
    };

    Followed& followed(const Resource& resource) {
        Followed*& known = by_resource_[&resource];
        if (known == nullptr) {
            known = &followed_.emplace_back(Followed{&resource});
            known->cells.resize(std::size_t{resource.mips()} * resource.layers());
            if (const auto found = usages_.find(&resource); found != usages_.end()) {
                for (std::size_t index = 0; index < known->cells.size(); ++index) {
                    known->cells[index].usage = found->second[index];
                }
            }
        }
        return *known;
    }

    [[nodiscard]] Phase phase_of(const Cell& cell) const {
        return cell.opening ? changes_[*cell.opening].to : Phase{cell.usage};
    }

    void note(const TraceBarrier& barrier) {
        last_barrier_ = now_;
        last_global_ = barrier.global ? now_ : last_global_;
        for (const auto& [resource, named] : barrier.named) {
            const Dependency& dependency = *named;
            const bool texture = resource->image.has_value();
            const bool all_planes =
                texture && dependency.range.aspects == aspects_of(resource->image->format);
            Followed& each = followed(*resource);
            for_each_cell(*resource, texture ? dependency.range : resource->whole(),
                          [&](std::size_t index, ImageRange /*one*/) {
                              Cell& cell = each.cells[index];
                              cell.named = now_;
                              if (is_transition(dependency)) {
                                  cell.new_layout = dependency.new_layout;
                                  cell.discarded |=
                                      all_planes && dependency.old_layout == Layout::Undefined;
                              }
                          });
        }
    }

    /// Takes the memory over from the aliases that have been touched since.
    void reclaim(Followed& heir) {
        const StepIndex seen = heir.aliases_seen;
        for (const Resource* alias : heir.resource->aliases) {
            const auto found = by_resource_.find(alias);
            if (found == by_resource_.end() || found->second->last_touch <= seen) {
                continue;
            }
            Followed& owner = *found->second;
            const bool in_trace = last_barrier_ > std::max(owner.last_touch, heir.last_touch) &&
                                  last_barrier_ >= std::max(owner.floor, heir.floor);
            owner.floor = heir.floor = in_trace ? last_barrier_ : now_;
            heir.aliases_seen = std::max(heir.aliases_seen, owner.last_touch);
            Change change{.before_step = static_cast<std::size_t>(heir.floor),
                          .resource = alias,
                          .heir = heir.resource,
                          .added = !in_trace};
            if (legacy_) {
                changes_.push_back(change);
                continue;
            }
            for_each_cell(*alias, alias->whole(), [&](std::size_t index, ImageRange one) {
                Cell& cell = owner.cells[index];
                if (cell.opening && !std::exchange(cell.shut, true)) {
                    change.from = phase_of(cell);
                    change.to = {change.from.usage};
                    change.range = one;
                    changes_.push_back(change);
                }
            });
        }
    }

    [[nodiscard]] bool continues(const Followed& each, const Cell& cell, const Touch& touch,
                                 std::uint32_t command) const {
        if (cell.last_touch == now_) {
            return true;
        }
        if (!cell.opening || cell.last_touch < each.floor) {
            return false;
        }
        const Usage usage = phase_of(cell).usage;
        if (!any((usage | touch.usage) & write_usages)) {
            // One layout must serve both.
            return !each.resource->image || usage == touch.usage ||
                   has_all(shader_reads | Usage::DepthRead, usage | touch.usage);
        }
        if (usage != touch.usage) {
            return false;
        }
        if (any(usage & (Usage::RenderTarget | Usage::DepthWrite))) {
            return true;
        }
        // Between unordered accesses a barrier is the trace's to have or to lack.
        const bool overlaps = touch.bytes.offset < cell.end_byte &&
                              cell.first_byte < touch.bytes.offset + touch.bytes.size;
        return last_barrier_ < cell.last_touch &&
               (usage == Usage::Unordered || !overlaps ||
                (command != 0 && command == cell.opening_command));
    }

    void open(const Followed& each, Cell& cell, ImageRange one, Phase to) {
        const Phase from = phase_of(cell);
        const bool covered = std::max(cell.named, last_global_) > cell.last_touch;
        const StepIndex step = cell.named > cell.last_touch      ? cell.named
                               : covered                         ? last_global_
                               : last_barrier_ > cell.last_touch ? last_barrier_
                               : cell.opening                    ? now_
                                                                 : 0;
        if (!cell.opening && any(to.usage) && has_all(shader_reads, from.usage | to.usage)) {
            to.usage |= from.usage;
        }
        const bool relayouts = each.resource->image && from.usage != to.usage;
        changes_.push_back({.before_step = static_cast<std::size_t>(std::max(step, each.floor)),
                            .resource = each.resource,
                            .from = from,
                            .to = to,
                            .reclaims = cell.last_touch < each.floor,
                            .was_shut = std::exchange(cell.shut, false),
                            .discards = cell.discarded,
                            .added = !covered || (relayouts && !cell.new_layout),
                            .range = one});
        cell.opening = changes_.size() - 1;
    }

    void enter(const Followed& each, Cell& cell, ImageRange one, const Touch& touch,
               std::uint32_t command) {
        if (!continues(each, cell, touch, command)) {
            open(each, cell, one, {touch.usage});
            cell.opening_command = command;
            cell.first_byte = ~std::uint64_t{0};
            cell.end_byte = 0;
        }
        Phase& phase = changes_[cell.opening.value_or(0)].to;
        phase.usage |= touch.usage;
        phase.stages |= touch.stage;
        cell.first_byte = std::min(cell.first_byte, touch.bytes.offset);
        cell.end_byte = std::max(cell.end_byte, touch.bytes.offset + touch.bytes.size);
        cell.last_touch = now_;
        cell.new_layout.reset();
        cell.discarded = false;
    }

    /// Makes the trace's transitions that nothing in this call has needed, and keeps the states.
    void finish(Followed& each) {
        const Resource& texture = *each.resource;
        if (!texture.image) {
            return;
        }
        std::vector<Usage>& kept = usages_[&texture];
        kept.resize(each.cells.size());
        for_each_cell(texture, texture.whole(), [&](std::size_t index, ImageRange one) {
            Cell& cell = each.cells[index];
            for (auto [layout, usage] : usage_of_layout) {
                if (queue_ == QueueKind::Compute && usage == shader_reads) {
                    usage = Usage::NonPixelRead;
                }
                const Usage now = phase_of(cell).usage;
                if (cell.new_layout == layout && queue_ != QueueKind::Transfer && now != usage &&
                    is_made_for(texture, usage) && can_name(queue_, now | usage, legacy_)) {
                    open(each, cell, one, {usage});
                }
            }
            const bool decays = sync::LegacyState{.is_texture = true}.decays(
                queue_ == QueueKind::Transfer && cell.opening);
            kept[index] = decays ? Usage::Common : phase_of(cell).usage;
        });
    }

    Usages& usages_;
    QueueKind queue_;
    bool legacy_;
    std::deque<Followed> followed_;
    std::unordered_map<const Resource*, Followed*> by_resource_;
    std::vector<Change> changes_;
    StepIndex now_ = never;
    StepIndex last_barrier_ = never;
    StepIndex last_global_ = never;
};

/// Adds `next` to `last` if the two are neighbours in layers or in mips, and otherwise equal.
bool absorb(Change& last, Change next) {
    ImageRange& range = last.range;
    const ImageRange more = std::exchange(next.range, range);
    if (next != last) {
        return false;
    }
    if (more.first_mip == range.first_mip && more.mips == range.mips &&
        more.first_layer == range.first_layer + range.layers) {
        range.layers += more.layers;
        return true;
    }
    if (more.first_layer == range.first_layer && more.layers == range.layers &&
        more.first_mip == range.first_mip + range.mips) {
        range.mips += more.mips;
        return true;
    }
    return false;
}

} // namespace

bool can_name(QueueKind queue, Usage usage, bool legacy) {
    const Usage compute = Usage::Constants | Usage::Arguments | Usage::Unordered |
                          Usage::CopySource | Usage::CopyDest |
                          (legacy ? Usage::NonPixelRead : shader_reads);
    return queue == QueueKind::Graphics ||
           has_all(queue == QueueKind::Compute ? compute : Usage::Common, usage);
}

std::vector<Change> join_ranges(std::vector<Change> changes) {
    std::unordered_map<const Resource*, std::size_t> ranks;
    for (const Change& change : changes) {
        ranks.emplace(change.resource, ranks.size());
    }
    std::ranges::stable_sort(changes, {}, [&](const Change& change) {
        return std::tuple(change.before_step, change.heir == nullptr, ranks.at(change.resource),
                          change.range.first_mip, change.range.first_layer);
    });
    std::vector<Change> joined;
    for (const Change& change : changes) {
        joined.push_back(change);
        while (joined.size() > 1 && absorb(joined[joined.size() - 2], joined.back())) {
            joined.pop_back();
        }
    }
    return joined;
}

std::vector<Touch> States::out_of_reach(std::span<const Step> steps, QueueKind queue) const {
    std::vector<Touch> touches;
    if (queue == QueueKind::Graphics) {
        return touches;
    }
    for (const Step& step : steps) {
        for (const Touch& touch : step.touches) {
            const auto found = usages_.find(touch.resource);
            if (found == usages_.end()) {
                continue;
            }
            for_each_cell(*touch.resource, touch.range, [&](std::size_t index, ImageRange one) {
                if (!can_name(queue, found->second[index], legacy_)) {
                    touches.push_back({touch.resource, Usage::Common, Stage::None, one});
                }
            });
        }
    }
    return touches;
}

std::vector<Change> States::follow(std::span<const Step> steps, QueueKind queue) {
    return PhaseFinder(usages_, queue, legacy_).run(steps);
}

} // namespace barrier::backends::d3d12
