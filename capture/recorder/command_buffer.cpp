#include "capture/recorder/command_buffer.h"

#include "capture/recorder/internal/encoder.h"
#include "capture/recorder/internal/storage_clears.h"
#include "format/formats.h"
#include "format/limits.h"

namespace barrier {

using recording::Encoder;
using recording::misuse;
using recording::Resource;
using recording::Usage;
using recording::Work;

namespace {

ImageLayers first_mip(const ImageRange& range) {
    return {range.aspects, range.first_mip, range.first_layer, range.layers};
}

/// All of a slice's first mip, tightly packed from the start of the bytes.
BufferImageCopy whole_region(Encoder& encoder, const ImageSlice& slice, const BufferSlice& bytes,
                             const Site& site) {
    const Resource& image = encoder.hold(slice.image, site);
    const ImageLayers layers = first_mip(image.single_aspect_range(slice));
    const Extent3 extent = mip_extent(image.image, layers.mip, layers.aspects);
    const std::uint64_t size =
        packed_size(image.image.format, layers.aspects, extent, layers.layers);
    const std::uint64_t given = encoder.hold(bytes.buffer, site).bytes(bytes).size;
    if (given < size) {
        misuse("the texels of {} take {} bytes, and there are {}", image.name(), size, given);
    }
    return {.buffer_offset = bytes.offset, .layers = layers, .extent = extent};
}

ImageCopy whole_region(Encoder& encoder, const ImageSlice& from, const ImageSlice& to,
                       const Site& site) {
    const Resource& source = encoder.hold(from.image, site);
    const ImageLayers layers = first_mip(source.range(from));
    const ImageSlice target =
        to.range.layers == remaining ? to.layer(to.range.first_layer, layers.layers) : to;
    return {.src_layers = layers,
            .dst_layers = first_mip(encoder.hold(to.image, site).range(target)),
            .extent = mip_extent(source.image, layers.mip, layers.aspects)};
}

void copy_buffer(Encoder& encoder, const BufferSlice& from, const BufferSlice& to,
                 const Site& site) {
    Resource& source = encoder.hold(from.buffer, site);
    Resource& target = encoder.hold(to.buffer, site);
    const std::uint64_t size = source.bytes(from).size;
    if (const std::uint64_t room = target.bytes(to).size; room < size) {
        misuse("the copy has {} bytes, and {} has room for {}", size, target.name(), room);
    }
    encoder.add_transfer({CopyBuffer{from.buffer, to.buffer, {{from.offset, to.offset, size}}},
                          {{&source, Usage::CopySrc}, {&target, Usage::CopyDst}}},
                         site);
}

void copy_in(Encoder& encoder, BufferId from, ImageId to, const BufferImageCopy& region,
             const Site& site) {
    encoder.add_transfer({CopyBufferToImage{from, to, {}, {region}},
                          {{&encoder.hold(to, site), Usage::CopyDst, to_range(region.layers)},
                           {&encoder.hold(from, site), Usage::CopySrc}}},
                         site);
}

void copy_out(Encoder& encoder, ImageId from, BufferId to, const BufferImageCopy& region,
              const Site& site) {
    encoder.add_transfer({CopyImageToBuffer{from, {}, to, {region}},
                          {{&encoder.hold(from, site), Usage::CopySrc, to_range(region.layers)},
                           {&encoder.hold(to, site), Usage::CopyDst}}},
                         site);
}

/// A CopyImage or a ResolveImage.
template <class T>
void copy_image(Encoder& encoder, ImageId from, ImageId to, const ImageCopy& region,
                const Site& site) {
    constexpr bool resolves = std::is_same_v<T, ResolveImage>;
    encoder.add_transfer(
        {T{from, {}, to, {}, {region}},
         {{&encoder.hold(from, site), resolves ? Usage::ResolveSrc : Usage::CopySrc,
           to_range(region.src_layers)},
          {&encoder.hold(to, site), resolves ? Usage::ResolveDst : Usage::CopyDst,
           to_range(region.dst_layers)}}},
        site);
}

void add_discard(Encoder& encoder, const ImageSlice& slice, const Site& site) {
    const Resource& image = encoder.hold(slice.image, site);
    const ImageRange range = image.range(slice);
    const bool is_color = any(image.image.usage & ImageUsage::ColorAttachment);
    if (encoder.recording().queue_kind != QueueKind::Graphics ||
        !(is_color || any(image.image.usage & ImageUsage::DepthStencilAttachment))) {
        return;
    }
    for (std::uint32_t mip = range.first_mip; mip < range.first_mip + range.mips; ++mip) {
        PassDescription pass;
        if (is_color) {
            pass.colors = {{slice.mip(mip), LoadOp::DontCare}};
        } else {
            pass.depth = {.image = slice.mip(mip),
                          .load = LoadOp::DontCare,
                          .stencil_load = LoadOp::DontCare,
                          .stencil_store = StoreOp::Store};
        }
        encoder.add_empty_pass(pass, {}, range.aspects, site);
    }
}

const QueryPool& pool_of(const Encoder& encoder, QueryPoolId pool) {
    encoder.device().require(pool, "query pool");
    return encoder.device().objects().get(pool);
}

void require_viewport_count(std::size_t count) {
    if (count > limits::viewports) {
        misuse("there are {} viewports or scissors, and at most {}", count, limits::viewports);
    }
}

/// Runs `body(encoder)` under the device's lock.
template <class F> auto locked(Encoder& encoder, const Site& site, F&& body) {
    return encoder.device().run(site, [&] { return body(encoder); });
}

template <class F> void unlocked(Encoder& encoder, const Site& site, F&& body) {
    encoder.device().guard(site, [&] { body(encoder); });
}

/// For work whose first half needs the lock. That gives nothing if a callback took its error.
template <class F, class G>
void in_two_steps(Encoder& encoder, const Site& site, F&& prepare, G&& add) {
    const std::optional<Work> work =
        locked(encoder, site, [&](Encoder& e) { return std::optional<Work>(prepare(e)); });
    if (work) {
        unlocked(encoder, site, [&](Encoder& e) { add(e, *work); });
    }
}

void add_draw_indirect(Encoder& encoder, const Indirect& arguments, std::uint32_t words,
                       bool indexed, PipelineKind kind, const Site& site) {
    in_two_steps(
        encoder, site,
        [&](Encoder& e) {
            return Work{.indexed = indexed, .indirect = e.add_indirect(arguments, words, site)};
        },
        [&](Encoder& e, const Work& work) { e.draw(work, site, kind); });
}

template <class F> void add_dispatch(Encoder& encoder, const Site& site, F&& prepare) {
    in_two_steps(encoder, site, prepare,
                 [&](Encoder& e, const Work& work) { e.dispatch(work, site); });
}

} // namespace

CommandBuffer::CommandBuffer(std::shared_ptr<Encoder> encoder) : encoder_(std::move(encoder)) {}
CommandBuffer::CommandBuffer(CommandBuffer&& other) noexcept = default;
CommandBuffer& CommandBuffer::operator=(CommandBuffer&& other) noexcept = default;
CommandBuffer::~CommandBuffer() = default;

Encoder& CommandBuffer::encoder(Site site) const {
    if (!encoder_) {
        recording::misuse_at(site, "the command buffer has been moved from");
    }
    return *encoder_;
}

CommandBuffer& CommandBuffer::use(PipelineId pipeline, Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) { e.use(pipeline, site); });
    return *this;
}

