// Barriers, events and queries, and the host's reads and writes.
#include "backends/d3d12/translate/translator.h"

#include <bit>

#include <fmt/core.h>

#include "format/commands.h"
#include "format/error.h"
#include "format/formats.h"
#include "format/reflect.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::uint32_t statistics_counters = 11;

void require_one_sample(const Resource& texture) {
    if (texture.image->samples > 1) {
        throw BadInput("the host can't read or write the multisampled image \"" + texture.name +
                       "\"; resolve it first");
    }
}

} // namespace

void Translator::emit(StepAction action, std::vector<Touch> touches) {
    steps_.push_back({std::move(action), std::move(touches), position_});
}

std::vector<Step> Translator::take() {
    position_ = 0;
    resources_.reuse_scratch();
    return std::exchange(steps_, {});
}

void Translator::add_command(const Command& command) {
    const bool bounds_a_pass = std::holds_alternative<BeginPass>(command.op) ||
                               std::holds_alternative<EndPass>(command.op);
    if (bounds_a_pass) {
        use_finder_.uses(command);
    }
    const std::size_t steps_before = steps_.size();
    try {
        const auto* draw = std::get_if<Draw>(&command.op);
        if (traits(command.op).stages == Stage::TransformFeedback ||
            (draw != nullptr && draw->indirect.vertex_bytes != 0)) {
            refuse("transform feedback");
        } else if (condition_of(command.op) != nullptr) {
            refuse("conditional rendering");
        }
        std::visit(
            [&]<class T>(const T& op) {
                if constexpr (requires { this->add(op); }) {
                    this->add(op);
                } else {
                    refuse(fmt::format("ray tracing, such as this {}", Members<T>::name));
                }
            },
            command.op);
    } catch (const Unavailable& reason) {
        if (bounds_a_pass) {
            throw;
        }
        steps_.resize(steps_before);
        add_refused(command, reason.what());
    }
}

std::vector<Step> Translator::translate(std::span<const Command* const> commands) {
    for (const Command* command : commands) {
        ++position_;
        resources_.reuse_scratch();
        add_command(*command);
    }
    return take();
}

void Translator::add(const Barrier& barrier) {
    TraceBarrier mark;
    std::vector<const Resource*> revived;
    std::vector<TraceBarrier::Named> zeroed;
    for (const Dependency& each : barrier.dependencies) {
        if (each.split == Split::Begin) {
            continue;
        }
        if (each.image != ImageId::None) {
            const bool discards =
                each.old_layout == Layout::Undefined && each.new_layout != Layout::Undefined;
            const bool is_whole = each.range == whole_range(objects_.get(each.image));
            const bool moves_in = discards && is_whole && resources_.move_in(each.image);
            const Resource& texture = resources_.get(each.image);
            mark.named.push_back({&texture, &each});
            const bool is_shared = texture.may_share_memory();
            if (legacy_ && discards && is_whole && !texture.aliases.empty() &&
                (is_shared || any(texture.image->usage & (ImageUsage::ColorAttachment |
                                                          ImageUsage::DepthStencilAttachment)))) {
                revived.push_back(&texture);
            }
            if (moves_in || (is_shared && discards && !is_whole && each.range.layers != 0)) {
                zeroed.push_back({&texture, &each});
            }
        } else if (each.buffer != BufferId::None) {
            const Resource& buffer = resources_.get(each.buffer);
            mark.named.push_back({&buffer, &each});
            if (buffer.structures != nullptr) {
                mark.named.push_back({buffer.structures.get(), &each});
            }
        } else {
            mark.global = true;
        }
    }
    emit(std::move(mark));
    // A target that takes its memory over needs its metadata set up, which an enhanced barrier does
    // by a flag.
    for (const Resource* texture : revived) {
        const bool depth = texture->is_depth();
        emit(Discard{texture},
             {{texture, depth ? Usage::DepthWrite : Usage::RenderTarget,
               depth ? Stage::LateFragmentTests : Stage::ColorAttachmentOutput, texture->whole()}});
    }
    // Only a clear does that for a part of a target. And a new texture starts as zeros.
    for (const auto& [texture, dependency] : zeroed) {
        clear(*texture, dependency->range, {});
    }
}

void Translator::add(const WaitEvent& wait) {
    for (const EventId event : wait.events) {
        if (!set_events_.contains(event)) {
            refuse(fmt::format("a wait for the event \"{}\", which is not set by then",
                               objects_.name(event)));
        }
    }
    add(wait.barrier);
}

void Translator::apply(const HostSetEvent& event) {
    if (event.set) {
        set_events_.insert(event.event);
    } else {
        set_events_.erase(event.event);
    }
}

const QueryPool& Translator::query_pool(QueryPoolId id) const {
    const QueryPool& pool = objects_.get(id);
    if (pool.type > QueryType::Timestamp || raw(pool.statistics) >> statistics_counters != 0) {
        refuse(fmt::format("the {} queries of \"{}\"", to_string(pool.type), objects_.name(id)));
    }
    return pool;
}

void Translator::add(const ResetQueries& reset) {
    std::set<std::uint32_t>& ended = ended_queries_[reset.pool];
    ended.erase(ended.lower_bound(reset.first), ended.lower_bound(reset.first + reset.count));
}

void Translator::add(const BeginQuery& begin) {
    emit(Query{Query::Begin, &query_pool(begin.pool), begin.query});
}

