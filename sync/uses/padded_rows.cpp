#include "sync/uses/padded_rows.h"

#include "format/formats.h"

namespace barrier::sync {

std::vector<Use> PaddedRows::uses(BufferId buffer, Format format, const BufferImageCopy& region) {
    constexpr std::size_t most_rows = 1 << 17;
    const std::vector<ByteRange> rows = copy_ranges(format, region);
    if (rows.size() > 2) {
        const std::uint64_t first = rows.front().offset;
        const std::uint64_t size = rows.back().offset + rows.back().size - first;
        if (const Region key{buffer, first, size, rows.size()}; !followed_.contains(key)) {
            if (rows_ + rows.size() > most_rows) {
                return {{.buffer = buffer, .bytes = rows.front()},
                        {.buffer = buffer, .bytes = rows.back()},
                        {.buffer = buffer, .bytes = {first, size}, .grade = Grade::Possible}};
            }
            followed_.insert(key);
            rows_ += rows.size();
        }
    }
    std::vector<Use> all;
    all.reserve(rows.size());
    for (const ByteRange& bytes : rows) {
        all.push_back({.buffer = buffer, .bytes = bytes});
    }
    return all;
}

void PaddedRows::forget(BufferId buffer) {
    auto region = followed_.lower_bound({buffer, 0, 0, 0});
    for (; region != followed_.end() && std::get<BufferId>(*region) == buffer;
         region = followed_.erase(region)) {
        rows_ -= std::get<3>(*region);
    }
}

} // namespace barrier::sync
