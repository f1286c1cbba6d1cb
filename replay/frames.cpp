#include "replay/frames.h"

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
    if (waiting_ == nullptr) {
        return nullptr;
    }
    const Record& record = *waiting_;
    const bool is_wait = std::holds_alternative<HostWait>(record);
    // An output may bring the definition of its call site with it.
    const bool trails =
        rule_ == Rule::HostWaits &&
        (is_wait || std::holds_alternative<Output>(record) ||
         std::holds_alternative<CallSite>(record) || std::holds_alternative<Retire>(record));
    if (ending_ && !trails) {
        ending_ = false;
        ++frame_;
    }
    if (frame_ > last) {
        return nullptr;
    }
    has_new_work_ = has_new_work_ || std::holds_alternative<Submission>(record);
    if (rule_ == Rule::Presents ? std::holds_alternative<Present>(record)
                                : is_wait && std::exchange(has_new_work_, false)) {
        ending_ = true;
    }
    return std::exchange(waiting_, nullptr);
}

} // namespace barrier
