// Cuts a submission into the units that a shuffle moves, and says what holds each in place.
#pragma once

#include <deque>

#include "format/objects.h"
#include "sync/rules/scopes.h"

namespace barrier::sync {

/// An object whose commands keep their order, such as an event. Those that share it may still swap
/// with each other.
struct Turn {
    ObjectId object{};
    bool shared = false;
};

struct ShuffleUnit {
    std::vector<const Command*> commands;
    StageSet works_in{};
    StageSet waits_for{}; ///< earlier work in these stages, and earlier units that block them
    StageSet blocks{};    ///< later work in these stages
    std::vector<Turn> turns;
    bool simultaneous = false; ///< part of the same barrier as the unit before it
};

/// Labels are left out. The units point into `barrier_parts` for the barriers that were split.
std::vector<ShuffleUnit> shuffle_units(const Objects& objects, const Submission& submission,
                                       std::deque<Command>& barrier_parts);

} // namespace barrier::sync
