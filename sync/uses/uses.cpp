#include "sync/uses/uses.h"

#include <algorithm>

#include "format/commands.h"
#include "format/formats.h"
#include "sync/uses/passes.h"
#include "sync/uses/pipelines.h"

namespace barrier::sync {
namespace {

constexpr std::uint64_t draw_argument_bytes = 16;
constexpr std::uint64_t indexed_draw_argument_bytes = 20;
constexpr std::uint64_t grid_argument_bytes = 12;

bool has_work(Extent3 grid, const Indirect& indirect) {
    return indirect.buffer != BufferId::None ||
           std::min({grid.width, grid.height, grid.depth}) != 0;
}

std::uint64_t index_bytes(IndexType type) {
    if (type == IndexType::Uint16) {
        return 2;
    }
    return type == IndexType::Uint32 ? 4 : 1;
}

/// The part of a bound range from `offset` on, `size` bytes at the most.
ByteRange within(const BufferRange& bound, std::uint64_t offset, std::uint64_t size) {
    offset = std::min(offset, bound.size);
    return {bound.offset + offset, std::min(size, bound.size - offset)};
}

} // namespace

Use image_region(const Image& image, const ImageLayers& layers, Offset3 offset, Extent3 extent) {
    const Extent3 whole = mip_extent(image, layers.mip, layers.aspects);
    const auto end = [](std::int32_t from, std::uint32_t size, std::uint32_t limit) {
        const std::int64_t to = std::int64_t{from} + size;
        return to >= limit ? Box::edge : static_cast<std::int32_t>(to);
    };
    return {.image = image.id,
            .range = to_range(layers),
            .box = {offset,
                    {end(offset.x, extent.width, whole.width),
                     end(offset.y, extent.height, whole.height),
                     end(offset.z, extent.depth, whole.depth)}}};
}

struct UseFinder::State {
    explicit State(const Objects& of) : objects(of), context(of) {}

    // There is no catch-all, so a new command doesn't compile until its accesses are stated.
    template <OneOf<SetEvent, ResetEvent, BeginLabel, EndLabel, InsertLabel, ResetQueries,
                    BeginQuery, EndQuery, WriteTimestamp>
                  Op>
    void add(const Op& /*touches no buffer and no image*/) {}

    void add(const Unsupported& /*call*/) { opaque = true; }
    void add(const Barrier& /*barrier*/) { context.tables_read.clear(); }
    void add(const WaitEvent& /*wait*/) { context.tables_read.clear(); }
    void add(const BuildStructure& build) { context.rays.build(build, uses); }
    void add(const CopyStructure& copy) { context.rays.copy(copy, uses); }
    void add(const QueryStructures& query) { context.rays.query(query, uses); }
    void add(const ClearAttachments& clear) { pass.clear(clear, uses); }

    void add(const BeginPass& begin) {
        pass.begin(objects, begin, uses);
        context.tables_read.clear();
        context.in_pass = true;
    }

    void add(const EndPass& /*end*/) {
        pass.end(uses);
        context.in_pass = false;
    }

    void add(const Dispatch& dispatch) {
        add_arguments(dispatch.indirect, grid_argument_bytes);
        if (has_work(dispatch.groups, dispatch.indirect)) {
            add_shaders(dispatch.bindings, shaders_of(dispatch.bindings), false);
        }
    }

    void add(const TraceRays& rays) {
        add_arguments(rays.indirect, grid_argument_bytes);
        if (has_work(rays.size, rays.indirect)) {
            RayUses::read_tables(rays, uses);
            add_shaders(rays.bindings, shaders_of(rays.bindings), false);
        }
    }

    void add(const Draw& draw) {
        const PipelineUses& shaders = shaders_of(draw.bindings);
        const bool mesh = shaders.kind == PipelineKind::Mesh;
        if (!has_work(mesh ? draw.groups : Extent3{draw.count, draw.instances, 1}, draw.indirect)) {
            return;
        }
        add_arguments(draw.indirect, mesh           ? grid_argument_bytes
                                     : draw.indexed ? indexed_draw_argument_bytes
                                                    : draw_argument_bytes);
        const RenderState& state = objects.get(draw.state);
        add_shaders(draw.bindings, shaders, !state.rasterizer_discard);
        if (const Geometry* geometry = mesh ? nullptr : objects.find(draw.geometry)) {
            add_indices(draw, *geometry);
            add_vertices(draw, *geometry, state, shaders.input_locations);
        }
        if (!state.rasterizer_discard) {
            pass.draw(state, objects.find(draw.dynamic), uses);
        }
    }

