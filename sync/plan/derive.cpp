#include "sync/plan/derive.h"

#include "format/reflect.h"
#include "sync/plan/analysis.h"
#include "sync/plan/writer.h"

namespace barrier::sync {
namespace {

class DerivingSink final : public RecordSink {
public:
    explicit DerivingSink(RecordSink& output) : output_(output) {}

    void write(const Record& record) override {
        if (const auto* info = std::get_if<TraceInfo>(&record)) {
            analysis_ = std::make_unique<Analysis>(objects_, *info, lookahead_, Goal::Derive);
            writer_ = std::make_unique<PlanWriter>(output_, *info, objects_, last_input_id);
        } else if (std::holds_alternative<End>(record)) {
            writer_->finish({}, true);
        } else if (const auto* retire = std::get_if<Retire>(&record)) {
            const Record dead = Retire{objects_.retire(retire->objects)};
            take(dead);
            objects_.erase(std::get<Retire>(dead).objects);
        } else if (defined_id(record) != ObjectId::None) {
            writer_->pass_on(objects_.add(record, references(record)));
        } else {
            take(record);
        }
    }

    void flush() override { output_.flush(); }

private:
    void take(const Record& record) {
        if (const Submission* submission = analysis_->take(record)) {
            writer_->write(*submission, analysis_->plan);
        } else {
            writer_->pass_on(record);
        }
    }

    RecordSink& output_;
    Objects objects_;
    Lookahead lookahead_;
    std::unique_ptr<Analysis> analysis_;
    std::unique_ptr<PlanWriter> writer_;
};

} // namespace

std::unique_ptr<RecordSink> derive_barriers(RecordSink& output) {
    return std::make_unique<DerivingSink>(output);
}

} // namespace barrier::sync
