#include "sync/rewrite/rewritten.h"

namespace barrier::sync {
namespace {

class RewrittenSource final : public RecordSource {
public:
    RewrittenSource(TraceReader trace, Settled settled, Rewrite rewrite)
        : trace_(std::move(trace)), lookahead_(std::move(settled.lookahead)), rewrite_(rewrite),
          analysis_(trace_.objects(), trace_.info().contract, lookahead_, settled.goal),
          writer_(ready_, trace_.info(), trace_.objects(), settled.last_id) {}

    std::optional<Record> next() override {
        while (position_ == ready_.records.size() && !at_end_) {
            ready_.records.clear();
            position_ = 0;
            advance();
        }
        if (position_ == ready_.records.size()) {
            return std::nullopt;
        }
        return std::move(ready_.records[position_++]);
    }

private:
    void advance() {
        const Record* record = trace_.next();
        if (record == nullptr) {
            at_end_ = true;
            writer_.finish(trace_.stuck(), trace_.complete());
        } else if (const Submission* submission = analysis_.take(*record)) {
            rewrite_(
                {*submission, analysis_.origin.id, analysis_.plan, trace_.objects(), lookahead_},
                writer_);
        } else {
            writer_.pass_on(*record);
        }
    }

    TraceReader trace_;
    Lookahead lookahead_;
    Rewrite rewrite_;
    Analysis analysis_;
    MemorySink ready_;
    PlanWriter writer_;
    std::size_t position_ = 0;
    bool at_end_ = false;
};

} // namespace

TraceReader rewritten(TraceReader trace, Settled settled, Rewrite rewrite) {
    const std::string name = trace.name();
    return {std::make_unique<RewrittenSource>(std::move(trace), std::move(settled), rewrite), name};
}

} // namespace barrier::sync
