#include "format/trace_builder.h"

#include <cstring>
#include <utility>

#include <xxhash.h>

#include "format/error.h"
#include "format/reflect.h"

namespace barrier {
namespace {

constexpr std::size_t window_values = 16384;
constexpr std::size_t window_bytes = 32U << 20U;

/// Appends a few bytes at a time, without the call that std::string makes for each.
class Flat {
public:
    explicit Flat(std::string& room) : room_(room), at_(room.data()), end_(at_ + room.size()) {}

    void append(const void* bytes, std::size_t count) {
        if (count > static_cast<std::size_t>(end_ - at_)) {
            grow(count);
        }
        std::memcpy(std::exchange(at_, at_ + count), bytes, count);
    }

    [[nodiscard]] std::size_t size() const { return at_ - room_.data(); }

private:
    [[gnu::noinline]] void grow(std::size_t count) {
        const std::size_t used = size();
        room_.resize(2 * (used + count));
        at_ = room_.data() + used;
        end_ = room_.data() + room_.size();
    }

    std::string& room_;
    char* at_;
    char* end_;
};

template <class T> constexpr bool is_plain = std::is_trivially_copyable_v<T> && !Table<T>;

/// Appends bytes that tell `value` from every other value of its type.
template <class T> [[gnu::flatten]] void flatten(const T& value, Flat& bytes) {
    if constexpr (Table<T>) {
        // Gathered first, since each append must load and store its position anew.
        char plain[sizeof value];
        std::size_t size = 0;
        for_each_field(value, [&]<class F>(std::string_view, const F& field) {
            if constexpr (is_plain<F>) {
                std::memcpy(plain + std::exchange(size, size + sizeof field), &field, sizeof field);
            } else {
                flatten(field, bytes);
            }
        });
        bytes.append(plain, size);
    } else if constexpr (is_variant<T>) {
        flatten(static_cast<std::uint8_t>(value.index()), bytes);
        std::visit([&](const auto& member) { flatten(member, bytes); }, value);
    } else if constexpr (is_plain<T>) {
        bytes.append(&value, sizeof value);
    } else {
        flatten(static_cast<std::uint32_t>(value.size()), bytes);
        if constexpr (Table<typename T::value_type> ||
                      std::is_same_v<T, std::vector<std::string>>) {
            for (const auto& element : value) {
                flatten(element, bytes);
            }
        } else if (!value.empty()) {
            bytes.append(value.data(), value.size() * sizeof(value[0]));
        }
    }
}

} // namespace

TraceBuilder::TraceBuilder(RecordSink& sink, const TraceInfo& info) : sink_(sink) {
    sink_.write(info);
}

std::uint32_t TraceBuilder::new_id() {
    // The upper half is left to the optimizer's own command lists.
    if (last_id_ == 0x7fffffff || last_id_ == 0xffffffff) {
        throw BadInput("the trace has run out of object ids");
    }
    return ++last_id_;
}

ObjectId TraceBuilder::share_record(Record& record) {
    std::span<const std::uint8_t> bytes;
    if (const auto* blob = std::get_if<Blob>(&record)) {
        bytes = blob->bytes;
    } else {
        Flat flat(scratch_);
        flatten(record, flat);
        bytes = {reinterpret_cast<const std::uint8_t*>(scratch_.data()), flat.size()};
    }
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), record.index());
    const Digest digest{hash.low64, hash.high64};
    if (const auto found = by_digest_.find(digest); found != by_digest_.end()) {
        shared_.splice(shared_.end(), shared_, found->second);
        return found->second->id;
    }

    const auto id = static_cast<ObjectId>(new_id());
    std::visit(
        [&]<class T>(T& value) {
            if constexpr (Object<T>) {
                value.id = static_cast<decltype(T::id)>(id);
            }
        },
        record);
    sink_.write(record);
    const auto entry =
        shared_.insert(shared_.end(), {id, digest, bytes.size(), references(record)});
    shared_bytes_ += entry->bytes;
    by_digest_.emplace(digest, entry);
    by_id_.emplace(id, entry);
    for (const ObjectId used : entry->references) {
        shared_users_[used].insert(id);
    }
    return id;
}

void TraceBuilder::retire_object(ObjectId id) {
    Retire retire;
    collect_with_users(id, retire.objects);
    sink_.write(std::move(retire));
}

void TraceBuilder::collect_with_users(ObjectId id, std::vector<ObjectId>& retired) {
    // Each user takes itself off this list as it is forgotten.
    for (auto users = shared_users_.find(id); users != shared_users_.end();
         users = shared_users_.find(id)) {
        collect_with_users(*users->second.begin(), retired);
    }
    forget(id);
    retired.push_back(id);
}

void TraceBuilder::forget(ObjectId id) {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) {
        return;
    }
    const SharedList::iterator entry = found->second;
    for (const ObjectId used : entry->references) {
        const auto users = shared_users_.find(used);
        users->second.erase(id);
        if (users->second.empty()) {
            shared_users_.erase(users);
        }
    }
    shared_bytes_ -= entry->bytes;
    by_digest_.erase(entry->digest);
    by_id_.erase(found);
    shared_.erase(entry);
}

void TraceBuilder::evict() {
    Retire retire;
    while (shared_.size() > window_values || shared_bytes_ > window_bytes) {
        retire.objects.push_back(shared_.front().id);
        forget(shared_.front().id);
    }
    if (!retire.objects.empty()) {
        sink_.write(std::move(retire));
    }
}

void TraceBuilder::finish() {
    sink_.write(End{});
    sink_.flush();
}

} // namespace barrier
