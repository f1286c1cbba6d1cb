// Vulkan's synchronization rules, written to be plainly right and with no thought for speed. The
// model keeps every access and every dependency, and searches for a chain between each two accesses
// that conflict. It shares only the list of each command's accesses with the checker.
//
// It leaves out subpasses, ownership transfers, aliasing and presentation.
//
// An independent judge: it repeats sync/tracker on purpose, and must share no code with it.
#pragma once

#include <map>
#include <set>

#include "sync/hazards/findings.h"

namespace barrier {

struct ModelHazard {
    sync::HazardKind kind{};
    std::string resource;
    sync::Place earlier;
    sync::Place later;
    std::uint64_t time = 0; ///< of the later access
};

struct ModelVerdict {
    std::vector<ModelHazard> hazards; ///< in the order of their later access
    /// A digest of where the data came from: for each command, by its call site, of all that it
    /// read, and for each resource of its last contents and layouts. Two traces without hazards
    /// compute the same if these are equal.
    std::map<std::string, std::uint64_t> data_flow;
    /// Pairs of commands that any right form of the program has a barrier between, as they conflict
    /// or need two layouts. Place{} stands for the start or the end.
    std::vector<std::pair<sync::Place, sync::Place>> parted;

    [[nodiscard]] std::set<std::string> endangered() const;
};

ModelVerdict judge(const std::vector<Record>& records);

} // namespace barrier
