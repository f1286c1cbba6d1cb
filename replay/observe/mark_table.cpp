#include "replay/observe/mark_table.h"

#include <algorithm>
#include <cstring>

#include "format/error.h"
#include "replay/instrument/protocol.h"

namespace barrier::replay {
namespace {

using EntryWords = std::array<std::uint32_t, mark_table::entry_words>;

EntryWords entry_words(std::span<const std::uint8_t> bytes) {
    EntryWords words{};
    std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof words));
    return words;
}

} // namespace

std::uint64_t MarkTable::bytes() const { return std::uint64_t{entries_} * sizeof(EntryWords); }

std::uint32_t MarkTable::admit(const sync::ObservedShaders& shaders,
                               sync::ObservedCommand& result) {
    const std::uint64_t next = next_ticket_ + mark_table::first_site_ticket + shaders.sites.size();
    if (next > UINT32_MAX) {
        throw Unavailable("a submission has too many commands to be observed");
    }
    commands_.push_back({next_ticket_, {&shaders}, &result});
    return std::exchange(next_ticket_, static_cast<std::uint32_t>(next));
}

void MarkTable::note_progress(std::span<const std::uint8_t> first_entry) {
    const EntryWords words = entry_words(first_entry);
    claimed_ = words[mark_table::claimed_word];
    has_lost_marks_ = words[mark_table::lost_word] != 0;
}

bool MarkTable::is_due() const {
    constexpr std::size_t most_commands = 1 << 16;
    return has_lost_marks_ || claimed_ > entries_ / 8 || commands_.size() > most_commands;
}

void MarkTable::read_entry(std::span<const std::uint8_t> bytes) {
    const auto [ticket, element, place, row, bits_0, bits_1, bits_2, bits_3] = entry_words(bytes);
    const auto after = std::ranges::upper_bound(commands_, ticket, {}, &Admitted::ticket);
    if (after == commands_.begin() || (bits_0 | bits_1 | bits_2 | bits_3) == 0) {
        return;
    }
    sync::ShaderMarks& marks = std::prev(after)->marks;
    const std::vector<sync::AccessSite>& sites = marks.shaders->sites;
    const std::uint32_t own = ticket - std::prev(after)->ticket;
    const sync::SiteMarks found{.site = own - mark_table::first_site_ticket,
                                .element = element - 1,
                                .level = (place - 1) >> mark_table::level_shift,
                                .row = row - 1,
                                .first = (place - 1) << mark_table::position_shift,
                                .bits = {bits_0, bits_1, bits_2, bits_3}};
    if (own != 0 && found.site < sites.size()) {
        marks.marks.push_back(found);
    } else if (own == 0 && found.element == mark_table::cut_loops_element) {
        std::prev(after)->has_cut_loops = true;
    } else if (own == 0) {
        found.for_each_run([&](Span run) {
            for (run = run.within({0, sites.size()}); !run.empty(); ++run.begin) {
                marks.marks.push_back({.site = static_cast<std::uint32_t>(run.begin),
                                       .element = sites[run.begin].element.value_or(0),
                                       .bits = {1}});
            }
        });
    }
}

void MarkTable::read(std::span<const std::uint8_t> bytes, sync::Observations& observations) {
    note_progress(bytes);
    const std::uint8_t* const start = bytes.data();
    for (std::size_t at = sizeof(EntryWords); at < bytes.size() && !has_lost_marks_;
         at += sizeof(EntryWords)) {
        std::uint32_t ticket = 0;
        std::memcpy(&ticket, start + at, sizeof ticket);
        if (ticket != 0) {
            read_entry(bytes.subspan(at));
        }
    }
    for (Admitted& command : commands_) {
        std::sort(command.marks.marks.begin(), command.marks.marks.end());
        command.result->shaders =
            command.has_cut_loops ? observations.unobserved("the device cut their loops short")
            : has_lost_marks_
                ? observations.unobserved("their submission touches more places than can be noted")
                : &*observations.marks.insert(std::move(command.marks)).first;
    }
    commands_.clear();
}

} // namespace barrier::replay