void Translator::end_query(QueryPoolId pool, std::uint32_t query) {
    emit(Query{Query::End, &query_pool(pool), query});
    ended_queries_[pool].insert(query);
}

/// Direct3D resolves to packed 64-bit values, from which those that were asked for are picked.
void Translator::add(const CopyQueryResults& copy) {
    const QueryPool& pool = query_pool(copy.pool);
    const bool statistics = pool.type == QueryType::PipelineStatistics;
    const std::uint64_t counters = statistics ? raw(pool.statistics) : 1;
    const std::uint64_t width = any(copy.flags & QueryResult::Result64) ? 8 : 4;
    const Bytes target = resources_.bytes(copy.buffer, copy.bytes.offset, copy.bytes.size);
    const Bytes resolved = resources_.scratch_buffer(8 * (statistics ? statistics_counters : 1));
    for (std::uint32_t index = 0; index < copy.count; ++index) {
        const bool ended = ended_queries_[copy.pool].contains(copy.first + index);
        std::uint64_t at = target.offset + index * copy.stride;
        std::vector<BufferCopy> regions;
        for (std::uint64_t rest = counters; rest != 0; rest &= rest - 1, at += width) {
            regions.push_back({8ULL * std::countr_zero(rest), at, width});
        }
        if (ended) {
            emit(Query{Query::Resolve, &pool, copy.first + index, 1, resolved},
                 {touch(resolved, Usage::CopyDest, Stage::Copy)});
            copy_bytes(*resolved.buffer, *target.buffer, std::move(regions));
        }
        if (any(copy.flags & QueryResult::WithAvailability)) {
            upload({target.buffer, at, width}, std::array<std::uint8_t, 8>{ended});
        }
    }
}

std::vector<Step> Translator::zero(Bytes fresh) {
    const std::array<std::uint8_t, 4> zeros{};
    const Resource& resource = *fresh.buffer;
    if (!resource.image) {
        upload(fresh, zeros);
        return take();
    }
    const Image& image = *resource.image;
    if (resource.is_depth() || (resource.is_renderable() && image.type != ImageType::Type1D)) {
        clear(resource, whole_range(image), {});
        return take();
    }
    const Bytes source = resources_.scratch_buffer(
        packed_size(image.format, Aspect::Color, image.extent, image.layers));
    upload(source, zeros);
    for (std::uint32_t mip = 0; mip < image.mips; ++mip) {
        copy_rows(
            *source.buffer, resource,
            {.layers = {Aspect::Color, mip, 0, image.layers}, .extent = mip_extent(image, mip)},
            true);
    }
    return take();
}

std::vector<Step> Translator::write(const HostWrite& write) {
    std::span<const std::uint8_t> rest = objects_.get(write.data).bytes;
    for (const ByteRange& range : write.ranges) {
        upload(resources_.bytes(write.buffer, range.offset, range.size), rest.first(range.size));
        rest = rest.subspan(range.size);
    }
    return take();
}

std::vector<Step> Translator::write(const HostImageWrite& write) {
    const Resource& texture = resources_.get(write.image);
    require_one_sample(texture);
    const std::vector<std::uint8_t>& bytes = objects_.get(write.data).bytes;
    const Bytes source = resources_.scratch_buffer(bytes.size());
    upload(source, bytes);
    copy_rows(*source.buffer, texture,
              {.layers = write.layers, .offset = write.offset, .extent = write.extent}, true);
    return take();
}

std::vector<Step> Translator::read(BufferId buffer, std::span<const ByteRange> ranges,
                                   std::shared_ptr<Delivery> to) {
    Download download{&resources_.get(buffer), {}, std::move(to)};
    std::vector<Touch> touches;
    std::uint64_t packed = 0;
    for (const ByteRange& range : ranges) {
        const Bytes bytes = resources_.bytes(buffer, range.offset, range.size);
        if (bytes.size != 0) {
            download.regions.push_back({bytes.offset, packed, bytes.size});
            touches.push_back(touch(bytes, Usage::CopySource, Stage::Copy));
            packed += bytes.size;
        }
    }
    emit(std::move(download), std::move(touches));
    return take();
}

std::vector<Step> Translator::read(ImageId image, const ImageLayers& layers,
                                   std::shared_ptr<Delivery> to) {
    const Resource& texture = resources_.get(image);
    require_one_sample(texture);
    if (!has_all(aspects_of(texture.image->format), layers.aspects)) {
        throw BadInput("image \"" + texture.name + "\" is presented, but is no colour image");
    }
    const Extent3 extent = mip_extent(*texture.image, layers.mip);
    const Bytes packed = resources_.scratch_buffer(
        packed_size(texture.image->format, layers.aspects, extent, layers.layers));
    copy_rows(*packed.buffer, texture, {.layers = layers, .extent = extent}, false);
    emit(Download{packed.buffer, {{0, 0, packed.size}}, std::move(to)},
         {touch(packed, Usage::CopySource, Stage::Copy)});
    return take();
}

void Translator::apply(const Retire& retire) {
    use_finder_.take(retire);
    for (const ObjectId id : retire.objects) {
        pipelines_.erase(static_cast<PipelineId>(raw(id)));
        tables_.erase(static_cast<BindGroupId>(raw(id)));
        set_events_.erase(static_cast<EventId>(raw(id)));
        ended_queries_.erase(static_cast<QueryPoolId>(raw(id)));
    }
}

} // namespace barrier::backends::d3d12
