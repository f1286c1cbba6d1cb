// The device addresses that buffers are known to hold: what the host wrote, also after copies.
#pragma once

#include <optional>

#include "sync/uses/uses.h"

namespace barrier::sync {

class StoredAddresses {
public:
    explicit StoredAddresses(const Objects& objects) : objects_(objects) {}

    void follow(const HostWrite& write);
    /// For every command, with its uses.
    void follow(const Command& command, std::span<const Use> uses, bool opaque);
    void forget(ObjectId dead);

    [[nodiscard]] std::optional<std::uint64_t> at(BufferId buffer, std::uint64_t offset) const;

private:
    /// A heap or a buffer with memory of its own, and a byte in it.
    using Position = std::pair<ObjectId, std::uint64_t>;
    using Words = std::map<Position, std::uint64_t>;

    [[nodiscard]] Position position(BufferId buffer, std::uint64_t offset) const;
    void erase(BufferId buffer, ByteRange bytes);
    void scan(BufferId buffer, std::uint64_t offset, std::span<const std::uint8_t> bytes);

    const Objects& objects_;
    Words words_;
    /// Without the host's writes, nothing is known for long.
    bool sees_host_ = false;
};

} // namespace barrier::sync
