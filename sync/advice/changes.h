// Puts what is to become of the sites into edits, with their words and their code.
#pragma once

#include "sync/advice/sites.h"

namespace barrier::sync {

std::vector<Change> changes_of(const Sites& sites);

/// One cause for each site that a change deletes, moves or narrows.
std::vector<Waste> waste_of(const Sites& sites, std::span<const Change> changes);

std::string id_for(std::span<const Edit> edits);

} // namespace barrier::sync
