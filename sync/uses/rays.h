// The accesses to acceleration structures and shader tables.
#pragma once

#include "sync/uses/stored_addresses.h"

namespace barrier::sync {

class RayUses {
public:
    RayUses(const Objects& objects, const StoredAddresses& stored)
        : objects_(objects), stored_(stored) {}

    void build(const BuildStructure& build, std::vector<Use>& uses);
    void copy(const CopyStructure& copy, std::vector<Use>& uses);
    void query(const QueryStructures& query, std::vector<Use>& uses) const;
    static void read_tables(const TraceRays& rays, std::vector<Use>& uses);

    void read(StructureId id, Stage stage, Grade grade, std::vector<Use>& uses) const;
    /// Reads a structure, and those that its last build instanced.
    void traverse(StructureId id, Stage stage, Grade grade, std::vector<Use>& uses) const;

    void forget(ObjectId dead) { instanced_.erase(static_cast<StructureId>(dead)); }

private:
    /// Nothing: any bottom-level structure may be among them.
    using Instanced = std::optional<std::vector<StructureId>>;

    [[nodiscard]] Instanced instanced_by(const BuildStructure& build) const;
    void read_instanced(StructureId top, Stage stage, Grade grade, std::vector<Use>& uses) const;
    void write(StructureId id, Stage stage, std::vector<Use>& uses) const;

    const Objects& objects_;
    const StoredAddresses& stored_;
    /// For each structure that was built from instances.
    std::unordered_map<StructureId, Instanced> instanced_;
};

} // namespace barrier::sync
