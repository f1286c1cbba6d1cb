// The two buffers through which instrumented shaders and the host talk, as arrays of words.
#pragma once

#include "sync/observe/observations.h"

namespace barrier::replay {

/// A hash table that shaders add to, so that its size follows what is touched and not what is
/// bound. An entry is four words of a key, each claimed once and never 0, and the bits of a
/// SiteMarks. The key is a ticket, which names a command and a site; then the element, the level
/// with the first position, and the row, each plus 1.
namespace mark_table {

inline constexpr std::uint32_t binding = 0;
inline constexpr std::uint32_t key_words = 4;
inline constexpr std::uint32_t entry_words = 8;
inline constexpr std::uint32_t position_shift = 7;
inline constexpr std::uint32_t level_shift = 32 - position_shift;
static_assert(1U << position_shift == sync::SiteMarks::positions);

/// The first entry holds only these: how many others are claimed, and whether a mark found no room.
inline constexpr std::uint32_t claimed_word = 0;
inline constexpr std::uint32_t lost_word = 1;

/// A site's ticket is its command's plus this plus its number. Under the command's own ticket, the
/// positions are the numbers of sites that ran and that always touch the same.
inline constexpr std::uint32_t first_site_ticket = 1;
/// Under the command's own ticket, this element says that the device cut a loop short.
inline constexpr std::uint32_t cut_loops_element = 1;

} // namespace mark_table

/// What a shader must know of its command. It is bound at an offset of the command's own.
namespace command_facts {

inline constexpr std::uint32_t binding = 1;
inline constexpr std::uint32_t ticket_word = 0;
/// The table's count of entries, which is a power of two, less 1.
inline constexpr std::uint32_t entry_mask_word = 1;

/// For each binding that the pipeline uses.
enum Fact : std::uint32_t {
    RangeBytes,
    /// Of an array: up to the last element that has a descriptor.
    Elements,
    /// The word at which a bit for each of those says whether it has one, and then a bit of 0.
    PresentBits,
    /// The element to use in place of one that has none, so that the device survives.
    Substitute,
    FactCount
};

constexpr std::uint32_t word_of(std::uint32_t slot, Fact fact) {
    return 2 + slot * FactCount + fact;
}

} // namespace command_facts

} // namespace barrier::replay
