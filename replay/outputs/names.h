#pragma once

#include <unordered_set>

#include "format/objects.h"

namespace barrier::replay {

/// Names the outputs of a trace, in order. A name rests on no id, holds only letters, digits, '-'
/// and '_', and differs from all others in more than case.
class OutputNames {
public:
    /// "frame-0001", and so on.
    std::string next_frame();
    /// "shadow_map", then "shadow_map-0002"; with no name, "buffer-0001" or "image-0001".
    std::string next(const Output& output, const Objects& objects);

private:
    std::uint64_t frames_ = 0;
    std::unordered_map<std::string, std::uint64_t> counts_;
    std::unordered_set<std::string> taken_;
};

} // namespace barrier::replay
