#include "sync/uses/geometry.h"

#include <cstring>

#include "format/formats.h"

namespace barrier::sync {
namespace {

/// Past this many draws in one call, their arguments count as unknown.
constexpr std::uint32_t most_followed_draws = 1024;

/// The part of a bound range from `offset` on, `size` bytes at the most.
ByteRange within(const BufferRange& bound, std::uint64_t offset, std::uint64_t size) {
    offset = std::min(offset, bound.size);
    return {bound.offset + offset, std::min(size, bound.size - offset)};
}

/// The bytes of one element that the shader's inputs come from.
Span fetched_bytes(const RenderState& state, std::uint32_t binding, std::uint64_t locations) {
    Span bytes{UINT64_MAX, 0};
    for (const VertexAttribute& input : state.vertex_attributes) {
        if (input.binding == binding && is_fetched(input, locations)) {
            bytes.begin = std::min<std::uint64_t>(bytes.begin, input.offset);
            bytes.end = std::max(bytes.end, std::uint64_t{input.offset} +
                                                format_info(input.format).block_bytes);
        }
    }
    return bytes;
}

struct DrawArguments {
    std::uint32_t count = 0;
    std::uint32_t instances = 0;
    std::uint32_t first = 0;
    std::int32_t vertex_offset = 0;
    std::uint32_t first_instance = 0;
};

template <std::size_t N>
std::optional<std::array<std::uint32_t, N>> words_at(const KnownBytes& known, BufferId buffer,
                                                     std::uint64_t offset) {
    std::array<std::uint32_t, N> words{};
    const auto bytes = known.at(buffer, {offset, sizeof words});
    if (!bytes) {
        return std::nullopt;
    }
    std::memcpy(words.data(), bytes->data(), sizeof words);
    return words;
}

std::optional<std::vector<DrawArguments>> indirect_arguments(const KnownBytes& known,
                                                             const Draw& draw) {
    const Indirect& indirect = draw.indirect;
    std::uint32_t count = indirect.count;
    if (indirect.count_buffer != BufferId::None) {
        const auto stored = words_at<1>(known, indirect.count_buffer, indirect.count_offset);
        count = stored ? std::min(count, (*stored)[0]) : UINT32_MAX;
    }
    if (count > most_followed_draws || indirect.vertex_bytes != 0) {
        return std::nullopt;
    }
    std::vector<DrawArguments> all;
    for (std::uint64_t index = 0; index < count; ++index) {
        const std::uint64_t offset = indirect.offset + index * indirect.stride;
        if (const auto five =
                draw.indexed ? words_at<5>(known, indirect.buffer, offset) : std::nullopt) {
            all.push_back({(*five)[0], (*five)[1], (*five)[2],
                           static_cast<std::int32_t>((*five)[3]), (*five)[4]});
        } else if (const auto four =
                       draw.indexed ? std::nullopt : words_at<4>(known, indirect.buffer, offset)) {
            all.push_back({(*four)[0], (*four)[1], (*four)[2], 0, (*four)[3]});
        } else {
            return std::nullopt;
        }
    }
    return all;
}

} // namespace

std::uint32_t index_bytes(IndexType type) {
    return type == IndexType::Uint32 ? 4 : type == IndexType::Uint16 ? 2 : 1;
}

ByteRange bytes_of_indices(const Geometry& geometry, Span indices) {
    const std::uint64_t size = index_bytes(geometry.index_type);
    return within(geometry.indices, indices.begin * size, indices.size() * size);
}

const std::vector<GeometryUses::Fetch>&
GeometryUses::fetches(const Draw& draw, const Geometry& geometry, bool restarts) {
    fetches_.clear();
    const auto follow = [&](const DrawArguments& given) {
        const Span elements{given.first, std::uint64_t{given.first} + given.count};
        Fetch& fetch = fetches_.emplace_back(Fetch{
            elements, elements,
            Span{given.first_instance, std::uint64_t{given.first_instance} + given.instances}});
        if (given.instances == 0 || given.count == 0) {
            fetch = {Span{}, Span{}, Span{}};
        } else if (draw.indexed) {
            fetch.vertices = known_ == nullptr || geometry.indices.buffer == BufferId::None
                                 ? std::nullopt
                                 : known_->index_span(geometry.indices.buffer,
                                                      bytes_of_indices(geometry, elements),
                                                      index_bytes(geometry.index_type), restarts);
            if (fetch.vertices && !fetch.vertices->empty()) {
                const auto moved = [&](std::uint64_t index) {
                    return static_cast<std::uint64_t>(std::max<std::int64_t>(
                        static_cast<std::int64_t>(index) + given.vertex_offset, 0));
                };
                fetch.vertices = Span{moved(fetch.vertices->begin), moved(fetch.vertices->end)};
            }
        }
    };
    if (draw.indirect.buffer == BufferId::None) {
        follow({draw.count, draw.instances, draw.first, draw.vertex_offset, draw.first_instance});
    } else if (const auto all =
                   known_ != nullptr ? indirect_arguments(*known_, draw) : std::nullopt;
               all && !all->empty()) {
        std::for_each(all->begin(), all->end(), follow);
    } else {
        fetches_.emplace_back();
    }
    return fetches_;
}

void GeometryUses::add(Use use, const BufferRange& bound, std::optional<ByteRange> part,
                       bool by_data, std::vector<Use>& uses) {
    use.buffer = bound.buffer;
    use.reads = true;
    use.grade = by_data ? Grade::Bounded : Grade::Exact;
    if (!part ||
        (by_data && listed_.emplace(bound.buffer, bound.offset, bound.size, use.stage).second)) {
        use.bytes = {bound.offset, bound.size};
        uses.emplace_back(use).caveat = part ? Caveat::OtherData : Caveat::Sparse;
    }
    if (part && part->size != 0) {
        use.bytes = *part;
        uses.push_back(use);
    }
}

void GeometryUses::draw(const Draw& draw, const Geometry& geometry, const RenderState& state,
                        std::uint64_t locations, std::vector<Use>& uses) {
    const bool indirect = draw.indirect.buffer != BufferId::None;
    for (const Fetch& fetch : fetches(draw, geometry, state.primitive_restart)) {
        if (draw.indexed && geometry.indices.buffer != BufferId::None) {
            add({.stage = Stage::IndexInput, .access = Access::IndexRead}, geometry.indices,
                fetch.indices ? std::optional(bytes_of_indices(geometry, *fetch.indices))
                              : std::nullopt,
                indirect, uses);
        }
        for (const VertexBinding& binding : state.vertex_bindings) {
            const Span element = fetched_bytes(state, binding.binding, locations);
            if (element.empty() || binding.binding >= geometry.vertices.size() ||
                geometry.vertices[binding.binding].buffer == BufferId::None) {
                continue;
            }
            const BufferRange& bound = geometry.vertices[binding.binding];
            const std::optional<Span>& numbers =
                binding.per_instance ? fetch.instances : fetch.vertices;
            std::optional<ByteRange> part;
            if (numbers && numbers->empty()) {
                part.emplace();
            } else if (numbers) {
                const std::uint64_t last = !binding.per_instance ? numbers->size() - 1
                                           : binding.divisor == 0
                                               ? 0
                                               : (numbers->size() - 1) / binding.divisor;
                part = within(bound, numbers->begin * binding.stride + element.begin,
                              last * binding.stride + element.size());
            }
            add({.stage = Stage::VertexAttributeInput, .access = Access::VertexAttributeRead},
                bound, part, indirect || (draw.indexed && !binding.per_instance), uses);
        }
    }
}

} // namespace barrier::sync