    void add(const CopyBuffer& copy) {
        for (const BufferCopy& region : copy.regions) {
            read({.buffer = copy.src, .bytes = {region.src_offset, region.size}}, Stage::Copy);
            write({.buffer = copy.dst, .bytes = {region.dst_offset, region.size}}, Stage::Copy);
        }
    }

    void add(const FillBuffer& fill) {
        write({.buffer = fill.buffer, .bytes = fill.bytes}, Stage::Clear);
    }

    void add(const UpdateBuffer& update) {
        write({.buffer = update.buffer, .bytes = {update.offset, update.bytes.size()}},
              Stage::Clear);
    }

    void add(const CopyQueryResults& copy) {
        write({.buffer = copy.buffer, .bytes = copy.bytes}, Stage::Copy);
        uses.back().overwrites = false;
    }

    void add(const CopyBufferToImage& copy) {
        const Image& image = objects.get(copy.image);
        for (const BufferImageCopy& region : copy.regions) {
            for (const ByteRange& bytes : copy_ranges(image.format, region)) {
                read({.buffer = copy.buffer, .bytes = bytes}, Stage::Copy);
            }
            write(image_region(image, region.layers, region.offset, region.extent), Stage::Copy,
                  copy.layout);
        }
    }

    void add(const CopyImageToBuffer& copy) {
        const Image& image = objects.get(copy.image);
        for (const BufferImageCopy& region : copy.regions) {
            read(image_region(image, region.layers, region.offset, region.extent), Stage::Copy,
                 copy.layout);
            for (const ByteRange& bytes : copy_ranges(image.format, region)) {
                write({.buffer = copy.buffer, .bytes = bytes}, Stage::Copy);
            }
        }
    }

    void add(const CopyImage& copy) { add_image_copy(copy, Stage::Copy); }
    void add(const ResolveImage& resolve) { add_image_copy(resolve, Stage::Resolve); }

    template <class Copy> void add_image_copy(const Copy& copy, Stage stage) {
        const Image& src = objects.get(copy.src);
        const Image& dst = objects.get(copy.dst);
        // The extent counts the source's texels; a block of one side is a block of the other.
        const Extent3 from = format_info(src.format).block;
        const Extent3 to = format_info(dst.format).block;
        for (const ImageCopy& region : copy.regions) {
            const Extent3& extent = region.extent;
            const Extent3 written{(extent.width + from.width - 1) / from.width * to.width,
                                  (extent.height + from.height - 1) / from.height * to.height,
                                  extent.depth};
            read(image_region(src, region.src_layers, region.src_offset, extent), stage,
                 copy.src_layout);
            write(image_region(dst, region.dst_layers, region.dst_offset, written), stage,
                  copy.dst_layout);
        }
    }

    void add(const BlitImage& blit) {
        const auto between = [&](ImageId image, const ImageLayers& layers, Offset3 a, Offset3 b) {
            const auto size = [](std::int64_t one, std::int64_t other) {
                return static_cast<std::uint32_t>(std::abs(one - other));
            };
            return image_region(objects.get(image), layers,
                                {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)},
                                {size(a.x, b.x), size(a.y, b.y), size(a.z, b.z)});
        };
        for (const ImageBlit& region : blit.regions) {
            read(between(blit.src, region.src_layers, region.src_from, region.src_to), Stage::Blit,
                 blit.src_layout);
            write(between(blit.dst, region.dst_layers, region.dst_from, region.dst_to), Stage::Blit,
                  blit.dst_layout);
        }
    }

    void add(const ClearImage& clear) {
        for (const ImageRange& range : clear.ranges) {
            write({.image = clear.image, .range = range}, Stage::Clear, clear.layout);
        }
    }

    void read(Use use, Stage stage, Layout layout = {}) {
        use.stage = stage;
        use.access = any(use.access) ? use.access : Access::TransferRead;
        use.layout = layout;
        use.reads = true;
        uses.push_back(use);
    }

    void write(Use use, Stage stage, Layout layout = {}) {
        use.stage = stage;
        use.access = Access::TransferWrite;
        use.layout = layout;
        use.writes = true;
        use.overwrites = use.box == Box{};
        uses.push_back(use);
    }

    const PipelineUses& shaders_of(const Bindings& bindings) {
        auto found = pipelines.find(bindings.pipeline);
        if (found == pipelines.end()) {
            found =
                pipelines.try_emplace(bindings.pipeline, objects, objects.get(bindings.pipeline))
                    .first;
        }
        return found->second;
    }