CommandBuffer& CommandBuffer::bind(std::uint32_t index, const ResourceSet& set, Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) { e.bind(index, set); });
    return *this;
}

CommandBuffer& CommandBuffer::push_constants(Bytes bytes, std::uint32_t offset, Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) { e.push_constants(bytes, offset); });
    return *this;
}

CommandBuffer& CommandBuffer::bind_vertices(std::uint32_t binding, BufferSlice buffer, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.bind_vertices(binding, buffer, site); });
    return *this;
}

CommandBuffer& CommandBuffer::bind_indices(BufferSlice buffer, IndexType type, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.bind_indices(buffer, type, site); });
    return *this;
}

CommandBuffer& CommandBuffer::begin_pass(const PassDescription& pass, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.begin_pass(pass, site); });
    return *this;
}

CommandBuffer& CommandBuffer::end_pass(Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) { e.end_pass(site); });
    return *this;
}

CommandBuffer& CommandBuffer::suspend_pass(Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) { e.suspend_pass(); });
    return *this;
}

CommandBuffer& CommandBuffer::resume_pass(const PassDescription& pass, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.resume_pass(pass, site); });
    return *this;
}

CommandBuffer& CommandBuffer::set_targets(const std::vector<ImageSlice>& colors, ImageSlice depth,
                                          Aspect read_only_aspects, Site site) {
    const auto store = [&](Aspect aspect) {
        return any(read_only_aspects & aspect) ? StoreOp::None : StoreOp::Store;
    };
    PassDescription pass{.depth = {.image = depth,
                                   .load = LoadOp::Load,
                                   .store = store(Aspect::Depth),
                                   .stencil_load = LoadOp::Load,
                                   .stencil_store = store(Aspect::Stencil)}};
    for (const ImageSlice& color : colors) {
        pass.colors.push_back({color, LoadOp::Load});
    }
    locked(encoder(site), site, [&](Encoder& e) { e.set_targets(pass, site); });
    return *this;
}

