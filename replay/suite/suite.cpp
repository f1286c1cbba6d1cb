#include "replay/suite/suite.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <sched.h>

#include "format/error.h"
#include "format/file/chunk_file.h"
#include "replay/run/scratch_folder.h"
#include "replay/suite/case.h"

namespace barrier::replay {
namespace {

/// Each case has a device of its own, and a machine has more cores than room for those.
constexpr int most_default_jobs = 8;
/// Of pictures and timelines, so that a report still opens.
constexpr std::size_t most_kept_bytes = 96 << 20;

/// Traces are known by their content. A damaged .fbs file is a case too, and fails.
bool is_case(const std::filesystem::directory_entry& entry) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() == ".fbs" || !entry.is_regular_file()) {
        return file.extension() == ".fbs" && !entry.is_directory();
    }
    // With sorted keys, the first "record_type" follows the lists of features and extensions.
    std::string start(1 << 16, '\0');
    start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
    if (file.extension() == ".json") {
        return file.filename() != manifest_name && start.find("record_type") != std::string::npos;
    }
    return start.size() >= 16 && starts_like_chunk_file(start) && file.extension() != ".tmp";
}

std::set<std::string> all_cases(const std::filesystem::path& folder, const Manifest& manifest) {
    if (!is_directory(folder)) {
        throw BadInput(folder.string() + ": not a folder");
    }
    std::set<std::string> names;
    for (std::filesystem::recursive_directory_iterator entry(folder); entry != end(entry);
         ++entry) {
        if (entry->path().extension() == ".goldens") {
            entry.disable_recursion_pending();
        } else if (is_case(*entry)) {
            names.insert(entry->path().lexically_relative(folder));
        }
    }
    for (const auto& program : manifest.programs) {
        if (!names.insert(program.first).second) {
            throw BadInput((folder / manifest_name).string() + ": the program " + program.first +
                           " has the name of a trace");
        }
    }
    if (names.empty()) {
        throw BadInput(folder.string() + ": the suite holds no trace");
    }
    manifest.require_matches(names);
    return names;
}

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
        throw BadInput(folder.string() + ": no case matches \"" + options.only + '"');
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

/// In a process of its own: a driver can crash, and its threads don't survive a fork.
backends::DeviceInfo probe_device(const std::string& backend, const std::string& name) {
    const auto probe = [&] {
        const Objects none;
        const backends::DeviceInfo device =
            backends::open_backend(backend, {name}, {}, none)->device();
        return JobResult{.parts = {device.name, device.driver}};
    };
    backends::DeviceInfo device{backend};
    run_isolated({{probe, std::chrono::seconds(60)}}, 1, [&](std::size_t, JobResult result) {
        result.parts.resize(2);
        device.name = result.parts[0];
        device.driver = result.parts[1];
    });
    return device;
}

bool runs_on(const CaseSettings& settings, const std::string& backend) {
    const std::vector<std::string>& listed = settings.backends;
    return listed.empty() || std::find(listed.begin(), listed.end(), backend) != listed.end();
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

std::size_t default_jobs() {
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    return std::clamp(CPU_COUNT(&cores), 1, most_default_jobs);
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
    const ScratchFolder scratch;
    std::map<std::string, backends::DeviceInfo> devices;
    std::vector<CasePlan> plans;
    std::vector<Job> jobs;
    for (const std::string& name : chosen_cases(folder, manifest, options)) {
        const std::vector<std::string> listed = manifest.settings(name).backends;
        std::string backend = listed.empty() ? "vulkan" : listed.front();
        backend = options.backend.empty() ? backend : options.backend;
        if (!devices.contains(backend)) {
            devices[backend] = probe_device(backend, options.device);
        }
        const backends::DeviceInfo& device = devices[backend];
        CaseSettings settings = manifest.settings(name, backend, device.name + ' ' + device.driver);
        options.override_settings(settings);
        const auto program = manifest.programs.find(name);
        const std::size_t index = plans.size();
        plans.push_back({name, folder,
                         program == manifest.programs.end() ? nullptr : &program->second, settings,
                         device, scratch / std::to_string(index)});
        const auto run = [&, index, backend] {
            return runs_on(plans[index].settings, backend)
                       ? run_case(plans[index], options)
                       : JobResult{Outcome::Skipped, "the manifest leaves it out on " + backend};
        };
        jobs.push_back(
            {run, std::chrono::seconds(std::min<std::uint64_t>(settings.timeout, INT32_MAX))});
    }
    std::vector<SuiteCase> cases(plans.size());
    std::size_t kept_bytes = 0;
    run_isolated(jobs, options.jobs == 0 ? default_jobs() : options.jobs,
                 [&](std::size_t index, JobResult result) {
                     const CasePlan& plan = plans[index];
                     remove_all(plan.scratch);
                     apply_expectations(plan, result);
                     for (const std::string& part : result.parts) {
                         kept_bytes += part.size();
                     }
                     // The first part is the thumbnail.
                     if (kept_bytes > most_kept_bytes) {
                         result.parts.resize(1);
                     }
                     cases[index] = {plan.name, plan.device, std::move(result)};
                     unpack_parts(cases[index]);
                     on_done(cases[index], cases.size());
                 });
    return cases;
}

} // namespace barrier::replay
