#include "sync/rewrite/rewritten.h"

namespace barrier::sync {
namespace {

class RewrittenSource final : public RefilledSource {
public:
    RewrittenSource(TraceReader trace, Settled settled, Rewrite rewrite)
        : trace_(std::move(trace)), lookahead_(std::move(settled.lookahead)), rewrite_(rewrite),
          analysis_(trace_.objects(), trace_.info(), lookahead_, settled.goal),
          writer_(ready, trace_.info(), trace_.objects(), settled.last_id) {}

private:
    bool refill() override {
        const Record* record = trace_.next();
        if (record == nullptr) {
            writer_.finish(trace_.stuck(), trace_.complete());
        } else if (const Submission* submission = analysis_.take(*record)) {
            rewrite_(
                {*submission, analysis_.origin.id, analysis_.plan, trace_.objects(), lookahead_},
                writer_);
        } else {
            writer_.pass_on(*record);
        }
        return record != nullptr;
    }

    TraceReader trace_;
    Lookahead lookahead_;
    Rewrite rewrite_;
    Analysis analysis_;
    PlanWriter writer_;
};

} // namespace

TraceReader rewritten(TraceReader trace, Settled settled, Rewrite rewrite) {
    const std::string name = trace.name();
    return {std::make_unique<RewrittenSource>(std::move(trace), std::move(settled), rewrite), name};
}

} // namespace barrier::sync
