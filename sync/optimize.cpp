#include "sync/optimize.h"

#include "format/commands.h"
#include "format/reflect.h"
#include "sync/plan/analysis.h"
#include "sync/plan/verifier.h"
#include "sync/plan/writer.h"
#include "sync/rewrite/reorder.h"
#include "sync/rewrite/shared_layouts.h"

namespace barrier::sync {
namespace {

void count(BarrierCounts& counts, const Barrier& barrier) {
    ++counts.barrier_calls;
    counts.dependencies += barrier.dependencies.size();
    for (const Dependency& dependency : barrier.dependencies) {
        counts.transitions += is_transition(dependency) ? 1 : 0;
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
    Optimizer(OpenInput open, Goal goal) : open_(std::move(open)), goal_(goal) {}

    /// Plans, verifies and writes, until a pass learns nothing that would change its own result.
    OptimizeResult run(const StartOutput& start) {
        // Each pass after the second is for pins that verification asked for, which is rare.
        constexpr int passes_before_pinning_all = 12;
        for (int passes = 1; passes <= passes_before_pinning_all + 3; ++passes) {
            if (std::optional<OptimizeResult> result = pass(start())) {
                return *result;
            }
            if (passes == passes_before_pinning_all) {
                pin_all();
            }
        }
        throw UnsoundResult("the optimized trace failed its verification");
    }

    /// After run(): the trace as `rewrite` makes it of the plans.
    [[nodiscard]] OpenInput rewriter(Rewrite rewrite) const {
        return [this, rewrite] {
            return rewritten(open_(), {goal_, lookahead_, last_id_}, rewrite);
        };
    }

    /// After run(): the result has layouts to share, or calls that were pinned for a race which
    /// batching happened to close.
    [[nodiscard]] bool has_more_to_gain() const { return has_more_to_gain_; }

private:
    void pin_all() {
        lookahead_.pins.add(ObjectId::None, StepId::None, last_origin_id, Pin::Chain);
        lookahead_.before_present.clear();
        lookahead_.before_host.clear();
        goal_ = Goal::Keep;
    }

    std::optional<OptimizeResult> pass(RecordSink& output) {
        TraceReader trace = open_();
        const Objects& objects = trace.objects();
        Analysis analysis(objects, trace.info(), lookahead_, goal_);
        Verifier verifier(objects, trace.info().contract, analysis.survey);
        PlanWriter writer(output, trace.info(), objects, last_id_);
        OptimizeResult result;
        lookahead_.stale = has_more_to_gain_ = false;
        while (const Record* record = trace.next()) {
            if (!std::holds_alternative<CommandList>(*record) &&
                raw(defined_id(*record)) > last_id_) {
                last_id_ = raw(defined_id(*record));
                lookahead_.stale = true;
            }
            const Submission* submission = analysis.take(*record);
            if (lookahead_.stale ||
                (lookahead_.known == Demands{} && lookahead_.found != Demands{})) {
                continue; // there will be another pass
            }
            if (submission == nullptr) {
                verifier.host(*record, analysis.origin);
                writer.pass_on(*record);
                continue;
            }
            verifier.submission(*submission, analysis.origin, analysis.plan);
            writer.write(*submission, analysis.plan);
            has_more_to_gain_ =
                has_more_to_gain_ || !shared_layouts(analysis.plan, objects).empty();
            count(result, analysis.plan);
        }
        analysis.survey.finish(trace.stuck());

        const bool settled = !lookahead_.stale && lookahead_.found == lookahead_.known;
        lookahead_.known = std::exchange(lookahead_.found, {});
        if (!settled || !is_sound(verifier)) {
            return std::nullopt;
        }
        writer.finish(trace.stuck(), trace.complete());
        result.lower_bound = analysis.lower_bound + result.pinned;
        result.hazards = verifier.hazards();
        result.complete = trace.complete();
        has_more_to_gain_ =
            has_more_to_gain_ || (analysis.survey.has_pinned_a_race() && result.hazards == 0);
        return result;
    }

    /// Pins the barriers between each pair that has lost something, for the next pass to keep.
    bool is_sound(const Verifier& verifier) {
        bool pinned_more = false;
        for (const auto& [first, last] : verifier.losses()) {
            pinned_more |= lookahead_.pins.add(ObjectId::None, first, last, Pin::Chain).has_value();
        }
        const bool sound = verifier.losses().empty() && !verifier.has_new_faults();
        if (!sound && !pinned_more) {
            pin_all();
        }
        return sound;
    }

    OpenInput open_;
    Goal goal_;
    Lookahead lookahead_;
    std::uint32_t last_id_ = last_input_id;
    bool has_more_to_gain_ = false;
};

/// The figures of a later stage, as the answer for the first one's input.
OptimizeResult as_result_for(const OptimizeResult& first, OptimizeResult later) {
    later.before = first.before;
    return later;
}

using Round = std::function<OptimizeResult(const OpenInput&)>;

OptimizeResult in_chosen_order(const OpenInput& open, bool reorder, const Round& round) {
    if (!reorder) {
        return round(open);
    }
    // What a fix would mend must not move before it has been mended.
    Optimizer in_place(open, Goal::Keep);
    DiscardingSink nowhere;
    const OptimizeResult unmoved = in_place.run([&]() -> RecordSink& { return nowhere; });
    return as_result_for(unmoved, round(in_place.rewriter(write_reordered)));
}

OptimizeResult optimize_in_order(const OpenInput& open, const StartOutput& start,
                                 const OptimizeOptions& options) {
    Optimizer optimizer(open, options.fix ? Goal::Mend : Goal::Keep);
    OptimizeResult result = optimizer.run(start);
    if (!optimizer.has_more_to_gain()) {
        return result;
    }
    // With fewer transitions or pins, another order may be the best.
    const OptimizeResult second = in_chosen_order(
        optimizer.rewriter(write_with_shared_layouts), options.reorder,
        [&](const OpenInput& ordered) { return Optimizer(ordered, Goal::Keep).run(start); });
    // That run verified its result against the new layouts, and this verifies those.
    if (second.hazards == result.hazards &&
        second.after.barrier_calls <= result.after.barrier_calls) {
        return as_result_for(result, second);
    }
    return optimizer.run(start);
}

} // namespace

OptimizeResult optimize(const OpenInput& open, const StartOutput& start,
                        const OptimizeOptions& options) {
    return in_chosen_order(open, options.reorder, [&](const OpenInput& ordered) {
        return optimize_in_order(ordered, start, options);
    });
}

OptimizeResult optimize(const OpenInput& open, RecordSink& output, const OptimizeOptions& options) {
    MemorySink attempt;
    OptimizeResult result = optimize(
        open, [&]() -> RecordSink& { return attempt = {}; }, options);
    for (const Record& record : attempt.records) {
        output.write(record);
    }
    output.flush();
    return result;
}

} // namespace barrier::sync
