#include "sync/optimize.h"

#include "format/reflect.h"
#include "sync/adviser.h"
#include "sync/analysis.h"
#include "sync/plan_writer.h"
#include "sync/reorder.h"
#include "sync/verifier.h"

namespace barrier {
namespace {

using Opener = std::function<TraceReader()>;

void count(BarrierCounts& counts, const Barrier& barrier) {
    ++counts.barrier_calls;
    counts.dependencies += barrier.dependencies.size();
    for (const Dependency& dependency : barrier.dependencies) {
        counts.transitions +=
            dependency.image != ImageId::None && dependency.old_layout != dependency.new_layout ? 1
                                                                                                : 0;
    }
}

void count(OptimizeResult& result, const Plan& plan) {
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
        if (const Barrier* call = barrier_call(*plan.commands[index])) {
            count(result.before, *call);
            if (!plan.steps[index].replaced) {
                count(result.after, *call);
                ++result.pinned;
            }
        }
    }
    for (const Position& position : plan.positions) {
        count(result.after, position.barrier);
    }
}

struct DiscardingSink final : RecordSink {
    void write(const Record& /*record*/) override {}
};

class Optimizer {
public:
    Optimizer(Opener open, Goal goal) : open_(std::move(open)), goal_(goal) {}

    /// Plans until a pass learns nothing new and its result has been verified.
    void settle() {
        // Each pass after the second is for pins that verification asked for, which is rare.
        constexpr int passes_before_giving_up = 12;
        for (int pass = 1; !trial(); ++pass) {
            if (pass == passes_before_giving_up) {
                lookahead_.pins.add(ObjectId::None, 0, 0x7fffffff);
                goal_ = Goal::Keep;
            } else if (pass > passes_before_giving_up + 2) {
                throw UnsoundResult("the optimized trace failed its verification");
            }
        }
    }

    OptimizeResult write(RecordSink& output) {
        TraceReader trace = open_();
        Analysis analysis(trace.objects(), trace.info().contract, lookahead_, goal_);
        PlanWriter writer(output, trace.info(), trace.objects(), last_id_);
        Adviser adviser(trace.objects(), analysis.survey.actors());
        OptimizeResult result{.hazards = hazards_};
        while (const Record* record = trace.next()) {
            if (const Submission* submission = analysis.take(*record)) {
                count(result, analysis.plan);
                adviser.add(analysis.plan, analysis.survey.log().dialect());
                writer.write(*submission, analysis.plan);
            } else {
                writer.pass_on(*record);
            }
        }
        writer.finish(trace.stuck(), trace.complete());
        result.lower_bound = analysis.lower_bound + result.pinned;
        result.advice = adviser.finish();
        return result;
    }

    /// Opens the trace with its submissions reordered.
    [[nodiscard]] TraceReader open_reordered() const {
        TraceReader trace = open_();
        const std::string name = trace.name();
        return {reordered(std::move(trace), lookahead_, last_id_), name};
    }

private:
    bool trial() {
        TraceReader trace = open_();
        Analysis analysis(trace.objects(), trace.info().contract, lookahead_, goal_);
        Verifier verifier(trace.objects(), trace.info().contract, analysis.survey);
        lookahead_.stale = false;
        while (const Record* record = trace.next()) {
            if (!std::holds_alternative<CommandList>(*record)) {
                last_id_ = std::max(last_id_, raw(defined_id(*record)));
            }
            const Submission* submission = analysis.take(*record);
            if (lookahead_.stale) {
                continue;
            }
            if (submission != nullptr) {
                verifier.submission(*submission, analysis.origin, analysis.plan);
            } else {
                verifier.host(*record, analysis.origin);
            }
        }
        analysis.survey.finish(trace.stuck());
        hazards_ = verifier.hazards();

        const bool settled = !lookahead_.stale && lookahead_.found == lookahead_.known;
        lookahead_.known = std::exchange(lookahead_.found, {});
        if (!settled) {
            return false;
        }
        bool pinned_more = false;
        for (const Span ids : verifier.losses()) {
            pinned_more |= lookahead_.pins.add(ObjectId::None, ids.begin, ids.end).has_value();
        }
        const bool sound = verifier.losses().empty() && !verifier.has_new_faults();
        if (!sound && !pinned_more) {
            throw UnsoundResult("the optimized trace failed its verification");
        }
        return sound;
    }

    Opener open_;
    Goal goal_;
    Lookahead lookahead_;
    std::uint32_t last_id_ = 0;
    std::uint64_t hazards_ = 0;
};

} // namespace

OptimizeResult optimize(const Opener& open, RecordSink& output, const OptimizeOptions& options) {
    const Goal goal = options.fix ? Goal::Mend : Goal::Keep;
    // What --fix would mend must not move before it has been mended.
    Optimizer in_place(open, options.reorder ? Goal::Keep : goal);
    in_place.settle();
    if (!options.reorder) {
        return in_place.write(output);
    }
    Optimizer by_level([&] { return in_place.open_reordered(); }, goal);
    by_level.settle();
    OptimizeResult result = by_level.write(output);
    // A program can't apply another order line by line, so its advice is that for the order it has.
    DiscardingSink nowhere;
    OptimizeResult unmoved = in_place.write(nowhere);
    result.before = unmoved.before;
    result.advice = std::move(unmoved.advice);
    return result;
}

} // namespace barrier
