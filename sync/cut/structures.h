// An acceleration structure has no portable contents, so one that crosses a cut is built again,
// from a copy of what its last build read.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "format/objects.h"

namespace barrier::sync {

/// The structures that a build's instances may name.
std::vector<StructureId> instanced_by(const BuildStructure& build, const Objects& objects);

/// A submission and one of its commands, each counted from 0.
using CommandPosition = std::pair<std::uint64_t, std::uint64_t>;

struct Rebuilds {
    std::set<StructureId> structures;
    /// One new buffer for each build, to hold its inputs.
    std::vector<Buffer> inputs;
    /// What fills those buffers, when it runs ahead of the command at that position.
    std::map<CommandPosition, std::vector<Command>> copies;
    /// The builds, with their barriers.
    std::vector<Command> commands;
};

/// Follows the records before a cut.
class LastBuilds {
public:
    void add(const Record& record, const Objects& objects);

    /// For the needed structures and those that they instance. `objects` are those at the cut.
    [[nodiscard]] Rebuilds rebuilds(std::set<StructureId> needed, const Objects& objects,
                                    const std::function<std::uint32_t()>& new_id) const;

private:
    struct Build {
        CommandPosition position;
        BuildStructure command;
    };

    std::map<StructureId, Build> builds_;
    std::uint64_t submissions_ = 0;
};

} // namespace barrier::sync
