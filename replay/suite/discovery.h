// Finds the cases of a suite. What may be a case in a bad state is one, and fails when it runs.
#pragma once

#include "replay/suite/manifest.h"

namespace barrier::replay {

/// The traces under the folder, the manifest's programs, and the owners of goldens that have
/// neither. Throws BadInput if there is none.
std::set<std::string> all_cases(const std::filesystem::path& folder, const Manifest& manifest);

} // namespace barrier::replay
