// The indices and indirect arguments that the trace holds: what the host uploaded, and what copies,
// fills and updates made of it.
#pragma once

#include <memory>
#include <optional>

#include "format/ranges.h"
#include "sync/uses/uses.h"

namespace barrier::sync {

class KnownBytes {
public:
    explicit KnownBytes(const Objects& objects) : objects_(objects) {}

    void follow(const HostWrite& write);
    void follow(const Command& command, std::span<const Use> uses, bool opaque);
    void forget(ObjectId dead);

    /// Nothing unless all of them are known.
    [[nodiscard]] std::optional<std::vector<std::uint8_t>> at(BufferId buffer,
                                                              ByteRange bytes) const;
    /// From the least of the indices to past the greatest, but for the one that restarts a strip.
    [[nodiscard]] std::optional<Span> index_span(BufferId buffer, ByteRange bytes,
                                                 std::uint32_t index_bytes, bool restarts) const;

private:
    struct Upload {
        std::vector<std::uint8_t> bytes;
        std::uint64_t start = 0; ///< in its memory
        /// Most frames draw the same indices again.
        mutable std::map<std::array<std::uint64_t, 3>, Span> index_spans;
    };
    using Uploads = RangeMap<std::shared_ptr<const Upload>>;

    /// Memory that draws read, or that may be copied there.
    struct Store {
        std::uint64_t most_bytes = 0;
        std::uint64_t live_bytes = 0;
        std::unordered_map<ObjectId, Uploads> memories;
    };

    [[nodiscard]] std::pair<ObjectId, Span> locate(BufferId buffer, ByteRange bytes) const;
    [[nodiscard]] const Uploads* uploads_of(BufferId buffer) const;
    /// Null if it is not worth keeping.
    Store* store_for(BufferId buffer, std::uint64_t size);
    void keep(BufferId buffer, std::uint64_t offset, std::span<const std::uint8_t> bytes);
    void erase(BufferId buffer, ByteRange bytes);

    const Objects& objects_;
    // What doesn't fit is merely unknown.
    Store drawn_{256U << 20U};
    Store staged_{32U << 20U};
};

} // namespace barrier::sync
