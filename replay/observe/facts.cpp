#include "replay/observe/facts.h"

#include "replay/instrument/protocol.h"

namespace barrier::replay {

bool SubmissionFacts::is_full() const {
    constexpr std::size_t most_words = 24 << 20;
    return words_.size() + bits_.size() > most_words;
}

std::uint32_t SubmissionFacts::add(const ProbedCommand& command, std::uint32_t ticket,
                                   std::uint32_t entries) {
    using namespace command_facts;
    // The largest alignment that a device may ask of an offset.
    constexpr std::size_t aligned_words = 256 / sizeof(std::uint32_t);
    const std::size_t start = words_.size();
    const auto slots = static_cast<std::uint32_t>(command.slots.size());
    words_.resize(start +
                  (word_of(slots, RangeBytes) + aligned_words - 1) / aligned_words * aligned_words);
    words_[start + ticket_word] = ticket;
    words_[start + entry_mask_word] = entries - 1;
    for (std::uint32_t index = 0; index < slots; ++index) {
        const ProbedCommand::Slot& slot = command.slots[index];
        words_[start + word_of(index, RangeBytes)] = static_cast<std::uint32_t>(slot.range_bytes);
        if (slot.elements == nullptr) {
            continue;
        }
        const auto [bits, is_new] = bits_at_.try_emplace(slot.elements, bits_.size());
        if (is_new) {
            bits_.insert(bits_.end(), slot.elements->bits.begin(), slot.elements->bits.end());
        }
        words_[start + word_of(index, Elements)] = slot.elements->count;
        words_[start + word_of(index, Substitute)] = slot.elements->first;
        words_[start + word_of(index, PresentBits)] = static_cast<std::uint32_t>(bits->second);
        links_.push_back({start, start + word_of(index, PresentBits)});
    }
    return static_cast<std::uint32_t>(start * sizeof(std::uint32_t));
}

std::vector<std::uint8_t> SubmissionFacts::finish() {
    for (const Link& link : links_) {
        words_[link.word] += static_cast<std::uint32_t>(words_.size() - link.command);
    }
    words_.insert(words_.end(), bits_.begin(), bits_.end());
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(words_.data());
    return {bytes, bytes + words_.size() * sizeof(std::uint32_t)};
}

} // namespace barrier::replay
