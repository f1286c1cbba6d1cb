#include "replay/observe/fetch_copies.h"

namespace barrier::replay {

void FetchCopies::add(sync::FetchQuestion question, sync::ObservedCommand& result) {
    constexpr std::uint64_t most_bytes = 512 << 20;
    Asked asked{std::move(question), {}, &result};
    for (std::size_t part = 0; part < asked.copies.size(); ++part) {
        const BufferRange& range = asked.question.ranges[part];
        if (range.buffer == BufferId::None || range.size == 0) {
            continue;
        }
        const std::tuple key(range.buffer, range.offset, range.size);
        if (!in_pass_.contains(key)) {
            if (range.size > most_bytes - bytes_) {
                return;
            }
            in_pass_[key] = std::exchange(bytes_, bytes_ + range.size);
        }
        asked.copies[part] = {in_pass_[key], range.size};
    }
    draws_.push_back(std::move(asked));
}

std::vector<Command> FetchCopies::end_pass() {
    std::map<BufferId, CopyBuffer> copies;
    for (const auto& [range, place] : std::exchange(in_pass_, {})) {
        const auto [buffer, offset, size] = range;
        copies[buffer].src = buffer;
        copies[buffer].regions.push_back({offset, place, size});
    }
    std::vector<Command> commands;
    commands.reserve(copies.size());
    for (auto& [buffer, copy] : copies) {
        commands.push_back({std::move(copy)});
    }
    return commands;
}

void FetchCopies::read(std::span<const std::uint8_t> copied,
                       sync::Observations& observations) const {
    for (const Asked& asked : draws_) {
        const auto part = [&](std::size_t index) {
            return copied.subspan(asked.copies[index].offset, asked.copies[index].size);
        };
        asked.result->fetched =
            &*observations.fetches
                  .insert(sync::follow_fetches(asked.question, {part(0), part(1), part(2)}))
                  .first;
    }
}

} // namespace barrier::replay