    void add_shaders(const Bindings& bindings, const PipelineUses& shaders, bool rasterizes) {
        opaque = !shaders.append(context, bindings, rasterizes, uses);
    }

    void add_arguments(const Indirect& indirect, std::uint64_t bytes) {
        const bool counted = indirect.count_buffer != BufferId::None;
        if (indirect.buffer != BufferId::None && indirect.count != 0) {
            const std::uint64_t size = std::uint64_t{indirect.count - 1} * indirect.stride + bytes;
            read({.buffer = indirect.buffer,
                  .bytes = {indirect.offset, size},
                  .access = Access::IndirectCommandRead,
                  .grade = counted ? Grade::Bounded : Grade::Exact},
                 Stage::DrawIndirect);
        }
        if (counted) {
            read({.buffer = indirect.count_buffer,
                  .bytes = {indirect.count_offset, sizeof(std::uint32_t)},
                  .access = Access::IndirectCommandRead},
                 Stage::DrawIndirect);
        }
    }

    void add_indices(const Draw& draw, const Geometry& geometry) {
        const BufferRange& bound = geometry.indices;
        if (!draw.indexed || bound.buffer == BufferId::None) {
            return;
        }
        const bool direct = draw.indirect.buffer == BufferId::None;
        const std::uint64_t size = index_bytes(geometry.index_type);
        read({.buffer = bound.buffer,
              .bytes = direct ? within(bound, draw.first * size, draw.count * size)
                              : within(bound, 0, bound.size),
              .access = Access::IndexRead,
              .grade = direct ? Grade::Exact : Grade::Bounded},
             Stage::IndexInput);
    }

    void add_vertices(const Draw& draw, const Geometry& geometry, const RenderState& state,
                      std::uint64_t locations) {
        for (const VertexBinding& binding : state.vertex_bindings) {
            // The bytes of one element that the shader's inputs come from.
            std::uint64_t begin = ~std::uint64_t{0};
            std::uint64_t end = 0;
            for (const VertexAttribute& input : state.vertex_attributes) {
                if (input.binding == binding.binding &&
                    (input.location >= 64 || (locations >> input.location & 1U) != 0)) {
                    begin = std::min<std::uint64_t>(begin, input.offset);
                    end = std::max(end, std::uint64_t{input.offset} +
                                            format_info(input.format).block_bytes);
                }
            }
            if (end == 0 || binding.binding >= geometry.vertices.size() ||
                geometry.vertices[binding.binding].buffer == BufferId::None) {
                continue;
            }
            const BufferRange& bound = geometry.vertices[binding.binding];
            const bool known =
                draw.indirect.buffer == BufferId::None && (binding.per_instance || !draw.indexed);
            const std::uint64_t first = binding.per_instance ? draw.first_instance : draw.first;
            std::uint64_t last = draw.count - 1;
            if (binding.per_instance) {
                last = binding.divisor == 0 ? 0 : (draw.instances - 1) / binding.divisor;
            }
            read({.buffer = bound.buffer,
                  .bytes = known ? within(bound, first * binding.stride + begin,
                                          last * binding.stride + end - begin)
                                 : within(bound, 0, bound.size),
                  .access = Access::VertexAttributeRead,
                  .grade = known ? Grade::Exact : Grade::Bounded},
                 Stage::VertexAttributeInput);
        }
    }

    const Objects& objects;
    ShaderContext context;
    std::unordered_map<PipelineId, PipelineUses> pipelines;
    PassUses pass;
    std::vector<Use> uses;
    bool opaque = false;
};

UseFinder::UseFinder(const Objects& objects) : state_(std::make_unique<State>(objects)) {}
UseFinder::~UseFinder() = default;

std::span<const Use> UseFinder::uses(const Command& command) {
    state_->uses.clear();
    state_->opaque = false;
    std::visit([&](const auto& op) { state_->add(op); }, command.op);
    state_->context.stored.follow(command, state_->uses, state_->opaque);
    return state_->uses;
}

bool UseFinder::last_was_opaque() const { return state_->opaque; }

void UseFinder::take(const Record& record) {
    if (const auto* write = std::get_if<HostWrite>(&record)) {
        state_->context.stored.follow(*write);
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            state_->pipelines.erase(static_cast<PipelineId>(id));
            state_->context.stored.forget(id);
            state_->context.rays.forget(id);
        }
    }
}

} // namespace barrier::sync
