#include "format/io/frame_reader.h"

#include <utility>

namespace barrier {

FrameReader::Rule FrameReader::rule_of(const std::filesystem::path& path) {
    TraceReader reader(path);
    while (const Record* record = reader.next()) {
        if (std::holds_alternative<Present>(*record)) {
            return Rule::Presents;
        }
    }
    return Rule::HostWaits;
}

const Record* FrameReader::next_up_to(std::uint64_t last) {
    if (waiting_ == nullptr) {
        waiting_ = trace.next();
    }
    if (waiting_ == nullptr || counter_.frame_of(*waiting_) > last) {
        return nullptr;
    }
    counter_.take(*waiting_);
    return std::exchange(waiting_, nullptr);
}

} // namespace barrier
