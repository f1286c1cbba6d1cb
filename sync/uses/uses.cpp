#include "sync/uses/uses.h"

#include <algorithm>

#include "format/commands.h"
#include "format/formats.h"
#include "sync/uses/geometry.h"
#include "sync/uses/padded_rows.h"
#include "sync/uses/passes.h"
#include "sync/uses/pipelines.h"

namespace barrier::sync {
namespace {

bool has_work(Extent3 grid, const Indirect& indirect) {
    return indirect.buffer != BufferId::None ||
           std::min({grid.width, grid.height, grid.depth}) != 0;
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
    State(const Objects& of, std::optional<Contract> judged)
        : objects(of), contract(judged), context(of), known(of),
          geometry(judged ? &known : nullptr), pass(judged == Contract::Vulkan) {}

    // There is no catch-all, so a new command doesn't compile until its accesses are stated.
    template <OneOf<SetEvent, ResetEvent, BeginLabel, EndLabel, InsertLabel, ResetQueries,
                    BeginQuery, EndQuery, WriteTimestamp>
                  Op>
    void add(const Op& /*touches no buffer and no image*/) {}

    void add(const Unsupported& /*call*/) { opaque = true; }
    void add(const Barrier& /*barrier*/) { restart_lists(); }
    void add(const WaitEvent& /*wait*/) { restart_lists(); }
    void add(const BuildStructure& build) { context.rays.build(build, uses); }
    void add(const CopyStructure& copy) { context.rays.copy(copy, uses); }
    void add(const QueryStructures& query) { context.rays.query(query, uses); }
    void add(const ClearAttachments& clear) { pass.clear(clear, uses); }

    void add(const BeginFeedback& begin) {
        feedback.clear();
        for (std::size_t binding = 0; binding < begin.targets.size(); ++binding) {
            const BufferRange& target = begin.targets[binding];
            // Where it goes on from a counter, it leaves alone what earlier draws have appended.
            const bool resumes =
                binding < begin.counters.size() && begin.counters[binding].buffer != BufferId::None;
            if (target.buffer != BufferId::None) {
                feedback.push_back({.buffer = target.buffer,
                                    .bytes = {target.offset, target.size},
                                    .stage = Stage::TransformFeedback,
                                    .access = Access::TransformFeedbackWrite,
                                    .grade = resumes ? Grade::Possible : Grade::Bounded,
                                    .writes = true});
            }
        }
        add_counters(begin.counters, false);
    }

    void add(const EndFeedback& end) {
        feedback.clear();
        add_counters(end.counters, true);
    }

    void add_counters(const std::vector<BufferRange>& counters, bool writes) {
        for (const BufferRange& counter : counters) {
            if (counter.buffer != BufferId::None) {
                uses.push_back({.buffer = counter.buffer,
                                .bytes = {counter.offset, sizeof(std::uint32_t)},
                                .stage = Stage::TransformFeedback,
                                .access = writes ? Access::TransformFeedbackCounterWrite
                                                 : Access::TransformFeedbackCounterRead,
                                .reads = !writes,
                                .writes = writes,
                                .overwrites = writes});
            }
        }
    }

    void add(const Condition& condition) {
        read({.buffer = condition.buffer,
              .bytes = {condition.offset, sizeof(std::uint32_t)},
              .access = Access::ConditionalRenderingRead},
             Stage::ConditionalRendering);
    }

    void add(const BeginPass& begin) {
        pass.begin(objects, begin, uses);
        restart_lists();
        context.in_pass = true;
    }

    void restart_lists() {
        context.tables_read.clear();
        geometry.restart();
    }

    void add(const EndPass& /*end*/) {
        pass.end(uses);
        feedback.clear();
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
        // The first draw stands for all, as they append in order.
        uses.insert(uses.end(), feedback.begin(), feedback.end());
        feedback.clear();
        if (const Geometry* bound = mesh ? nullptr : objects.find(draw.geometry)) {
            geometry.draw(draw, *bound, state, shaders.input_locations, uses);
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

    /// Whoever needs contents needs the exact rows.
    std::vector<Use> rows_of(BufferId buffer, const Image& image, const BufferImageCopy& region) {
        if (contract) {
            return padded_rows.uses(buffer, image.format, region);
        }
        std::vector<Use> rows;
        for (const ByteRange& bytes : copy_ranges(image.format, region)) {
            rows.push_back({.buffer = buffer, .bytes = bytes});
        }
        return rows;
    }

    void add(const CopyBufferToImage& copy) {
        const Image& image = objects.get(copy.image);
        for (const BufferImageCopy& region : copy.regions) {
            for (const Use& row : rows_of(copy.buffer, image, region)) {
                read(row, Stage::Copy);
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
            for (const Use& row : rows_of(copy.buffer, image, region)) {
                write(row, Stage::Copy);
                uses.back().overwrites = row.grade == Grade::Exact;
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
            if (blit.filter != Filter::Nearest) {
                add_filter_border(blit.filter == Filter::Linear ? 1 : 2);
            }
            write(between(blit.dst, region.dst_layers, region.dst_from, region.dst_to), Stage::Blit,
                  blit.dst_layout);
        }
    }

    /// A filter clamps to the edge of the image, not to that of the region that was read last.
    void add_filter_border(std::int32_t texels) {
        Use border = uses.back();
        for (std::int32_t Offset3::*axis : {&Offset3::x, &Offset3::y, &Offset3::z}) {
            border.box.from.*axis = std::max(border.box.from.*axis - texels, 0);
            border.box.to.*axis = std::min(border.box.to.*axis, Box::edge - texels) + texels;
        }
        if (border.box != uses.back().box) {
            border.grade = Grade::Possible;
            uses.push_back(border);
        }
    }

    /// On D3D12, two writes to one buffer may corrupt each other even where they lie apart. So may
    /// two to a simultaneous-access texture, which is in the layout General.
    void add_rewrites() {
        bool has_copy = false;
        for (std::size_t index = 0, count = uses.size(); index < count; ++index) {
            Use whole = uses[index];
            const bool copies = whole.stage == Stage::Copy;
            const Buffer* buffer = objects.find(whole.buffer);
            if (!whole.writes || (copies && std::exchange(has_copy, true))) {
                continue;
            }
            if (buffer != nullptr && whole.bytes.size != buffer->size && (copies || is_d3d12)) {
                whole.bytes = {0, buffer->size};
                uses.push_back(as_rewrite(whole, copies ? Caveat::Rewrite : Caveat::Precaution));
            } else if (buffer == nullptr && is_d3d12 && whole.layout == Layout::General &&
                       std::exchange(whole.box, {}) != Box{}) {
                uses.push_back(as_rewrite(whole, Caveat::Precaution));
            }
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
            analyze_ahead(objects, std::exchange(new_pipelines, {}));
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
        if (indirect.buffer != BufferId::None && indirect.vertex_bytes != 0) {
            read({.buffer = indirect.buffer,
                  .bytes = {indirect.offset, sizeof(std::uint32_t)},
                  .access = Access::TransformFeedbackCounterRead},
                 Stage::DrawIndirect);
        } else if (indirect.buffer != BufferId::None && indirect.count != 0) {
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

    const Objects& objects;
    std::optional<Contract> contract;
    ShaderContext context;
    KnownBytes known;
    GeometryUses geometry;
    std::unordered_map<PipelineId, PipelineUses> pipelines;
    std::vector<PipelineId> new_pipelines;
    PassUses pass;
    std::vector<Use> feedback;
    std::vector<Use> uses;
    bool opaque = false;
    bool is_d3d12 = false;
    PaddedRows padded_rows;
};

UseFinder::UseFinder(const Objects& objects)
    : state_(std::make_unique<State>(objects, std::nullopt)) {}
UseFinder::UseFinder(const Objects& objects, Contract contract)
    : state_(std::make_unique<State>(objects, contract)) {}
UseFinder::~UseFinder() = default;

std::span<const Use> UseFinder::uses(const Command& command) {
    state_->uses.clear();
    state_->opaque = false;
    std::visit([&](const auto& op) { state_->add(op); }, command.op);
    if (const Condition* condition = condition_of(command.op)) {
        state_->add(*condition);
    }
    state_->context.stored.follow(command, state_->uses, state_->opaque);
    if (state_->contract) {
        state_->known.follow(command, state_->uses, state_->opaque);
    }
    if (state_->contract == Contract::Isolated) {
        state_->add_rewrites();
    }
    return state_->uses;
}

void UseFinder::follow_d3d12(bool is_d3d12) { state_->is_d3d12 = is_d3d12; }

bool UseFinder::last_was_opaque() const { return state_->opaque; }

void UseFinder::take(const Record& record) {
    if (const auto* pipeline = std::get_if<Pipeline>(&record); pipeline && state_->contract) {
        state_->new_pipelines.push_back(pipeline->id);
    } else if (const auto* write = std::get_if<HostWrite>(&record)) {
        state_->context.stored.follow(*write);
        if (state_->contract) {
            state_->known.follow(*write);
        }
    } else if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            state_->padded_rows.forget(static_cast<BufferId>(id));
            state_->pipelines.erase(static_cast<PipelineId>(id));
            state_->context.stored.forget(id);
            state_->context.rays.forget(id);
            state_->known.forget(id);
        }
    }
}

} // namespace barrier::sync
