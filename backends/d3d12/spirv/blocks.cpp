// A uniform block becomes a constant buffer of uint4, and a storage block a texel buffer of uint.
#include "backends/d3d12/spirv/passes.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <spirv_cross/GLSL.std.450.h>

namespace barrier::backends::d3d12::spirv {
namespace {

constexpr std::uint32_t most_constant_vectors = 4096;
constexpr std::uint32_t coherent_accesses = std::uint32_t{spv::MemoryAccessVolatileMask} |
                                            spv::MemoryAccessMakePointerAvailableMask |
                                            spv::MemoryAccessMakePointerVisibleMask;

/// What a pointer into a block points at. All sizes are in words.
struct BlockPlace {
    std::uint32_t shader_register = 0;
    Id type = 0;
    /// The offset is the sum of these, of which the first counts in fours. An id may be 0.
    Id vectors = 0;
    Id words = 0;
    std::uint32_t fixed = 0;
    /// Between the columns of a matrix, and between the components of a vector.
    std::uint32_t column_step = 0;
    std::uint32_t component_step = 1;
    bool coherent = false;
};

class BlockLowering {
public:
    BlockLowering(Module& module, const StageSlots& stage) : m_(module), stage_(stage) {}

    void run() {
        Words blocks;
        for (const Instruction& each : m_.globals) {
            if (each.op == OpVariable && add_block(each)) {
                blocks.push_back(each.id);
            }
        }
        const Id last_old = m_.new_id();
        m_.rewrite([&](Instruction& each) { return replace(each); });
        for (const Id block : blocks) {
            m_.remove_variable(block);
        }
        remove_open_types();
        m_.undecorate_if([&](Id id, spv::Decoration kind) {
            const bool is_layout =
                kind == spv::DecorationOffset ||
                (kind >= spv::DecorationBlock && kind <= spv::DecorationMatrixStride);
            return id < last_old && is_layout;
        });
    }

private:
    /// HLSL can't declare an array without a length, even if nothing uses it.
    void remove_open_types() {
        std::set<Id> open;
        for (const Instruction& each : m_.globals) {
            const bool wraps =
                each.op == OpTypeArray || each.op == OpTypeStruct || each.op == OpTypePointer;
            if (each.op == OpTypeRuntimeArray ||
                (wraps && !each.operands.empty() &&
                 open.contains(each.op == OpTypeArray ? each.operands[0] : each.operands.back()))) {
                open.insert(each.id);
            }
        }
        std::erase_if(m_.globals, [&](const Instruction& each) { return open.contains(each.id); });
    }

    bool add_block(const Instruction& variable) {
        const std::uint32_t storage = variable.operands.at(0);
        if (storage != spv::StorageClassUniform && storage != spv::StorageClassStorageBuffer &&
            storage != spv::StorageClassPushConstant) {
            return false;
        }
        const BlockPlace place{.shader_register = m_.decoration(variable.id, spv::DecorationBinding)
                                                      .value_or(push_constants_register),
                               .type = m_.pointee(variable.id),
                               .coherent = is_coherent(variable.id, Module::whole)};
        places_[variable.id] = place;
        if (is_constants(place)) {
            std::uint32_t& vectors = vectors_[place.shader_register];
            vectors =
                std::clamp((end_of(place) + 3) / 4, std::max(vectors, 1U), most_constant_vectors);
        }
        return true;
    }

    [[nodiscard]] bool is_coherent(Id id, std::uint32_t member) const {
        return m_.decoration(id, spv::DecorationCoherent, member) ||
               m_.decoration(id, spv::DecorationVolatile, member);
    }

    [[nodiscard]] bool is_constants(const BlockPlace& place) const {
        return place.shader_register == push_constants_register ||
               slot_at(stage_, place.shader_register).kind == SlotKind::Constants;
    }

    [[nodiscard]] bool is_scalar(Id type) const {
        return m_[type].op == OpTypeInt || m_[type].op == OpTypeFloat;
    }

