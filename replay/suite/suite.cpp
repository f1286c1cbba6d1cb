#include "replay/suite/suite.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "backends/backend.h"
#include "format/error.h"
#include "platform/paths.h"
#include "platform/scratch_folder.h"
#include "platform/system.h"
#include "replay/suite/discovery.h"
#include "replay/suite/isolation.h"
#include "replay/suite/program.h"

namespace barrier::replay {
namespace {

/// Each case has a device of its own, and a machine has more cores than room for those.
constexpr std::size_t most_default_jobs = 8;
/// Of pictures and timelines, so that a report still opens.
constexpr std::size_t most_kept_bytes = 96 << 20;

std::vector<std::string> chosen_cases(const std::filesystem::path& folder, const Manifest& manifest,
                                      const SuiteOptions& options) {
    std::set<std::string> names = all_cases(folder, manifest);
    if (names.contains(options.only)) {
        names = {options.only};
    } else if (!options.only.empty()) {
        std::erase_if(names,
                      [&](const auto& name) { return !matches_pattern(name, options.only); });
    }
    if (names.empty()) {
        throw BadInput(platform::to_utf8(folder) + ": no case matches \"" + options.only + '"');
    }
    std::vector<std::string> chosen;
    std::size_t index = 0;
    for (const std::string& name : names) {
        if (index++ % options.shards + 1 == options.shard) {
            chosen.push_back(name);
        }
    }
    return chosen;
}

std::vector<std::string> job_command(const SuiteOptions& options) {
    return {platform::to_utf8(options.cases.tool), job_subcommand};
}

/// In a process of its own, because a driver can crash.
backends::DeviceInfo probe_device(const std::string& backend, const SuiteOptions& options) {
    backends::DeviceInfo device{backend};
    const Job probe{DeviceProbe{backend, options.cases.device}, std::chrono::seconds(60)};
    run_isolated(job_command(options), {probe}, 1, [&](std::size_t, const JobResult& result) {
        device = result.device.value_or(device);
    });
    return device;
}

bool fails_only_as_expected(const std::string& message, const std::vector<std::string>& expected) {
    std::vector<std::string> reasons;
    std::istringstream lines(message);
    for (std::string line; std::getline(lines, line);) {
        (line.starts_with(' ') && !reasons.empty() ? reasons.back() : reasons.emplace_back()) +=
            line;
    }
    return std::all_of(reasons.begin(), reasons.end(), [&](const std::string& reason) {
        return std::any_of(expected.begin(), expected.end(), [&](const std::string& text) {
            return reason.find(text) != std::string::npos;
        });
    });
}

void apply_expectations(const CasePlan& plan, JobResult& result) {
    const std::vector<std::string>& expected = plan.settings.expected_failures;
    if (result.outcome == Outcome::CantRun) {
        // A machine without any device is broken, not short of a feature.
        if (plan.settings.may_skip && !plan.device.name.empty()) {
            result.outcome = Outcome::Skipped;
        }
    } else if (!expected.empty() && result.outcome == Outcome::Passed) {
        result.outcome = Outcome::Failed;
        result.message.insert(0, "it passed, but the manifest expects it to fail\n");
    } else if (!expected.empty() && result.outcome != Outcome::Skipped) {
        if (fails_only_as_expected(result.message, expected)) {
            result.outcome = Outcome::FailedAsExpected;
        } else {
            result.message.insert(0, "it fails in a way that the manifest doesn't expect\n");
        }
    }
}

std::size_t size_of(const Evidence& evidence) {
    std::size_t bytes = evidence.thumbnail.size() + evidence.timeline.size();
    for (const auto& [name, description, a, b, heat_map] : evidence.differences) {
        bytes += name.size() + description.size() + a.size() + b.size() + heat_map.size();
    }
    return bytes;
}

std::vector<Job> plan_cases(const std::filesystem::path& folder, const Manifest& manifest,
                            const SuiteOptions& options, const platform::ScratchFolder& scratch) {
    std::map<std::string, backends::DeviceInfo> devices;
    std::vector<Job> jobs;
    for (const std::string& name : chosen_cases(folder, manifest, options)) {
        const std::vector<std::string> listed = manifest.settings(name).backends;
        std::string backend = listed.empty() ? backends::default_backend() : listed.front();
        backend = options.backend.empty() ? backend : options.backend;
        if (!devices.contains(backend)) {
            devices[backend] = probe_device(backend, options);
        }
        const backends::DeviceInfo& device = devices[backend];
        CasePlan plan{.name = name,
                      .suite = folder,
                      .settings =
                          manifest.settings(name, backend, device.name + ' ' + device.driver),
                      .options = options.cases,
                      .device = device,
                      .scratch = scratch / std::to_string(jobs.size())};
        options.override_settings(plan.settings);
        if (manifest.programs.contains(name)) {
            plan.program = manifest.programs.at(name);
        }
        const std::filesystem::path own_baseline = folder / (plan.file_name() + baseline_suffix);
        if (plan.settings.baseline.empty() &&
            (options.cases.update_baseline || exists(symlink_status(own_baseline)))) {
            plan.settings.baseline = own_baseline;
        }
        const std::chrono::seconds limit(std::min<std::uint64_t>(plan.settings.timeout, INT32_MAX));
        jobs.push_back({std::move(plan), limit});
    }
    return jobs;
}

} // namespace

std::vector<std::string> list_suite(const std::filesystem::path& folder,
                                    const SuiteOptions& options) {
    return chosen_cases(folder, Manifest(folder), options);
}

std::vector<SuiteCase>
run_suite(const std::filesystem::path& folder, const SuiteOptions& options,
          const std::function<void(const SuiteCase&, std::size_t total)>& on_done) {
    const Manifest manifest(folder);
    const platform::ScratchFolder scratch;
    const std::vector<Job> jobs = plan_cases(folder, manifest, options, scratch);
    std::vector<SuiteCase> cases(jobs.size());
    std::size_t kept_bytes = 0;
    const auto take = [&](std::size_t index, JobResult result) {
        const auto& plan = std::get<CasePlan>(jobs[index].task);
        apply_expectations(plan, result);
        if (plan.program) {
            forget_traces(plan);
            if (result.outcome == Outcome::Failed || result.outcome == Outcome::Crashed ||
                result.outcome == Outcome::TimedOut) {
                result.message += (result.message.ends_with('\n') ? "" : "\n") + keep_traces(plan);
            }
        }
        remove_all(plan.scratch);
        kept_bytes += size_of(result.evidence);
        if (kept_bytes > most_kept_bytes) {
            result.evidence = {.thumbnail = std::move(result.evidence.thumbnail)};
        }
        cases[index] = {plan.name, plan.device, std::move(result), plan.settings.baseline};
        on_done(cases[index], cases.size());
    };
    const std::size_t at_once =
        options.jobs != 0 ? options.jobs : std::min(platform::usable_cores(), most_default_jobs);
    run_isolated(job_command(options), jobs, at_once, take);
    return cases;
}

void serve_suite_job(const std::filesystem::path& file, const CaseCheck& check) {
    serve_job(file, [&](const Task& task) {
        if (const auto* probe = std::get_if<DeviceProbe>(&task)) {
            return JobResult{.device = backends::chosen_device(probe->backend, probe->device)};
        }
        return run_case(std::get<CasePlan>(task), check);
    });
}

} // namespace barrier::replay
