#include "sync/observe/fetches.h"

#include <cstring>

#include "format/formats.h"
#include "sync/uses/geometry.h"

namespace barrier::sync {
namespace {

std::uint64_t argument_bytes(const Draw& draw, bool is_mesh) {
    return is_mesh        ? grid_argument_bytes
           : draw.indexed ? indexed_draw_argument_bytes
                          : draw_argument_bytes;
}

BufferRange arguments_of(const Draw& draw, bool is_mesh) {
    const Indirect& indirect = draw.indirect;
    if (indirect.buffer == BufferId::None || indirect.count == 0) {
        return {};
    }
    return {indirect.buffer, indirect.offset,
            std::uint64_t{indirect.count - 1} * indirect.stride + argument_bytes(draw, is_mesh)};
}

bool is_suspect(const Objects& objects, const Suspects& suspects, const BufferRange& range) {
    return suspects.has(objects, range.buffer, {range.offset, range.size});
}

bool draws_meshes(const Objects& objects, const Draw& draw) {
    return kind_of(objects.get(draw.bindings.pipeline)) == PipelineKind::Mesh;
}

std::uint32_t number_at(std::span<const std::uint8_t> bytes, std::uint64_t offset,
                        std::size_t size = sizeof(std::uint32_t)) {
    std::uint32_t number = 0;
    if (offset + size <= bytes.size()) {
        std::memcpy(&number, &bytes[offset], size);
    }
    return number;
}

Fetched::Runs as_runs(std::vector<Span> spans) {
    join_spans(spans);
    Fetched::Runs runs;
    for (const Span span : spans) {
        runs.emplace_back(span.begin, span.end);
    }
    return runs;
}

/// `indices` holds those of one draw.
void add_vertices(const FetchQuestion& question, std::span<const std::uint8_t> indices,
                  std::int32_t vertex_offset, std::vector<Span>& vertices) {
    const std::uint32_t size = question.index_bytes;
    const std::uint32_t restart = UINT32_MAX >> (32 - 8 * size);
    for (std::size_t at = 0; at + size <= indices.size(); at += size) {
        const std::uint32_t index = number_at(indices, at, size);
        const std::uint64_t vertex = index + static_cast<std::uint32_t>(vertex_offset);
        if (question.restarts && index == restart) {
            continue;
        }
        if (!vertices.empty() && vertices.back().begin <= vertex && vertex <= vertices.back().end) {
            vertices.back().end = std::max(vertices.back().end, vertex + 1);
        } else {
            vertices.push_back({vertex, vertex + 1});
        }
    }
}

/// Adds the same bytes of each of the numbered elements, as far as those lie in the bound range.
void add_elements(Touch& touch, const BufferRange& bound, Span numbers, std::uint64_t stride,
                  Span piece) {
    if (piece.end <= bound.size) {
        const std::uint64_t count =
            stride == 0 ? UINT64_MAX : (bound.size - piece.end) / stride + 1;
        touch.add_each(numbers.within({0, count}), stride,
                       {bound.offset + piece.begin, bound.offset + piece.end});
    }
}

Touch fetch_touch(const BufferRange& bound, Stage stage, Access access) {
    return {{.buffer = bound.buffer, .stage = stage, .access = access, .reads = true}};
}

Touch attribute_touch(const BufferRange& bound, const VertexBinding& binding,
                      const VertexAttribute& input, const Fetched& fetched) {
    Touch touch = fetch_touch(bound, Stage::VertexAttributeInput, Access::VertexAttributeRead);
    const Span piece = span_of(ByteRange{input.offset, format_info(input.format).block_bytes});
    for (auto [first, end] : binding.per_instance ? fetched.instances : fetched.vertices) {
        if (binding.per_instance) {
            end = first + 1 + (binding.divisor == 0 ? 0 : (end - first - 1) / binding.divisor);
        }
        add_elements(touch, bound, {first, end}, binding.stride, piece);
    }
    return touch;
}

} // namespace

std::optional<FetchQuestion> fetch_question(const Objects& objects, const Suspects& suspects,
                                            const Draw& draw, std::uint64_t input_locations) {
    const Indirect& indirect = draw.indirect;
    // A draw from transform feedback reads a count of bytes, and no arguments.
    if ((indirect.buffer == BufferId::None && !draw.indexed) || indirect.vertex_bytes != 0) {
        return std::nullopt;
    }
    const bool is_mesh = draws_meshes(objects, draw);
    const Geometry* geometry = is_mesh ? nullptr : objects.find(draw.geometry);
    const auto matters = [&](const BufferRange& range) {
        return is_suspect(objects, suspects, range);
    };
    if (!matters(arguments_of(draw, is_mesh)) &&
        (geometry == nullptr ||
         (!matters(geometry->indices) && std::ranges::none_of(geometry->vertices, matters)))) {
        return std::nullopt;
    }
    FetchQuestion question{.draw = draw,
                           .restarts = objects.get(draw.state).primitive_restart,
                           .is_mesh = is_mesh,
                           .input_locations = input_locations};
    question.draw.bindings = {};
    question.ranges[FetchQuestion::Count] = {indirect.count_buffer, indirect.count_offset, 4};
    question.ranges[FetchQuestion::Arguments] = arguments_of(draw, is_mesh);
    if (geometry != nullptr && draw.indexed) {
        const ByteRange indices = bytes_of_indices(
            *geometry, indirect.buffer != BufferId::None
                           ? Span{0, UINT32_MAX}
                           : Span{draw.first, std::uint64_t{draw.first} + draw.count});
        question.index_bytes = index_bytes(geometry->index_type);
        question.ranges[FetchQuestion::Indices] = {geometry->indices.buffer, indices.offset,
                                                   indices.size};
    }
    return question;
}

Fetched follow_fetches(const FetchQuestion& question,
                       const std::array<std::span<const std::uint8_t>, 3>& bytes) {
    const Draw& draw = question.draw;
    const Indirect& indirect = draw.indirect;
    const bool is_direct = indirect.buffer == BufferId::None;
    Fetched fetched{.draws = is_direct ? 1 : indirect.count,
                    .input_locations = question.input_locations};
    if (indirect.count_buffer != BufferId::None) {
        fetched.draws = std::min(fetched.draws, number_at(bytes[FetchQuestion::Count], 0));
    }
    std::vector<Span> indices;
    std::vector<Span> vertices;
    for (std::uint64_t index = 0; index < fetched.draws && !question.is_mesh; ++index) {
        const auto argument = [&](std::uint64_t word, std::uint32_t direct) {
            return is_direct ? direct
                             : number_at(bytes[FetchQuestion::Arguments],
                                         index * indirect.stride + word * 4);
        };
        const std::uint64_t first = argument(2, draw.first);
        const Span elements{first, first + argument(0, draw.count)};
        const std::uint64_t first_instance = argument(draw.indexed ? 4 : 3, draw.first_instance);
        const std::uint32_t instances = argument(1, draw.instances);
        if (elements.empty() || instances == 0) {
            continue;
        }
        // A divisor counts from each draw's first instance, so these are not joined.
        fetched.instances.emplace_back(first_instance, first_instance + instances);
        (draw.indexed ? indices : vertices).push_back(elements);
        const std::span<const std::uint8_t> all = bytes[FetchQuestion::Indices];
        const Span own = is_direct ? Span{0, all.size()}
                                   : Span{elements.begin * question.index_bytes,
                                          elements.end * question.index_bytes}
                                         .within({0, all.size()});
        if (!own.empty()) {
            add_vertices(question, all.subspan(own.begin, own.size()),
                         static_cast<std::int32_t>(argument(3, draw.vertex_offset)), vertices);
        }
    }
    fetched.indices = as_runs(std::move(indices));
    fetched.vertices = as_runs(std::move(vertices));
    return fetched;
}

void append_fetch_touches(const Objects& objects, const Suspects& suspects, const Draw& draw,
                          const Fetched& fetched, std::vector<Touch>& touches) {
    const bool is_mesh = draws_meshes(objects, draw);
    if (const BufferRange arguments = arguments_of(draw, is_mesh);
        is_suspect(objects, suspects, arguments)) {
        touches.push_back(fetch_touch(arguments, Stage::DrawIndirect, Access::IndirectCommandRead));
        add_elements(touches.back(), arguments, {0, fetched.draws}, draw.indirect.stride,
                     {0, argument_bytes(draw, is_mesh)});
    }
    if (const BufferRange count{draw.indirect.count_buffer, draw.indirect.count_offset, 4};
        is_suspect(objects, suspects, count)) {
        touches.push_back(fetch_touch(count, Stage::DrawIndirect, Access::IndirectCommandRead));
        touches.back().add(span_of(count));
    }
    const Geometry* geometry = is_mesh ? nullptr : objects.find(draw.geometry);
    if (geometry == nullptr) {
        return;
    }
    if (is_suspect(objects, suspects, geometry->indices)) {
        touches.push_back(fetch_touch(geometry->indices, Stage::IndexInput, Access::IndexRead));
        for (const auto& [first, end] : fetched.indices) {
            touches.back().add(span_of(bytes_of_indices(*geometry, {first, end})));
        }
    }
    const RenderState& state = objects.get(draw.state);
    for (const VertexBinding& binding : state.vertex_bindings) {
        if (binding.binding >= geometry->vertices.size() ||
            !is_suspect(objects, suspects, geometry->vertices[binding.binding])) {
            continue;
        }
        for (const VertexAttribute& input : state.vertex_attributes) {
            if (input.binding == binding.binding && is_fetched(input, fetched.input_locations)) {
                touches.push_back(
                    attribute_touch(geometry->vertices[binding.binding], binding, input, fetched));
            }
        }
    }
}

} // namespace barrier::sync
