#include "replay/instrument/byte_layout.h"

#include "sync/observe/touches.h"

namespace barrier::replay {

using spv::Op;

ByteLayout::ByteLayout(const sync::SpirvModule& module) : module_(module) {
    for (const sync::SpirvInstruction& instruction : module.instructions()) {
        if (instruction.op == Op::OpGroupMemberDecorate) {
            throw Unobservable("it lays out its buffers by decoration groups");
        }
        if (instruction.op != Op::OpMemberDecorate) {
            continue;
        }
        Member& member = members_[{instruction.id(0), instruction.literal(0)}];
        switch (static_cast<spv::Decoration>(instruction.literal(1))) {
        case spv::Decoration::Offset: member.offset = instruction.literal(2); break;
        case spv::Decoration::MatrixStride:
            member.placed.matrix_stride = instruction.literal(2);
            break;
        case spv::Decoration::RowMajor: member.placed.is_row_major = true; break;
        default: break;
        }
    }
}

ByteLayout::Member ByteLayout::member(const sync::SpirvInstruction& structure,
                                      std::uint32_t index) const {
    const auto found = members_.find({structure.result, index});
    if (found == members_.end()) {
        throw Unobservable("a member of a buffer has no offset");
    }
    Member result = found->second;
    result.placed.type = structure.id(index);
    return result;
}

std::uint64_t ByteLayout::scalar_bytes(std::uint32_t type) const {
    const sync::SpirvInstruction& scalar = module_.definition(type);
    switch (scalar.op) {
    case Op::OpTypeInt:
    case Op::OpTypeFloat: return scalar.literal(0) / 8;
    case Op::OpTypePointer: return sizeof(std::uint64_t);
    case Op::OpTypeVector: return scalar_bytes(scalar.id(0));
    default: throw Unobservable("a buffer holds a type of unknown size");
    }
}

ByteLayout::Member ByteLayout::element(const Placed& whole) const {
    const sync::SpirvInstruction& type = module_.definition(whole.type);
    Member part{0, whole};
    part.placed.type = type.id(0);
    if (type.op == Op::OpTypeMatrix) {
        part.placed.is_in_matrix = true;
        part.offset = whole.matrix_stride == 0 || !whole.is_row_major ? whole.matrix_stride
                                                                      : scalar_bytes(type.id(0));
    } else if (type.op == Op::OpTypeVector) {
        part.offset = whole.is_in_matrix && whole.is_row_major ? whole.matrix_stride
                                                               : scalar_bytes(whole.type);
    } else {
        part.offset = module_.decoration(whole.type, spv::Decoration::ArrayStride).value_or(0);
    }
    if (part.offset == 0) {
        throw Unobservable("an array or a matrix in a buffer has no stride");
    }
    return part;
}

void ByteLayout::add_bytes(const Placed& placed, std::uint64_t offset, ByteReach& reach,
                           std::size_t& steps, int depth) const {
    constexpr std::size_t most_steps = 1 << 18;
    constexpr int most_depth = 64;
    const sync::SpirvInstruction& type = module_.definition(placed.type);
    const auto count = type.op == Op::OpTypeArray ? module_.constant(type.id(1)) : type.literal(0);
    if (++steps > most_steps || depth > most_depth || !count) {
        throw Unobservable("one instruction moves too large a value");
    }
    if (type.op == Op::OpTypeStruct) {
        for (std::uint32_t index = 0; index < type.ids.size(); ++index) {
            const Member part = member(type, index);
            add_bytes(part.placed, offset + part.offset, reach, steps, depth + 1);
        }
    } else if (type.op == Op::OpTypeArray || type.op == Op::OpTypeMatrix ||
               type.op == Op::OpTypeVector) {
        const Member part = element(placed);
        for (std::uint64_t index = 0; index < *count; ++index) {
            add_bytes(part.placed, offset + index * part.offset, reach, steps, depth + 1);
        }
    } else {
        const std::uint64_t size = scalar_bytes(placed.type);
        reach.smallest_scalar = std::min(reach.smallest_scalar, size);
        reach.footprint.push_back({offset, offset + size});
    }
}

ByteReach ByteLayout::reach(std::uint32_t type, std::span<const std::uint32_t> indices) const {
    ByteReach reach;
    Placed placed{type};
    for (const std::uint32_t index : indices) {
        const sync::SpirvInstruction& whole = module_.definition(placed.type);
        const std::optional<std::uint32_t> number = module_.constant(index);
        const bool is_struct = whole.op == Op::OpTypeStruct;
        const Member part =
            is_struct ? member(whole, number.value_or(UINT32_MAX)) : element(placed);
        if (number) {
            reach.offset += part.offset * (is_struct ? 1 : *number);
        } else {
            reach.terms.emplace_back(index, part.offset);
        }
        placed = part.placed;
    }
    std::size_t steps = 0;
    add_bytes(placed, reach.offset, reach, steps, 0);
    sync::join_spans(reach.footprint);
    return reach;
}

} // namespace barrier::replay
