// The host's side of the table that shaders leave their marks in.
#pragma once

#include "sync/observe/observations.h"

namespace barrier::replay {

/// The commands that write into one table.
class MarkTable {
public:
    /// A power of two.
    explicit MarkTable(std::uint32_t entries) : entries_(entries) {}

    [[nodiscard]] std::uint32_t entries() const { return entries_; }
    [[nodiscard]] std::uint64_t bytes() const;

    /// Returns the command's ticket. `result` must stay where it is until read() has filled it.
    std::uint32_t admit(const sync::ObservedShaders& shaders, sync::ObservedCommand& result);

    /// Takes the table's first entry.
    void note_progress(std::span<const std::uint8_t> first_entry);
    [[nodiscard]] bool has_lost_marks() const { return has_lost_marks_; }
    /// Whether to read it now, and go on with an empty one.
    [[nodiscard]] bool is_due() const;

    /// Takes all its bytes, and fills in the results.
    void read(std::span<const std::uint8_t> bytes, sync::Observations& observations);

private:
    struct Admitted {
        std::uint32_t ticket;
        sync::ShaderMarks marks;
        sync::ObservedCommand* result;
        bool has_cut_loops = false;
    };

    void read_entry(std::span<const std::uint8_t> bytes);

    std::uint32_t entries_;
    std::uint32_t next_ticket_ = 1;
    std::uint32_t claimed_ = 0;
    bool has_lost_marks_ = false;
    std::vector<Admitted> commands_;
};

} // namespace barrier::replay
