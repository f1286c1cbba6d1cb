// What the work after a cut needs of what came before.
#pragma once

#include "replay/trim_state.h"
#include "sync/uses.h"

namespace barrier {

/// The buffer or image that a host write goes to; None for other records.
ObjectId host_write_target(const Record& record);

/// Follows the records after a cut.
class NeedsAfterCut {
public:
    explicit NeedsAfterCut(const Objects& objects) : objects_(objects), finder_(objects) {}

    void add(const Record& record);
    /// Adds to `named` what the host writes name, apart from those to memory that nothing uses.
    void finish();

    /// Every object that the records name, directly or not.
    std::set<ObjectId> named;
    /// What is used before it is overwritten or discarded.
    std::map<BufferId, std::vector<ByteRange>> bytes;
    std::set<ImagePart> parts;
    /// The objects whose state is used but can't be carried over a cut, and why.
    std::map<ObjectId, std::string_view> lost;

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
    void name_all(const Record& record, std::set<ObjectId>& into);
    void add_command(const Command& command);
    void add_query_command(const Operation& op);
    void touch(const Use& use);
    void touch_bytes(BufferId buffer, ByteRange range, bool needs_contents);

    const Objects& objects_;
    UseFinder finder_;
    std::map<ObjectId, HostWritten> host_written_;
    std::multimap<HeapId, Memory> used_memory_;
    std::set<std::pair<QueryPoolId, std::uint32_t>> queries_;
    /// What is known to be needed or not. Byte ranges map from their start to their end.
    std::map<BufferId, std::map<std::uint64_t, std::uint64_t>> settled_bytes_;
    std::set<ImagePart> settled_parts_;
};

} // namespace barrier
