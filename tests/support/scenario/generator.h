// Random programs for the property tests. A seed gives the same program on every machine.
#pragma once

#include "format/trace.h"

namespace barrier {

enum class Barriers {
    Right,  ///< each is enough, in one of many spellings
    Faulty, ///< a few are weakened or missing, and so are some semaphores and host waits
    None    ///< only layout transitions, with empty masks
};

struct ProgramShape {
    Barriers barriers = Barriers::Right;
    std::uint32_t steps = 14;
    bool images = true;
    /// Several submissions and queues, semaphores, events, host waits and host writes.
    bool timeline = true;
};

/// The program replays, and ends by showing all its resources. Layouts are always right.
std::vector<Record> generate_program(std::uint32_t seed, const ProgramShape& shape = {});

/// How many programs a property should try: `usual`, or BARRIER_PROGRAMS if that is set.
std::uint32_t program_count(std::uint32_t usual);

} // namespace barrier