CommandBuffer& CommandBuffer::inherit_pass(Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) { e.inherit_pass(); });
    return *this;
}

CommandBuffer& CommandBuffer::execute(const CommandBuffer& secondary, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.execute(secondary.encoder_, site); });
    return *this;
}

CommandBuffer& CommandBuffer::set_viewports(std::span<const Viewport> viewports, Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) {
        require_viewport_count(viewports.size());
        e.dynamic().viewports.assign(viewports.begin(), viewports.end());
    });
    return *this;
}

CommandBuffer& CommandBuffer::set_scissors(std::span<const Rect> scissors, Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) {
        require_viewport_count(scissors.size());
        e.dynamic().scissors.assign(scissors.begin(), scissors.end());
    });
    return *this;
}

CommandBuffer& CommandBuffer::set_depth_bounds(float least, float most, Site site) {
    DynamicState& state = encoder(site).dynamic();
    state.min_depth_bounds = least;
    state.max_depth_bounds = most;
    return *this;
}

CommandBuffer& CommandBuffer::set_depth_bias_clamp(float clamp, Site site) {
    encoder(site).dynamic().depth_bias_clamp = clamp;
    return *this;
}

CommandBuffer& CommandBuffer::set_viewport(Viewport viewport, Site site) {
    encoder(site).dynamic().viewports = {viewport};
    return *this;
}

CommandBuffer& CommandBuffer::set_scissor(Rect scissor, Site site) {
    encoder(site).dynamic().scissors = {scissor};
    return *this;
}

CommandBuffer& CommandBuffer::set_stencil(StencilValues values, Site site) {
    DynamicState& state = encoder(site).dynamic();
    state.stencil_front = state.stencil_back = values;
    return *this;
}

CommandBuffer& CommandBuffer::set_depth_bias(float constant, float slope, Site site) {
    DynamicState& state = encoder(site).dynamic();
    state.depth_bias_constant = constant;
    state.depth_bias_slope = slope;
    return *this;
}

CommandBuffer& CommandBuffer::set_blend_constants(Color constants, Site site) {
    encoder(site).dynamic().blend_constants = constants;
    return *this;
}

CommandBuffer& CommandBuffer::draw(std::uint32_t vertices, std::uint32_t instances,
                                   std::uint32_t first_vertex, std::uint32_t first_instance,
                                   Site site) {
    const Work work{
        .size = {vertices, instances}, .first = first_vertex, .first_instance = first_instance};
    unlocked(encoder(site), site, [&](Encoder& e) { e.draw(work, site); });
    return *this;
}

CommandBuffer& CommandBuffer::draw_indexed(std::uint32_t indices, std::uint32_t instances,
                                           std::uint32_t first_index, std::int32_t vertex_offset,
                                           std::uint32_t first_instance, Site site) {
    const Work work{.indexed = true,
                    .size = {indices, instances},
                    .first = first_index,
                    .first_instance = first_instance,
                    .vertex_offset = vertex_offset};
    unlocked(encoder(site), site, [&](Encoder& e) { e.draw(work, site); });
    return *this;
}

