// The optimizer's advice is applied to a scene as it is printed.
#include <gmock/gmock.h>

#include "sync/hazards/party_table.h"
#include "sync/optimize.h"
#include "sync/tracker/memory_state.h"
#include "tests/capture/recorder/edited_scene.h"
#include "tests/support/model/reference_model.h"

namespace barrier::applied_advice_test {

sync::OptimizeResult optimized(const EditedScene& scene) {
    MemorySink sink;
    return sync::optimize([&] { return TraceReader(scene.records); }, sink);
}

/// What a programmer knows of one run of a line.
struct Run {
    sync::Party party;
    sync::Occasion when;
    ObjectId resource{};
};

/// For a scene of one submission.
std::vector<Run> runs_of(const EditedScene& scene) {
    TraceReader trace(scene.records);
    sync::PartyTable actors(trace.objects());
    sync::UseFinder finder(trace.objects());
    std::vector<Run> runs;
    std::string last_work;
    std::size_t since_work = 0;
    const auto take = [&](const Command& command, QueueId queue) {
        Run& run = runs.emplace_back(Run{actors.party({.party = actors.of(command, queue)})});
        run.when.after = last_work;
        if (const auto* call = std::get_if<Barrier>(&command.op)) {
            const Dependency& entry = call->dependencies.front();
            run.resource = resource_of(entry);
            run.when = {last_work,
                        "",
                        sync::given_name(trace.objects(), run.resource),
                        entry.range,
                        entry.old_layout,
                        entry.new_layout};
        }
        if (!finder.uses(command).empty() && !run.party.what.ends_with("operation")) {
            const sync::Party& party = run.party;
            last_work = !party.label.empty() ? party.label : party.pipeline;
            for (; since_work < runs.size(); ++since_work) {
                runs[since_work].when.before = last_work;
            }
        }
    };
    while (const Record* record = trace.next()) {
        if (const auto* submission = std::get_if<Submission>(record)) {
            for_each_command(trace.objects(), *submission,
                             [&](const Command& command) { take(command, submission->queue); });
        }
    }
    return runs;
}

const sync::Advice* advice_for(const Run& run, const std::vector<sync::Advice>& advice) {
    const auto key = [](const sync::Occasion& when) {
        return std::tie(when.after, when.before, when.resource, when.range, when.old_layout,
                        when.new_layout);
    };
    const sync::Advice* general = nullptr;
    for (const sync::Advice& piece : advice) {
        if (piece.kind >= sync::AdviceKind::Layout || piece.where.stack != run.party.stack ||
            piece.where.what != run.party.what || piece.where.label != run.party.label) {
            continue;
        }
        if (piece.when && key(*piece.when) == key(run.when)) {
            return &piece;
        }
        general = piece.when ? general : &piece;
    }
    return general;
}

void apply(EditedScene& scene, const std::vector<sync::Advice>& advice) {
    const std::vector<Run> runs = runs_of(scene);
    for (std::uint32_t number = runs.size(); number-- > 0;) {
        const sync::Advice* piece = advice_for(runs[number], advice);
        if (piece == nullptr || piece->kind == sync::AdviceKind::Keep) {
            continue;
        }
        ASSERT_NE(piece->kind, sync::AdviceKind::Varies) << piece->text;
        const auto [commands, index] = scene.locate({1, number});
        auto at = commands->begin() + static_cast<std::ptrdiff_t>(index);
        if (piece->kind == sync::AdviceKind::Delete) {
            commands->erase(at);
            continue;
        }
        std::string code;
        for (const std::string& line : piece->code) {
            code += line + '\n';
        }
        Command call{scene.compile(code, runs[number].resource), at->site};
        if (piece->kind == sync::AdviceKind::Replace) {
            *at = std::move(call);
        } else {
            commands->insert(piece->kind == sync::AdviceKind::InsertAfter ? at + 1 : at,
                             std::move(call));
        }
    }
}

/// D3D12 orders two passes on one target by itself, which the Recorder writes as a barrier.
void order_passes_on_one_target(std::vector<Command>& commands) {
    const Stage output = Stage::ColorAttachmentOutput;
    const Dependency order{output, Access::ColorAttachmentWrite, output,
                           Access::ColorAttachmentRead | Access::ColorAttachmentWrite};
    ImageViewId last_target{};
    for (auto at = commands.begin(); at != commands.end(); ++at) {
        const auto* pass = std::get_if<BeginPass>(&at->op);
        if (pass != nullptr && !pass->colors.empty() &&
            std::exchange(last_target, pass->colors[0].view) == pass->colors[0].view) {
            const Barrier implied{{order}, Dialect::D3d12Enhanced, BarrierOrigin::Engine};
            at = commands.insert(at, {implied}) + 1;
        }
    }
}

TEST(AppliedAdvice, LeavesTheCautiousFrameNoHazardAndNoWaste) {
    EditedScene scene("frame-cautious");
    const ModelVerdict original = judge(scene.records);
    const sync::OptimizeResult promised = optimized(scene);
    ASSERT_LT(promised.after.barrier_calls, promised.before.barrier_calls);
    apply(scene, promised.advice);
    for (Record& record : scene.records) {
        if (auto* list = std::get_if<CommandList>(&record)) {
            order_passes_on_one_target(list->commands);
        }
    }

    const sync::Findings found = scene.findings();
    for (const sync::Hazard& hazard : found.hazards) {
        ADD_FAILURE() << sync::kind_name(hazard.kind) << " on " << hazard.resource << " at "
                      << sync::place_text(hazard.later) << ": " << hazard.cause;
    }
    for (const sync::Waste& waste : found.waste) {
        ADD_FAILURE() << sync::kind_name(waste.kind) << " on " << waste.resource << " at "
                      << sync::place_text(waste.where) << ": " << waste.fix;
    }
    EXPECT_EQ(optimized(scene).before.barrier_calls, promised.after.barrier_calls);
    EXPECT_EQ(judge(scene.records).data_flow, original.data_flow);
}

} // namespace barrier::applied_advice_test
