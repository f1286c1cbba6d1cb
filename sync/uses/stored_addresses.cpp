#include "sync/uses/stored_addresses.h"

#include <cstring>

#include "sync/uses/host_writes.h"

namespace barrier::sync {
namespace {

constexpr std::uint64_t address_bytes = 8;
/// Bounds the memory. An address that is not remembered is merely unknown.
constexpr std::size_t most_addresses = 1 << 20;

} // namespace

StoredAddresses::Position StoredAddresses::position(BufferId buffer, std::uint64_t offset) const {
    const Buffer& placed = objects_.get(buffer);
    return placed.heap == HeapId::None
               ? Position(object_id(buffer), offset)
               : Position(object_id(placed.heap), placed.heap_offset + offset);
}

std::optional<std::uint64_t> StoredAddresses::at(BufferId buffer, std::uint64_t offset) const {
    const auto found = words_.find(position(buffer, offset));
    return found == words_.end() ? std::nullopt : std::optional(found->second);
}

void StoredAddresses::erase(BufferId buffer, ByteRange bytes) {
    if (!words_.empty()) {
        const auto [memory, first] = position(buffer, bytes.offset);
        words_.erase(words_.lower_bound({memory, first - std::min(first, address_bytes - 1)}),
                     words_.lower_bound({memory, first + bytes.size}));
    }
}

void StoredAddresses::scan(BufferId buffer, std::uint64_t offset,
                           std::span<const std::uint8_t> bytes) {
    const Objects::AddressMap& addressed = objects_.addressed();
    if (addressed.empty() || !sees_host_) {
        return;
    }
    const std::uint64_t lowest = addressed.begin()->first;
    const std::uint64_t span =
        addressed.rbegin()->first + objects_.get(addressed.rbegin()->second).size - lowest;
    for (std::uint64_t at = -offset % address_bytes; at + address_bytes <= bytes.size();
         at += address_bytes) {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes[at], address_bytes);
        if (word - lowest < span && words_.size() < most_addresses &&
            objects_.buffer_at(word) != nullptr) {
            words_[position(buffer, offset + at)] = word;
        }
    }
}

void StoredAddresses::follow(const HostWrite& write) {
    sees_host_ = true;
    for_each_written(objects_, write, [&](ByteRange range, const auto& bytes) {
        erase(write.buffer, range);
        if (bytes) {
            scan(write.buffer, range.offset, *bytes);
        }
    });
}

void StoredAddresses::follow(const Command& command, std::span<const Use> uses, bool opaque) {
    if (opaque) {
        words_.clear();
    }
    std::vector<Words::value_type> copied;
    if (const auto* copy = std::get_if<CopyBuffer>(&command.op); copy && !words_.empty()) {
        for (const BufferCopy& region : copy->regions) {
            const auto [memory, first] = position(copy->src, region.src_offset);
            for (auto word = words_.lower_bound({memory, first});
                 word != words_.end() && word->first.first == memory &&
                 word->first.second + address_bytes <= first + region.size &&
                 words_.size() + copied.size() < most_addresses;
                 ++word) {
                const std::uint64_t offset = region.dst_offset + word->first.second - first;
                copied.emplace_back(position(copy->dst, offset), word->second);
            }
        }
    }
    for (std::size_t index = 0; index < uses.size() && !words_.empty(); ++index) {
        if (uses[index].writes && uses[index].buffer != BufferId::None) {
            erase(uses[index].buffer, uses[index].bytes);
        }
    }
    words_.insert(copied.begin(), copied.end());
    if (const auto* update = std::get_if<UpdateBuffer>(&command.op)) {
        scan(update->buffer, update->offset, update->bytes);
    }
}

void StoredAddresses::forget(ObjectId dead) {
    words_.erase(words_.lower_bound({dead, 0}), words_.upper_bound({dead, UINT64_MAX}));
}

} // namespace barrier::sync
