// Finds, for each hazard that a barrier can mend, an edit that mends all its occurrences.
#pragma once

#include "sync/advice/proof.h"
#include "sync/advice/sites.h"

namespace barrier::sync {

/// Whether its fix depends on how the runs of a barrier call differ.
bool needs_sites(const Hazard& hazard);

/// Gives the hazards of the traces their fixes, and returns those that are proved. Together they
/// leave none of their hazards, and no new one.
std::vector<Change> prove_fixes(std::span<Recorded> traces, const Sites& sites,
                                const Wrappers& wrappers);

/// Gives a hazard the fix of the proved one with the same cause.
void copy_fixes(const Findings& from, Findings& to);

} // namespace barrier::sync
