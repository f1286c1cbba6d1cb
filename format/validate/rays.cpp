// Acceleration structures and shader tables.
#include "format/validate/support.h"

namespace barrier::validation {
namespace {

constexpr std::uint64_t box_bytes = 24;
constexpr std::uint64_t transform_bytes = 48;

/// `role` is like "its vertices".
void require_holding(const BufferRange& range, std::uint64_t bytes, std::uint64_t alignment,
                     const char* role, const Objects& objects) {
    if (bytes == 0 && range.size == 0 && range.buffer == BufferId::None) {
        return;
    }
    const Buffer* buffer = objects.find(range.buffer);
    if (buffer == nullptr) {
        reject("there is no buffer for {}", role);
    }
    require_bytes(*buffer, {range.offset, range.size}, "it names");
    if (range.size < bytes) {
        reject("{} bytes are given for {}, and it takes {}", range.size, role, bytes);
    }
    if (range.offset % alignment != 0) {
        reject("the offset of {} is {}, which is no multiple of {}", role, range.offset, alignment);
    }
}

std::uint64_t strided(std::uint64_t count, std::uint64_t stride, std::uint64_t last) {
    return count == 0 ? 0 : (count - 1) * stride + last;
}

void validate_triangles(const BuildInput& input, const Objects& objects) {
    const FormatInfo& format = format_info(input.vertex_format);
    if (aspects_of(input.vertex_format) != Aspect::Color || format.block != Extent3{1, 1, 1}) {
        reject("a vertex can't have format {}", to_string(input.vertex_format));
    }
    require_holding(input.data, strided(input.vertex_count, input.stride, format.block_bytes), 1,
                    "its vertices", objects);
    const std::uint64_t corners = std::uint64_t{input.count} * 3;
    if (input.indices.buffer == BufferId::None) {
        require(corners <= input.vertex_count, "it has fewer vertices than its triangles take");
    } else {
        require(input.index_type <= IndexType::Uint32, "its indices are not Uint16 or Uint32");
        const std::uint64_t size = input.index_type == IndexType::Uint16 ? 2 : 4;
        require_holding(input.indices, corners * size, size, "its indices", objects);
    }
    if (input.transform.buffer != BufferId::None) {
        require_holding(input.transform, transform_bytes, 16, "its transform", objects);
    }
}

} // namespace

void validate_object(const Structure& structure, const Objects& objects) {
    require_holding(structure.storage, 1, 1, "its storage", objects);
}

void validate_op(const BuildStructure& build, const Objects& objects) {
    const Structure& built = need(objects, build.dst, "the structure");
    require_holding(build.scratch, 0, 1, "its scratch space", objects);
    require(build.src == StructureId::None || any(build.flags & BuildFlags::AllowUpdate),
            "an update needs the flag AllowUpdate");
    require(!built.top_level ||
                (build.inputs.size() == 1 && build.inputs[0].primitive == Primitive::Instances),
            "a top-level structure is built from one input of instances");
    std::uint64_t primitives = 0;
    for (const BuildInput& input : build.inputs) {
        require(input.primitive == build.inputs[0].primitive, "its inputs are of different kinds");
        require_at_most(primitives += input.count, limits::structure_primitives,
                        "its primitive count");
        require_at_most(input.stride, UINT32_MAX, "a stride");
        require(input.primitive == Primitive::Triangles ||
                    (input.indices.buffer == BufferId::None &&
                     input.transform.buffer == BufferId::None),
                "only triangles have indices and a transform");
        if (input.primitive == Primitive::Triangles) {
            validate_triangles(input, objects);
        } else if (input.primitive == Primitive::Boxes) {
            require(input.stride % 8 == 0, "the stride of its boxes is no multiple of 8");
            require_holding(input.data, strided(input.count, input.stride, box_bytes), 8,
                            "its boxes", objects);
        } else {
            require(build.inputs.size() == 1, "instances come in one input");
            require_holding(input.data, input.count * instance_bytes, 16, "its instances", objects);
        }
    }
    for (const StructureId instanced : build.instanced) {
        require(!need(objects, instanced, "an instanced structure").top_level &&
                    instanced != build.dst,
                "an instance can't be of a top-level structure");
    }
}

void validate_op(const CopyStructure& copy, const Objects& objects) {
    need(objects, copy.src, "the copy's source");
    need(objects, copy.dst, "the copy's destination");
    require(copy.src != copy.dst, "a structure is copied onto itself");
}

void validate_op(const QueryStructures& query, const Objects& objects) {
    const QueryPool& pool = need(objects, query.pool, "the query pool");
    require_at_most(query.structures.size(), limits::queries, "its structure count");
    require_queries(pool, query.first, static_cast<std::uint32_t>(query.structures.size()));
    if (!measures_structures(pool.type)) {
        reject("the command doesn't suit a pool of {} queries", to_string(pool.type));
    }
    for (const StructureId structure : query.structures) {
        need(objects, structure, "a structure");
    }
}

void validate_shader_tables(const TraceRays& rays, const Objects& objects) {
    require(rays.tables.size() == 4, "it must have four shader tables");
    require_holding(rays.tables[0].records, group_handle_bytes, 4, "the ray generation record",
                    objects);
    for (const ShaderTable& table : rays.tables) {
        require_holding(table.records, 0, 4, "a shader table", objects);
        require_at_most(table.stride, limits::shader_record_bytes, "a shader table's stride");
        require(table.stride % 4 == 0 && (table.stride == 0 || table.stride >= group_handle_bytes),
                "a shader table's stride is 0, or a multiple of 4 that holds a handle");
    }
}

} // namespace barrier::validation
