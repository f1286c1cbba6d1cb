#include "replay/suite/case.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "backends/common/device_lost.h"
#include "platform/paths.h"
#include "replay/outputs/picture_colors.h"
#include "replay/outputs/picture_files.h"
#include "replay/run/optimized_file.h"
#include "replay/suite/goldens.h"
#include "replay/suite/program.h"

namespace barrier::replay {
namespace {

constexpr std::size_t most_shown_differences = 4;
constexpr std::uint32_t longest_thumbnail_side = 96;

class CaseRun {
public:
    CaseRun(const CasePlan& plan, const CaseCheck& check)
        : plan_(plan), check_(check), replay_{plan.device.backend, plan.options.device},
          file_name_(plan.program ? file_name_for(plan.name) : plan.name),
          trace_(plan.program ? plan.scratch / "recorded.fbs" : plan.suite / plan.name),
          outputs_(plan.scratch / "outputs"),
          goldens_(plan.suite / (file_name_ + ".goldens"), plan.device) {}

    JobResult run() {
        create_directories(outputs_);
        if (plan_.program) {
            result_ = record_program(*plan_.program, plan_.suite, trace_, plan_.options.tool);
            if (result_.outcome != Outcome::Passed) {
                return result_;
            }
        }
        try {
            test();
        } catch (const backends::DeviceLost& error) {
            fail(error.what());
        } catch (const Unavailable& error) {
            // A skip must not hide what the check has found.
            const Outcome outcome = result_.outcome;
            fail(error.what());
            result_.outcome = outcome == Outcome::Passed ? Outcome::CantRun : outcome;
        } catch (const BadInput& error) {
            fail(error.what());
        }
        result_.evidence = std::move(evidence_);
        return result_;
    }

private:
    void test() {
        CaseFindings findings =
            check_(trace_, plan_.settings,
                   replay_.backend == backends::default_backend() ? replay_.device : "",
                   plan_.options.keep_evidence);
        evidence_.timeline = std::move(findings.timeline);
        for (const std::string& failure : findings.failures) {
            fail(failure);
        }
        note(findings.note);
        replay_outputs();
        if (plan_.options.update) {
            update_goldens();
        }
        compare_with_goldens();
        // A trace with hazards has no one result to keep.
        if (result_.outcome == Outcome::Passed) {
            compare_with_optimized();
        }
    }

    void fail(const std::string& reason) {
        result_.outcome = Outcome::Failed;
        result_.message += reason + '\n';
    }

    void note(const std::string& line) {
        result_.message += line.empty() ? "" : "  " + line + '\n';
    }

    void replay_outputs() {
        TraceReader reader(trace_);
        std::optional<OutputData> last_image;
        const ReplayResult replayed = replay(reader, replay_, [&](OutputData output) {
            if (output.opaque) {
                opaque_frames_.insert(output.name);
            }
            if (write_output(outputs_, output).extension() != ".bin" &&
                plan_.options.keep_evidence && (!last_image || output.name.starts_with("frame-"))) {
                last_image = std::move(output);
            }
        });
        if (const auto picture = last_image ? to_picture(*last_image) : std::nullopt) {
            evidence_.thumbnail = encode_png(for_display(*picture, longest_thumbnail_side));
        }
        if (replayed.outputs.empty()) {
            note("it has no output, so only the check and the replay itself were tested");
        }
        for (const std::string& line : replayed.substitutions) {
            note(line);
        }
        if (!replayed.complete) {
            fail("the trace was cut off");
        }
        for (const std::string& call : replayed.unsupported) {
            fail("the replay left out an unsupported call: " + call);
        }
    }

    void update_goldens() {
        // What is known to be wrong must not replace what is right.
        if (!plan_.settings.expected_failures.empty() && is_directory(goldens_.in_force())) {
            return;
        }
        const auto fit = [&](const std::filesystem::path& folder) {
            return diff(folder, outputs_,
                        {.tolerance = plan_.settings.tolerance,
                         .most_scored = 0,
                         .opaque = opaque_frames_})
                .equal();
        };
        if (goldens_.update(outputs_, fit)) {
            note("this device differs, so its goldens are in " +
                 platform::to_utf8(goldens_.in_force()));
        }
    }

    /// Whether the replay's outputs equal those of `other`.
    bool matches(const std::filesystem::path& other, const std::string& other_name,
                 Tolerance tolerance) {
        DiffResult result =
            diff(other, outputs_,
                 {.tolerance = tolerance,
                  .heat_maps =
                      plan_.options.heat_maps.empty() ? "" : plan_.options.heat_maps / file_name_,
                  .replay_a = replay_,
                  .most_scored = most_shown_differences,
                  .most_shown = plan_.options.keep_evidence ? most_shown_differences : 0,
                  .opaque = opaque_frames_});
        for (const OutputDiff& output : result.outputs) {
            if (!output.passes()) {
                fail(fmt::format("{} against {}: {}", output.name, other_name,
                                 describe(output, other_name, "the replay")));
            }
        }
        evidence_.differences = std::move(result.shown);
        return result.equal();
    }

    void compare_with_goldens() {
        if (!is_directory(goldens_.in_force())) {
            fail("it has no goldens; --update writes them");
        } else if (!matches(goldens_.in_force(), "the goldens", plan_.settings.tolerance)) {
            note(goldens_.other_maker());
        }
    }

    void compare_with_optimized() {
        const std::filesystem::path optimized = plan_.scratch / "optimized.fbs";
        write_optimized([&] { return TraceReader(trace_); }, optimized);
        const JobResult so_far = result_;
        if (!matches(optimized, "the optimized trace", {}) &&
            !diff(trace_, outputs_, {.replay_a = replay_, .most_scored = 0}).equal()) {
            result_ = so_far;
            matches(optimized, "the optimized trace", plan_.settings.tolerance);
            note("its outputs change from replay to replay, so the tolerance holds for its "
                 "optimized form too");
        }
    }

    const CasePlan& plan_;
    const CaseCheck& check_;
    ReplayOptions replay_;
    std::string file_name_;
    std::filesystem::path trace_;
    std::filesystem::path outputs_;
    Goldens goldens_;
    std::set<std::string> opaque_frames_;
    JobResult result_;
    Evidence evidence_;
};

} // namespace

JobResult run_case(const CasePlan& plan, const CaseCheck& check) {
    const std::vector<std::string>& listed = plan.settings.backends;
    const std::string& backend = plan.device.backend;
    if (!listed.empty() && std::find(listed.begin(), listed.end(), backend) == listed.end()) {
        return {Outcome::Skipped, "the manifest leaves it out on " + backend};
    }
    return CaseRun(plan, check).run();
}

} // namespace barrier::replay
