// Names for findings that outlast a new capture and moved source lines.
#pragma once

#include "sync/hazards/findings.h"

namespace barrier::report {

struct FindingKey {
    /// One line for people to read, without line numbers, object ids, offsets or folders. It
    /// starts with the kind's name, and has no '#' and no run of spaces.
    std::string text;
    /// Counts from 0 through the causes with this text, which differ only in what it leaves out.
    /// The images of a swapchain are one cause.
    std::size_t ordinal = 0;
    /// The same in a baseline of release 0.1, whose entries say less.
    std::string older_text;
    std::size_t older_ordinal = 0;
};

/// One key for each finding, in their order.
std::vector<FindingKey> keys_of(const std::vector<sync::Hazard>& hazards);
std::vector<FindingKey> keys_of(const std::vector<sync::Waste>& waste);
std::vector<FindingKey> keys_of(const std::vector<sync::Unanalyzed>& unanalyzed);

/// Each run of blanks as one space, and none at the ends.
std::string single_spaced(std::string_view text);

inline constexpr const char* warning_suffix = "-warning";
inline constexpr std::string_view unanalyzed_name = "not-analyzed";

} // namespace barrier::report
