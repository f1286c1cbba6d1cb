// Which timestamps enclose each frame and each label. A stamp is a number of the backend's choice.
#pragma once

#include <functional>

#include "backends/common/backend.h"

namespace barrier::backends {

class TimeSheet {
public:
    void begin_submission(QueueId queue, std::size_t stamp);
    void end_submission(std::size_t stamp);

    void begin_label(const std::string& name, std::size_t stamp) {
        open_->push_back({name, stamp});
    }
    [[nodiscard]] bool has_open_label() const { return !open_->empty(); }
    void end_label(std::size_t stamp);

    void end_frame(bool by_present);

    [[nodiscard]] GpuTimes times(const std::function<std::uint64_t(std::size_t stamp)>& ticks,
                                 double milliseconds_per_tick) const;

private:
    struct OpenLabel {
        std::string name;
        std::size_t since;
    };
    struct Span {
        std::size_t begin;
        std::size_t end;
    };

    std::size_t frames_ = 0;
    bool has_presented_ = false;
    std::size_t submission_begin_ = 0;
    /// A label may end in a later submission of its queue.
    std::map<QueueId, std::vector<OpenLabel>> open_labels_;
    std::vector<OpenLabel>* open_ = nullptr;
    std::vector<std::vector<Span>> spans_by_frame_;
    std::map<std::string, std::vector<Span>> spans_by_label_;
};

} // namespace barrier::backends
