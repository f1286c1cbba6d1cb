#pragma once

#include <list>
#include <unordered_map>
#include <unordered_set>

#include "format/record_stream.h"

namespace barrier {

/// Writes a trace: hands out ids, stores equal values once, and retires what is no longer needed.
/// Not thread-safe.
class TraceBuilder {
public:
    /// Writes `info` as the first record. The sink must outlive the builder.
    TraceBuilder(RecordSink& sink, const TraceInfo& info);

    /// Writes an object with an identity of its own, under a new id.
    template <Object T> auto define(T object) {
        const auto id = object.id = static_cast<decltype(T::id)>(new_id());
        sink_.write(Record(std::move(object)));
        return id;
    }

    /// Returns the id of an equal value that was shared lately, or else writes this one. The id
    /// is good until the next evict() or retire(); is_shared() tells whether it still is.
    template <Object T> auto share(T value) { return share_and_keep(value); }

    /// The same for a caller that has further use for the value's memory.
    template <Object T> auto share_and_keep(T& value) {
        value.id = {};
        Record record(std::move(value));
        const ObjectId id = share_record(record);
        value = std::get<T>(std::move(record));
        return static_cast<decltype(T::id)>(id);
    }

    template <Id I> [[nodiscard]] bool is_shared(I id) const {
        return by_id_.contains(object_id(id));
    }

    /// Leaves the ids up to `last` to definitions that are passed on through write().
    void reserve_ids(std::uint32_t last) { last_id_ = last; }

    /// Writes a record as it is.
    void write(const Record& record) { sink_.write(record); }

    /// Retires an object, and with it the shared values that name it, directly or not.
    template <Id I> void retire(I id) { retire_object(object_id(id)); }

    /// Retires the shared values that were used longest ago, down to a fixed window. Call it
    /// between submissions.
    void evict();

    void flush() { sink_.flush(); }

    /// Ends the trace.
    void finish();

private:
    using Digest = std::pair<std::uint64_t, std::uint64_t>;
    struct DigestHash {
        std::size_t operator()(const Digest& digest) const { return digest.first; }
    };
    struct Shared {
        ObjectId id;
        Digest digest;
        std::size_t bytes;
        std::vector<ObjectId> references;
    };
    using SharedList = std::list<Shared>;

    std::uint32_t new_id();
    ObjectId share_record(Record& record);
    void retire_object(ObjectId id);
    void collect_with_users(ObjectId id, std::vector<ObjectId>& retired);
    void forget(ObjectId id);

    RecordSink& sink_;
    std::uint32_t last_id_ = 0;
    std::string scratch_;
    SharedList shared_; ///< least recently used first
    std::size_t shared_bytes_ = 0;
    std::unordered_map<Digest, SharedList::iterator, DigestHash> by_digest_;
    std::unordered_map<ObjectId, SharedList::iterator> by_id_;
    std::unordered_map<ObjectId, std::unordered_set<ObjectId>> shared_users_;
};

} // namespace barrier
