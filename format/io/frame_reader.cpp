#include "format/io/frame_reader.h"

#include <utility>

#include <fmt/core.h>

#include "format/error.h"

namespace barrier {

FrameRule frame_rule_of(const std::filesystem::path& path) {
    FrameCounters frames;
    try {
        TraceReader reader(path);
        for (const Record* record;
             frames.rule() != FrameRule::Presents && (record = reader.next()) != nullptr;) {
            frames.take(*record);
        }
    } catch (const BadInput&) {
        // The rule is that of the part that can be read.
    }
    return frames.rule();
}

void list_by_frame(TraceReader& trace, FrameRule rule,
                   const std::function<void(const Record&)>& on_record,
                   const std::function<void(const std::string&)>& on_line) {
    FrameCounter frames(rule, trace.info().first_frame);
    const std::uint64_t earlier = frames.frame() - 1;
    std::uint64_t marked = earlier;
    const auto mark_up_to = [&](std::uint64_t frame) {
        if (marked < frame) {
            on_line(fmt::format("======== end of frame {} ========", ++marked));
        }
    };
    while (const Record* record = trace.next()) {
        mark_up_to(frames.frame_of(*record) - 1);
        frames.take(*record);
        on_record(*record);
    }
    mark_up_to(earlier + frames.whole_frames());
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