    [[nodiscard]] std::uint32_t step_of(const BlockPlace& place) const {
        switch (m_[place.type].op) {
        case OpTypeVector: return place.component_step;
        case OpTypeMatrix: return place.column_step;
        default: return m_.decoration(place.type, spv::DecorationArrayStride).value_or(0) / 4;
        }
    }

    [[nodiscard]] BlockPlace part_of(BlockPlace place, std::uint32_t index) const {
        const Id outer = place.type;
        if (m_[outer].op == OpTypeStruct) {
            const auto words = [&](spv::Decoration kind) {
                return m_.decoration(outer, kind, index).value_or(0) / 4;
            };
            place.fixed += words(spv::DecorationOffset);
            place.column_step = words(spv::DecorationMatrixStride);
            place.component_step = 1;
            if (place.column_step != 0 && m_.decoration(outer, spv::DecorationRowMajor, index)) {
                std::swap(place.column_step, place.component_step);
            }
            place.coherent |= is_coherent(outer, index);
        } else {
            place.fixed += index * step_of(place);
        }
        place.type = m_.part_type(outer, index);
        return place;
    }

    [[nodiscard]] std::uint32_t end_of(const BlockPlace& place) const {
        if (is_scalar(place.type)) {
            return place.fixed + 1;
        }
        if (m_[place.type].op == OpTypeRuntimeArray) {
            return 4 * most_constant_vectors;
        }
        const std::uint32_t count = m_.part_count(place.type);
        std::uint32_t end = 0;
        for (std::uint32_t index = m_[place.type].op == OpTypeStruct ? 0 : count - 1; index < count;
             ++index) {
            end = std::max(end, end_of(part_of(place, index)));
        }
        return end;
    }

    Id times(Id value, std::uint32_t factor) {
        return value == 0 || factor == 1 ? value : m_.apply(OpIMul, value, m_.number(factor));
    }

    Id plus(Id one, Id other) {
        return one == 0 ? other : other == 0 ? one : m_.apply(OpIAdd, one, other);
    }

    Id plus_fixed(Id value, std::uint32_t fixed) {
        return value != 0 && fixed == 0 ? value : plus(value, m_.number(fixed));
    }

    BlockPlace follow(BlockPlace place, Id index) {
        if (const auto fixed = m_.known(index)) {
            return part_of(place, *fixed);
        }
        const std::uint32_t step = step_of(place);
        const bool in_fours = step % 4 == 0 && is_constants(place);
        Id& sum = in_fours ? place.vectors : place.words;
        sum = plus(sum, times(m_.cast(m_.uints(), index), in_fours ? step / 4 : step));
        return part_of(place, 0);
    }

    Id word_index(const BlockPlace& place) {
        return plus_fixed(plus(times(place.vectors, 4), place.words), place.fixed);
    }

    Id vector_at(const BlockPlace& place, Id index) {
        return load_constants(m_, place.shader_register, vectors_.at(place.shader_register), index);
    }

    Id texel_buffer(const BlockPlace& place) {
        const bool unordered = slot_at(stage_, place.shader_register).unordered;
        const Id type = m_.shared(OpTypeImage, 0,
                                  {m_.uints(), spv::DimBuffer, 0, 0, 0, unordered ? 2U : 1U,
                                   unordered ? spv::ImageFormatR32ui : spv::ImageFormatUnknown});
        const Id buffer = m_.variable(spv::StorageClassUniformConstant, type,
                                      fmt::format("words{}", place.shader_register));
        m_.decorate(buffer, spv::DecorationBinding, {place.shader_register});
        if (unordered && place.coherent) {
            m_.decorate(buffer, spv::DecorationCoherent);
        }
        return buffer;
    }

