// The shader code that reads a command's facts and adds to the table of marks.
#pragma once

#include "replay/instrument/protocol.h"
#include "replay/instrument/spirv_writer.h"

namespace barrier::replay {

/// Each `std::uint32_t` here is the id of an unsigned integer, unless it is called a number.
class Marker {
public:
    Marker(SpirvWriter& writer, const sync::SpirvModule& module, std::uint32_t set_number);

    std::uint32_t number(std::uint32_t value) { return writer_.constant(integer, value); }
    std::uint32_t apply(spv::Op op, std::uint32_t a, std::uint32_t b) {
        return writer_.value(op, integer, {a, b});
    }
    std::uint32_t test(spv::Op op, std::uint32_t a, std::uint32_t b) {
        return writer_.value(op, boolean, {a, b});
    }
    std::uint32_t select(std::uint32_t condition, std::uint32_t yes, std::uint32_t no) {
        return writer_.value(spv::Op::OpSelect, integer, {condition, yes, no});
    }
    std::uint32_t at_most(std::uint32_t value, std::uint32_t limit);

    std::uint32_t fact_at(std::uint32_t word);
    std::uint32_t fact(std::uint32_t slot_number, command_facts::Fact fact) {
        return fact_at(number(command_facts::word_of(slot_number, fact)));
    }

    struct Mark {
        std::uint32_t ticket; ///< counts from the command's
        std::uint32_t element;
        std::uint32_t position;
        std::uint32_t level;
        std::uint32_t row;
        /// For the position and those after it in its word. Without any, nothing is marked.
        std::uint32_t bits;
    };
    void mark(const Mark& mark);

    /// Not 0 if the device has begun to end each loop after one round, as lavapipe does after
    /// 65,535 in all. It adds blocks.
    std::uint32_t are_loops_cut();

    /// Call it last, outside any function.
    void define_functions();

    const std::uint32_t integer;
    const std::uint32_t boolean;
    const std::uint32_t nothing;

private:
    using Key = std::array<std::uint32_t, mark_table::key_words>;

    std::uint32_t word_in(std::uint32_t buffer, std::uint32_t word);
    std::uint32_t atomic(spv::Op op, std::uint32_t word, std::uint32_t operand);
    std::uint32_t scramble(std::uint32_t value);
    std::uint32_t entry_at(std::uint32_t hash);
    /// Returns the label at which to go on.
    std::uint32_t begin_if(std::uint32_t condition, std::uint32_t body);
    void go_on_at(std::uint32_t after);
    /// `from` is the label of the open block.
    void insert(const Key& key, std::uint32_t hash, std::uint32_t word, std::uint32_t bits,
                std::uint32_t from);

    SpirvWriter& writer_;
    std::uint32_t table_ = 0;
    std::uint32_t facts_ = 0;
    std::uint32_t function_;
    spv::Scope scope_ = spv::Scope::Device;
};

} // namespace barrier::replay
