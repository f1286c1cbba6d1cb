#include "replay/trim/cut.h"

#include <fmt/core.h>

#include "format/error.h"
#include "format/io/frame_reader.h"
#include "platform/paths.h"

namespace barrier::replay {
namespace {

/// Returns the last frame that it saw. One that never ended counts, for it is the one with the
/// crash.
std::uint64_t cut_frames(const std::filesystem::path& input, const TrimRange& range, Cut& cut) {
    FrameReader reader(input, frame_rule_of(input));
    const std::uint64_t earlier = reader.frame() - 1;
    if (range.first <= earlier) {
        throw BadInput(fmt::format("{}: there is no frame {}; the trace starts at frame {}",
                                   platform::to_utf8(input), range.first, earlier + 1));
    }
    cut.first_frame = range.first;
    std::uint64_t last_with_work = 0;
    while (const Record* record = reader.next_up_to(range.last)) {
        ++cut.end;
        cut.begin = reader.frame() < range.first ? cut.end : cut.begin;
        if (std::holds_alternative<Submission>(*record)) {
            last_with_work = reader.frame();
        }
    }
    return std::max(earlier + reader.whole_frames(), last_with_work);
}

/// A submission reaches up to the last wait, output or present before the next one.
std::uint64_t cut_submissions(const std::filesystem::path& input, const TrimRange& range,
                              Cut& cut) {
    TraceReader reader(input);
    FrameCounter frames(frame_rule_of(input), reader.info().first_frame);
    std::uint64_t submissions = 0;
    for (std::uint64_t position = 1; const Record* record = reader.next(); ++position) {
        const bool is_submission = std::holds_alternative<Submission>(*record);
        if (is_submission && submissions++ == range.last) {
            break;
        }
        frames.take(*record);
        cut.first_frame =
            is_submission && submissions == range.first ? frames.frame() : cut.first_frame;
        if (submissions != 0 &&
            (is_submission || std::holds_alternative<HostWait>(*record) ||
             std::holds_alternative<Output>(*record) || std::holds_alternative<Present>(*record))) {
            cut.end = position;
            cut.begin = submissions < range.first ? position : cut.begin;
        }
    }
    return submissions;
}

} // namespace

std::string_view unit_name(TrimUnit unit) {
    return unit == TrimUnit::Frames ? "frame" : "submission";
}

Cut find_cut(const std::filesystem::path& input, const TrimRange& range) {
    Cut cut{.first = fmt::format("{} {}", unit_name(range.unit), range.first)};
    const std::uint64_t found = range.unit == TrimUnit::Frames ? cut_frames(input, range, cut)
                                                               : cut_submissions(input, range, cut);
    if (found < range.last) {
        throw BadInput(fmt::format("{}: there is no {} {}; the trace has {}",
                                   platform::to_utf8(input), unit_name(range.unit), range.last,
                                   found));
    }
    return cut;
}

const Record* CutReader::next_below(std::uint64_t end) {
    if (position_ >= end) {
        return nullptr;
    }
    ++position_;
    return trace.next();
}

const Record* CutReader::next_before() { return next_below(cut_.begin); }

const Record* CutReader::next_kept() {
    while (next_before() != nullptr) {
    }
    return next_below(cut_.end);
}

} // namespace barrier::replay