    Id read_word(const BlockPlace& place) {
        const Id index = word_index(place);
        if (!is_constants(place)) {
            const bool unordered = slot_at(stage_, place.shader_register).unordered;
            return m_.part(m_.emit(unordered ? OpImageRead : OpImageFetch, m_.uints(4),
                                   {m_.load(texel_buffer(place)), index}),
                           0);
        }
        const Id four = vector_at(place, m_.apply(OpShiftRightLogical, index, m_.number(2)));
        return m_.emit(OpVectorExtractDynamic, m_.uints(),
                       {four, m_.apply(OpBitwiseAnd, index, m_.number(3))});
    }

    Id read(const BlockPlace& place) {
        const std::uint32_t count = m_.part_count(place.type);
        const bool is_run = is_scalar(place.type) ||
                            (m_[place.type].op == OpTypeVector && place.component_step == 1);
        if (is_run && is_constants(place) && place.words == 0 && place.fixed % 4 + count <= 4) {
            const Id four = vector_at(place, plus_fixed(place.vectors, place.fixed / 4));
            return m_.cast(place.type, m_.slice(four, place.fixed % 4, count));
        }
        if (is_scalar(place.type)) {
            return m_.cast(place.type, read_word(place));
        }
        Words parts;
        for (std::uint32_t index = 0; index < count; ++index) {
            parts.push_back(read(part_of(place, index)));
        }
        return m_.emit(OpCompositeConstruct, place.type, parts);
    }

    void write(const BlockPlace& place, Id value) {
        if (is_scalar(place.type)) {
            m_.emit(OpImageWrite,
                    {m_.load(texel_buffer(place)), word_index(place), m_.cast(m_.uints(), value)});
            return;
        }
        for (std::uint32_t index = 0; index < m_.part_count(place.type); ++index) {
            write(part_of(place, index), m_.part(value, index));
        }
    }

    Id texel_pointer(const BlockPlace& place, Id index) {
        return m_.emit(OpImageTexelPointer, m_.pointer(spv::StorageClassImage, m_.uints()),
                       {texel_buffer(place), index, m_.number(0)});
    }

    /// The words are unsigned, so a signed minimum or maximum takes a loop.
    Id signed_extreme(const BlockPlace& place, GLSLstd450 which) {
        return m_.function(m_.uints(), {m_.uints(), m_.uints()}, [&](const Words& given) {
            const Id seen = m_.variable(spv::StorageClassPrivate, m_.uints());
            const Id start = m_.new_id();
            const Id body = m_.new_id();
            const Id again = m_.new_id();
            const Id end = m_.new_id();
            m_.store(seen, m_.number(0));
            m_.emit(OpBranch, {start});
            m_.label(start);
            m_.emit(OpLoopMerge, {end, again, spv::LoopControlDontUnrollMask});
            m_.emit(OpBranch, {body});
            m_.label(body);
            const Id expected = m_.load(seen);
            const Id best = m_.standard(
                which, m_.ints(), {m_.cast(m_.ints(), expected), m_.cast(m_.ints(), given[1])});
            const Id found =
                m_.emit(OpAtomicCompareExchange, m_.uints(),
                        {texel_pointer(place, given[0]), m_.number(spv::ScopeDevice), m_.number(0),
                         m_.number(0), m_.cast(m_.uints(), best), expected});
            const Id is_done = m_.compare(OpIEqual, found, expected);
            m_.store(seen, found);
            m_.emit(OpBranchConditional, {is_done, end, again});
            m_.label(again);
            m_.emit(OpBranch, {start});
            m_.label(end);
            m_.emit(OpReturnValue, {m_.load(seen)});
        });
    }

