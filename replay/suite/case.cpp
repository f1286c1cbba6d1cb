#include "replay/suite/case.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "backends/common/device_lost.h"
#include "platform/paths.h"
#include "replay/outputs/folder.h"
#include "replay/outputs/picture_colors.h"
#include "replay/outputs/picture_files.h"
#include "replay/run/optimized_file.h"
#include "replay/run/shortfalls.h"
#include "replay/suite/goldens.h"
#include "replay/suite/program.h"

namespace barrier::replay {
namespace {

constexpr std::size_t most_shown_differences = 4;
constexpr std::uint32_t longest_thumbnail_side = 96;

class CaseRun {
public:
    CaseRun(const CasePlan& plan, const CaseCheck& check)
        : plan_(plan), check_(check), replay_{plan.device.backend, plan.options.device} {}

    JobResult run() {
        create_directories(plan_.scratch);
        if (plan_.program) {
            result_ = record_program(plan_, *plan_.program);
            if (result_.outcome != Outcome::Passed) {
                return result_;
            }
        } else if (!exists(symlink_status(plan_.suite / plan_.name))) {
            return {Outcome::Failed,
                    "it has goldens, but no trace and no program; restore that, or delete " +
                        platform::to_utf8(plan_.suite / goldens_name(plan_.name))};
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
    /// A trace of the case, and the files that belong to it.
    struct Subject {
        std::filesystem::path trace;
        std::filesystem::path outputs;
        std::filesystem::path heat_maps;
        Goldens goldens;
        std::set<std::string> opaque_frames;
    };

    [[nodiscard]] Goldens goldens_of(std::size_t index) const {
        return {plan_.suite / goldens_name(plan_.file_name(), index), plan_.device};
    }

    void test() {
        const std::vector<std::filesystem::path> traces =
            plan_.program ? recorded_traces(plan_) : std::vector{plan_.suite / plan_.name};
        CaseFindings findings = check_(traces, plan_);
        evidence_.timeline = std::move(findings.timeline);
        result_.check = std::move(findings.summary);
        for (const std::string& failure : findings.failures) {
            fail(failure);
        }
        for (const std::string& line : findings.notes) {
            note(line);
        }
        for (std::size_t index = 0; index < traces.size(); ++index) {
            const std::string number = std::to_string(index + 1);
            const std::filesystem::path& maps = plan_.options.heat_maps;
            lead_ = traces.size() > 1 ? "device " + number + ": " : "";
            Subject subject{traces[index], plan_.scratch / ("outputs-" + number),
                            maps.empty() ? maps
                            : index == 0 ? maps / plan_.file_name()
                                         : maps / plan_.file_name() / ("device-" + number),
                            goldens_of(index)};
            test_outputs(subject);
        }
        lead_.clear();
        for (std::size_t index = traces.size(); exists(goldens_of(index).in_force()); ++index) {
            if (plan_.options.update && result_.check.is_complete) {
                goldens_of(index).remove();
            }
            if (exists(goldens_of(index).in_force())) {
                fail(fmt::format("it has goldens for device {}, to which it gave no work",
                                 index + 1));
            }
        }
    }

    void test_outputs(Subject& subject) {
        const bool is_whole = replay_outputs(subject);
        // What is known to be wrong must not replace what is right.
        const bool is_known_to_fail = !plan_.settings.expected_failures.empty();
        if (plan_.options.update &&
            (is_known_to_fail ? !is_directory(subject.goldens.in_force()) : is_whole)) {
            update_goldens(subject);
        }
        compare_with_goldens(subject);
        // A trace with hazards has no one result to keep.
        if (result_.outcome == Outcome::Passed) {
            compare_with_optimized(subject);
        }
    }

    void fail(const std::string& reason) {
        result_.outcome = Outcome::Failed;
        result_.message += lead_ + reason + '\n';
    }

    void note(const std::string& line) {
        result_.message += line.empty() ? "" : "  " + line + '\n';
    }

    /// Returns whether they are all that the program got.
    bool replay_outputs(Subject& subject) {
        TraceReader reader(subject.trace);
        replay_.file = platform::to_utf8(subject.trace);
        create_directories(subject.outputs);
        OutputFolder files(subject.outputs);
        std::optional<OutputData> last_image;
        const ReplayResult replayed = replay(reader, replay_, [&](OutputData output) {
            if (output.opaque) {
                subject.opaque_frames.insert(output.name);
            }
            if (files.write(output).extension() != ".bin" && plan_.options.keep_evidence &&
                (!last_image || output.name.starts_with("frame-"))) {
                last_image = std::move(output);
            }
        });
        if (const auto picture = last_image ? to_picture(*last_image) : std::nullopt) {
            evidence_.thumbnail = encode_png(for_display(*picture, longest_thumbnail_side));
        }
        if (replayed.outputs.empty()) {
            note(lead_ + "it has no output, so only the check and the replay itself were tested");
        }
        for (const std::string& line : replayed.substitutions) {
            note(line);
        }
        const std::vector<std::string> reasons = shortfalls(replay_.file, replay_, replayed);
        for (const std::string& reason : reasons) {
            fail(reason);
        }
        return reasons.empty();
    }

    [[nodiscard]] DiffOptions diff_options(const Subject& subject, Tolerance tolerance) const {
        return {.tolerance = tolerance,
                .replay_a = replay_,
                .most_scored = 0,
                .opaque = subject.opaque_frames,
                .skip_foreign = true,
                .judge_replays = false};
    }

    void update_goldens(const Subject& subject) {
        const auto fit = [&](const std::filesystem::path& folder) {
            return diff(folder, subject.outputs, diff_options(subject, plan_.settings.tolerance))
                .equal();
        };
        if (subject.goldens.update(subject.outputs, fit)) {
            note("this device differs, so its goldens are in " +
                 platform::to_utf8(subject.goldens.in_force()));
        }
    }

    /// Whether the replay's outputs equal those of `other`.
    bool matches(const Subject& subject, const std::filesystem::path& other,
                 const std::string& other_name, Tolerance tolerance) {
        DiffOptions options = diff_options(subject, tolerance);
        options.heat_maps = subject.heat_maps;
        options.most_scored = most_shown_differences;
        options.most_shown = plan_.options.keep_evidence ? most_shown_differences : 0;
        DiffResult result = diff(other, subject.outputs, options);
        for (const OutputDiff& output : result.outputs) {
            if (!output.passes()) {
                fail(fmt::format("{} against {}: {}", output.name, other_name,
                                 describe(output, other_name, "the replay")));
            }
        }
        if (evidence_.differences.empty()) {
            evidence_.differences = std::move(result.shown);
        }
        return result.equal();
    }

    void compare_with_goldens(const Subject& subject) {
        const Goldens& goldens = subject.goldens;
        if (!is_directory(goldens.in_force())) {
            fail("it has no goldens; --update writes them");
        } else if (!matches(subject, goldens.in_force(), "the goldens", plan_.settings.tolerance)) {
            note(goldens.other_maker());
        }
    }

    void compare_with_optimized(const Subject& subject) {
        const std::filesystem::path optimized = plan_.scratch / "optimized.fbs";
        write_optimized([&] { return TraceReader(subject.trace); }, optimized);
        const JobResult so_far = result_;
        if (!matches(subject, optimized, "the optimized trace", {}) &&
            !diff(subject.trace, subject.outputs, diff_options(subject, {})).equal()) {
            result_ = so_far;
            evidence_.differences.clear();
            matches(subject, optimized, "the optimized trace", plan_.settings.tolerance);
            note("its outputs change from replay to replay, so the tolerance holds for its "
                 "optimized form too");
        }
    }

    const CasePlan& plan_;
    const CaseCheck& check_;
    ReplayOptions replay_;
    std::string lead_; ///< names the device, where there are several
    JobResult result_;
    Evidence evidence_;
};

} // namespace

std::string CasePlan::file_name() const { return program ? file_name_for(name) : name; }

JobResult run_case(const CasePlan& plan, const CaseCheck& check) {
    const std::vector<std::string>& listed = plan.settings.backends;
    const std::string& backend = plan.device.backend;
    if (!listed.empty() && std::find(listed.begin(), listed.end(), backend) == listed.end()) {
        return {Outcome::Skipped, "the manifest leaves it out on " + backend};
    }
    return CaseRun(plan, check).run();
}

} // namespace barrier::replay