CommandBuffer& CommandBuffer::draw_indirect(Indirect arguments, Site site) {
    add_draw_indirect(encoder(site), arguments, 4, false, PipelineKind::Vertices, site);
    return *this;
}

CommandBuffer& CommandBuffer::draw_indexed_indirect(Indirect arguments, Site site) {
    add_draw_indirect(encoder(site), arguments, 5, true, PipelineKind::Vertices, site);
    return *this;
}

CommandBuffer& CommandBuffer::draw_meshes(std::uint32_t x, std::uint32_t y, std::uint32_t z,
                                          Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) {
        e.draw({.size = {x, y, z}}, site, PipelineKind::Mesh);
    });
    return *this;
}

CommandBuffer& CommandBuffer::draw_meshes_indirect(Indirect arguments, Site site) {
    add_draw_indirect(encoder(site), arguments, 3, false, PipelineKind::Mesh, site);
    return *this;
}

CommandBuffer& CommandBuffer::clear(ImageSlice target, Color color, Rect area, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        e.add_empty_pass({.colors = {{.image = target, .clear = color}}}, area, {}, site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::clear_depth(ImageSlice target, float depth, std::uint32_t stencil,
                                          Rect area, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        const DepthTarget cleared{.image = target,
                                  .clear = depth,
                                  .stencil_store = StoreOp::Store,
                                  .stencil_clear = stencil};
        e.add_empty_pass({.depth = cleared}, area, e.hold(target.image, site).range(target).aspects,
                         site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::discard(ImageSlice target, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { add_discard(e, target, site); });
    return *this;
}

CommandBuffer& CommandBuffer::clear_storage(ImageSlice image, ClearValue value, Rect area,
                                            Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) {
        recording::clear_storage(e, storage(image.mip(image.range.first_mip)), value, area, site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::clear_storage(BufferSlice buffer, ClearValue value,
                                            Format texel_format, Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) {
        recording::clear_storage(e, storage(buffer, texel_format), value, {}, site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::begin_query(QueryPoolId pool, std::uint32_t query, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        const bool counts_samples = pool_of(e, pool).type == QueryType::Occlusion;
        e.add_query({BeginQuery{pool, query, counts_samples}}, site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::end_query(QueryPoolId pool, std::uint32_t query, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.add_query({EndQuery{pool, query}}, site); });
    return *this;
}

CommandBuffer& CommandBuffer::write_timestamp(QueryPoolId pool, std::uint32_t query, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        e.add_query({WriteTimestamp{pool_of(e, pool).id, query, Stage::BottomOfPipe}}, site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::copy_query_results(QueryPoolId pool, std::uint32_t first,
                                                 std::uint32_t count, BufferSlice to, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        const std::uint64_t stride = sizeof(std::uint64_t) * values_in_query(pool_of(e, pool));
        Resource& target = e.hold(to.buffer, site);
        e.add_transfer({CopyQueryResults{pool,
                                         first,
                                         count,
                                         to.buffer,
                                         {to.offset, count * stride},
                                         stride,
                                         QueryResult::Result64 | QueryResult::Wait},
                        {{&target, Usage::CopyDst}}},
                       site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::dispatch(std::uint32_t x, std::uint32_t y, std::uint32_t z,
                                       Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) { e.dispatch({.size = {x, y, z}}, site); });
    return *this;
}

CommandBuffer& CommandBuffer::dispatch_indirect(BufferSlice arguments, Site site) {
    add_dispatch(encoder(site), site, [&](Encoder& e) {
        return Work{.indirect = e.add_indirect({arguments.buffer, arguments.offset}, 3, site)};
    });
    return *this;
}

CommandBuffer& CommandBuffer::build(BuildStructure build, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.build(std::move(build), site); });
    return *this;
}

CommandBuffer& CommandBuffer::copy(StructureId from, StructureId to, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.copy({from, to}, site); });
    return *this;
}

CommandBuffer& CommandBuffer::compact(StructureId from, StructureId to, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.copy({from, to, true}, site); });
    return *this;
}

CommandBuffer& CommandBuffer::trace_rays(const ShaderTables& tables, std::uint32_t x,
                                         std::uint32_t y, std::uint32_t z, Site site) {
    add_dispatch(encoder(site), site, [&](Encoder& e) {
        return Work{.size = {x, y, z}, .tables = e.add_tables(tables, site)};
    });
    return *this;
}

CommandBuffer& CommandBuffer::trace_rays_indirect(const ShaderTables& tables, BufferSlice arguments,
                                                  Site site) {
    add_dispatch(encoder(site), site, [&](Encoder& e) {
        e.hold(arguments.buffer, site).require(BufferUsage::ShaderDeviceAddress);
        return Work{.indirect = e.add_indirect({arguments.buffer, arguments.offset}, 3, site),
                    .tables = e.add_tables(tables, site)};
    });
    return *this;
}

CommandBuffer& CommandBuffer::upload(BufferSlice to, Bytes bytes, Site site) {
    locked(encoder(site), site,
           [&](Encoder& e) { copy_buffer(e, e.stage(bytes, site), to, site); });
    return *this;
}

CommandBuffer& CommandBuffer::upload(ImageSlice to, Bytes texels, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        const BufferId staged = e.stage(texels, site);
        copy_in(e, staged, to.image, whole_region(e, to, staged, site), site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::copy(BufferSlice from, BufferSlice to, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { copy_buffer(e, from, to, site); });
    return *this;
}

CommandBuffer& CommandBuffer::copy(BufferSlice from, ImageSlice to, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        copy_in(e, from.buffer, to.image, whole_region(e, to, from, site), site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::copy(ImageSlice from, BufferSlice to, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        copy_out(e, from.image, to.buffer, whole_region(e, from, to, site), site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::copy(ImageSlice from, ImageSlice to, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        copy_image<CopyImage>(e, from.image, to.image, whole_region(e, from, to, site), site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::copy(BufferId from, ImageId to, BufferImageCopy region, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { copy_in(e, from, to, region, site); });
    return *this;
}

CommandBuffer& CommandBuffer::copy(ImageId from, BufferId to, BufferImageCopy region, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { copy_out(e, from, to, region, site); });
    return *this;
}

CommandBuffer& CommandBuffer::copy(ImageId from, ImageId to, ImageCopy region, Site site) {
    locked(encoder(site), site,
           [&](Encoder& e) { copy_image<CopyImage>(e, from, to, region, site); });
    return *this;
}

CommandBuffer& CommandBuffer::fill(BufferSlice buffer, std::uint32_t value, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        Resource& target = e.hold(buffer.buffer, site);
        e.add_transfer(
            {FillBuffer{buffer.buffer, target.bytes(buffer), value}, {{&target, Usage::CopyDst}}},
            site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::resolve(ImageSlice from, ImageSlice to, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        e.require_graphics_queue("a resolve");
        copy_image<ResolveImage>(e, from.image, to.image, whole_region(e, from, to, site), site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::resolve(ImageId from, ImageId to, ImageCopy region, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        e.require_graphics_queue("a resolve");
        copy_image<ResolveImage>(e, from, to, region, site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::fill(ImageSlice image, ClearValue value, Site site) {
    locked(encoder(site), site, [&](Encoder& e) {
        Resource& target = e.hold(image.image, site);
        const ImageRange range = target.range(image);
        e.add_transfer(
            {ClearImage{image.image, {}, value, {range}}, {{&target, Usage::CopyDst, range}}},
            site);
    });
    return *this;
}

CommandBuffer& CommandBuffer::unsupported(std::string_view name, Site site) {
    encoder(site).append({Unsupported{std::string(name)}}, site);
    return *this;
}

CommandBuffer& CommandBuffer::generate_mips(ImageId image, Site site) {
    locked(encoder(site), site, [&](Encoder& e) { e.generate_mips(image, site); });
    return *this;
}

CommandBuffer& CommandBuffer::begin_label(std::string_view name, Site site) {
    encoder(site).begin_label(name, site);
    return *this;
}

CommandBuffer& CommandBuffer::end_label(Site site) {
    unlocked(encoder(site), site, [&](Encoder& e) { e.end_label(site); });
    return *this;
}

CommandBuffer& CommandBuffer::insert_label(std::string_view name, Site site) {
    encoder(site).append({InsertLabel{std::string(name)}}, site);
    return *this;
}

} // namespace barrier
