// What the work after a cut needs of what came before.
#pragma once

#include "format/ranges.h"
#include "sync/cut/state.h"
#include "sync/uses/uses.h"

namespace barrier::sync {

/// The buffer or image that a host write goes to; None for other records.
ObjectId host_write_target(const Record& record);

/// Of a buffer's bytes or a pool's queries, those that are used before they are overwritten.
class NeededRanges {
public:
    void touch(ByteRange range, bool needs_contents);

    std::vector<ByteRange> needed;

private:
    RangeSet touched_;
};

/// Follows the records after a cut.
class NeedsAfterCut {
public:
    explicit NeedsAfterCut(const Objects& objects) : objects_(objects), finder_(objects) {}

    /// Takes a record from before the cut, for the device addresses that it stores.
    void skip(const Record& record);
    void add(const Record& record);
    /// Adds to `named` what the host writes name, apart from those to memory that nothing uses,
    /// and the twins of named images.
    void finish();

    [[nodiscard]] std::vector<ByteRange> bytes_of(BufferId buffer) const;

    /// Every object that the records name, directly or not, or may reach by an address.
    std::set<ObjectId> named;
    /// What is used before it is overwritten, discarded or built. Parts are shared ones.
    std::set<ImagePart> parts;
    std::set<StructureId> structures;
    /// The queries whose results a copy waits for.
    std::map<QueryPoolId, NeededRanges> queries;

private:
    struct Memory {
        HeapId heap{};
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
    };
    struct HostWritten {
        Memory memory;
        std::set<ObjectId> named;
    };

    static Memory memory_of(const Record& record);
    void name(ObjectId id, std::set<ObjectId>& into);
    void name_all(const Record& record, std::set<ObjectId>& into);
    void add_command(const Command& command);
    void add_query_command(const Operation& op);
    void add_structure_command(const Operation& op);
    void touch(const Use& use);
    void touch_bytes(BufferId buffer, ByteRange range, bool needs_contents);
    void touch_structure(StructureId structure, bool needs_contents);

    const Objects& objects_;
    UseFinder finder_;
    ImageTwins twins_;
    /// By the first of them: the images that may have twins.
    std::map<ImageId, std::vector<ObjectId>> all_twins_;
    std::map<ObjectId, HostWritten> host_written_;
    std::multimap<HeapId, Memory> used_memory_;
    std::map<BufferId, NeededRanges> bytes_;
    /// What is known to be needed or not.
    std::set<ImagePart> settled_parts_;
    std::set<StructureId> settled_structures_;
    std::set<BindGroupId> searched_groups_;
    bool has_all_addressed_ = false;
};

} // namespace barrier::sync