    Id atomic(const BlockPlace& place, Instruction each) {
        if (each.op == OpAtomicLoad && !slot_at(stage_, place.shader_register).unordered) {
            return read(place);
        }
        Words& operands = each.operands;
        for (std::size_t at = 3; at < operands.size(); ++at) {
            operands[at] = m_.cast(m_.uints(), operands[at]);
        }
        if (each.op == OpAtomicSMin || each.op == OpAtomicSMax) {
            const Id loop =
                signed_extreme(place, each.op == OpAtomicSMin ? GLSLstd450SMin : GLSLstd450SMax);
            return m_.cast(each.type, m_.emit(OpFunctionCall, m_.uints(),
                                              {loop, word_index(place), operands.at(3)}));
        }
        operands[0] = texel_pointer(place, word_index(place));
        if (each.op == OpAtomicStore) {
            m_.emit(OpAtomicExchange, m_.uints(), operands);
            return Module::dropped;
        }
        return m_.cast(each.type, m_.emit(each.op, m_.uints(), operands));
    }

    Id array_length(const BlockPlace& array) {
        const Id bytes = m_.part(load_sizes(m_, stage_, array.shader_register), 0);
        const Id start = m_.number(4 * array.fixed);
        const Id room =
            m_.apply(OpISub, m_.standard(GLSLstd450UMax, m_.uints(), {bytes, start}), start);
        return m_.apply(OpUDiv, room, m_.number(4 * std::max(step_of(array), 1U)));
    }

    Id replace(const Instruction& each) {
        const bool is_atomic = each.op >= OpAtomicLoad && each.op <= OpAtomicXor;
        const bool takes_pointer = is_atomic || is_access_chain(each.op) || each.op == OpLoad ||
                                   each.op == OpStore || each.op == OpCopyObject ||
                                   each.op == OpArrayLength;
        const Words& operands = each.operands;
        if (each.op == OpExtInst && places_.contains(operands.back())) {
            reject("modf or frexp into a buffer");
        }
        if (!takes_pointer || !places_.contains(operands.at(0))) {
            return Module::kept;
        }
        BlockPlace place = places_[operands[0]];
        if (is_atomic) {
            return atomic(place, each);
        }
        if (each.op == OpArrayLength) {
            return m_.cast(each.type, array_length(part_of(place, operands.at(1))));
        }
        if (each.op == OpLoad || each.op == OpStore) {
            const std::size_t flags = each.op == OpLoad ? 1 : 2;
            place.coherent |= flags < operands.size() && (operands[flags] & coherent_accesses) != 0;
            if (each.op == OpLoad) {
                return read(place);
            }
            write(place, operands.at(1));
            return Module::dropped;
        }
        for (std::size_t at = 1; at < operands.size(); ++at) {
            place = follow(place, operands[at]);
        }
        places_[each.id] = place;
        return Module::dropped;
    }

    Module& m_;
    const StageSlots& stage_;
    std::unordered_map<Id, BlockPlace> places_;
    /// The length of each constant buffer, by its register.
    std::map<std::uint32_t, std::uint32_t> vectors_;
};

} // namespace

Id load_constants(Module& module, std::uint32_t shader_register, std::uint32_t vectors, Id index) {
    const std::string name = fmt::format("constants{}", shader_register);
    Id buffer = module.find_variable(name);
    if (buffer == 0) {
        const Id array = module.array(module.uints(4), vectors);
        const Id block = module.declare(OpTypeStruct, 0, {array});
        module.decorate(array, spv::DecorationArrayStride, {16});
        module.decorate(block, spv::DecorationOffset, {0}, 0);
        module.decorate(block, spv::DecorationBlock);
        buffer = module.variable(spv::StorageClassUniform, block, name);
        module.decorate(buffer, spv::DecorationBinding, {shader_register});
    }
    return module.load(module.reach(buffer, {module.number(0), index}));
}

Id load_sizes(Module& module, const StageSlots& stage, std::uint32_t shader_register) {
    return load_constants(module, system_register, register_count(stage.slots),
                          module.number(shader_register));
}

void lower_blocks(Module& module, const StageSlots& stage) { BlockLowering(module, stage).run(); }

} // namespace barrier::backends::d3d12::spirv
