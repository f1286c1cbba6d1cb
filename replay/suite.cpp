#include "replay/suite.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include <fmt/core.h>

#include "format/atomic_file.h"
#include "format/chunk_file.h"
#include "format/error.h"
#include "sync/check.h"
#include "sync/optimize.h"

namespace barrier {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_lines = 10;

class ScratchFolder {
public:
    ScratchFolder() : path(fs::temp_directory_path() / "barrier-suite-XXXXXX") {
        if (mkdtemp(path.data()) == nullptr) {
            throw Unavailable(path + ": " + std::strerror(errno));
        }
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }

    std::string path;
};

std::string start_of(const fs::path& file) {
    std::string start(4096, '\0');
    start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
    return start;
}

/// A damaged trace is a case too, and fails. JSON of other kinds is left alone.
bool is_case(const fs::directory_entry& entry) {
    const fs::path extension = entry.path().extension();
    return (extension == ".fbs" && !entry.is_directory()) ||
           (extension == ".json" && entry.is_regular_file() &&
            start_of(entry).find("record_type") != std::string::npos);
}

std::vector<SuiteCase> find_cases(const fs::path& folder, const SuiteOptions& options) {
    if (!fs::is_directory(folder)) {
        throw BadInput(folder.string() + ": not a folder");
    }
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (is_case(entry)) {
            names.insert(entry.path().lexically_relative(folder));
        }
    }
    if (names.empty()) {
        throw BadInput(folder.string() + ": the suite holds no trace");
    }
    std::vector<SuiteCase> cases;
    std::size_t index = 0;
    for (const std::string& name : names) {
        if (index++ % options.shards + 1 == options.shard) {
            cases.push_back({name});
        }
    }
    return cases;
}

/// The steps of one case. It runs in a process of its own.
class CaseRun {
public:
    CaseRun(const fs::path& folder, const std::string& name, fs::path scratch,
            const SuiteOptions& options)
        : options_(options), name_(name), trace_(folder / name),
          goldens_(trace_.string() + ".goldens"), scratch_(std::move(scratch)) {}

    JobResult run() {
        find_hazards();
        replay_outputs();
        if (options_.update) {
            write_goldens();
        }
        compare_with_goldens();
        // A trace with hazards has no one result to keep.
        if (result_.outcome == Outcome::Passed) {
            compare_with_optimized();
        }
        return result_;
    }

private:
    void fail(const std::string& line) {
        result_.outcome = Outcome::Failed;
        if (++lines_ <= most_lines) {
            result_.message += line + '\n';
        } else if (lines_ == most_lines + 1) {
            result_.message += "and more\n";
        }
    }

    void find_hazards() {
        TraceReader reader(trace_);
        for (const Hazard& hazard : check(reader).hazards) {
            fail(fmt::format("{} on \"{}\": {}", kind_name(hazard.kind), hazard.resource,
                             hazard.cause));
        }
    }

    void replay_outputs() {
        fs::create_directories(outputs());
        TraceReader reader(trace_);
        const ReplayResult replayed =
            replay(reader, options_.replay,
                   [&](const OutputData& output) { write_output(outputs(), output); });
        device_ = fmt::format("{} through {}", replayed.device, replayed.backend);
        if (!replayed.complete) {
            fail("the trace was cut off");
        }
        for (const std::string& call : replayed.unsupported) {
            fail("the replay left out an unsupported call: " + call);
        }
    }

    /// Only after a whole replay, so that a crash leaves the old goldens as they were.
    void write_goldens() const {
        fs::create_directories(goldens_);
        for (const fs::path& output : fs::directory_iterator(outputs())) {
            AtomicFile golden(goldens_ / output.filename());
            fs::copy_file(output, golden.temporary(), fs::copy_options::overwrite_existing);
            golden.commit();
        }
        for (const fs::path& golden : fs::directory_iterator(goldens_)) {
            if (has_output_extension(golden) && !fs::exists(outputs() / golden.filename())) {
                fs::remove(golden);
            }
        }
        write_file_atomically(goldens_ / "device.txt", device_ + '\n');
    }

    /// Whether the replay's outputs equal those of `other`.
    bool matches(const fs::path& other, const std::string& other_name, Tolerance tolerance) {
        const fs::path heat_maps = options_.heat_maps.empty() ? "" : options_.heat_maps / name_;
        const DiffResult result = diff(other, outputs(), {tolerance, heat_maps, options_.replay});
        for (const OutputDiff& output : result.outputs) {
            if (!output.passes()) {
                fail(fmt::format("{} against {}: {}", output.name, other_name,
                                 describe(output, other_name, "the replay")));
            }
        }
        return result.equal();
    }

    void compare_with_goldens() {
        if (!fs::is_directory(goldens_)) {
            fail("it has no goldens; --update writes them");
            return;
        }
        if (!matches(goldens_, "the goldens", options_.tolerance)) {
            std::string maker = start_of(goldens_ / "device.txt");
            maker = maker.substr(0, maker.find_first_of("\r\n"));
            if (!maker.empty() && maker != device_) {
                result_.message += fmt::format("the goldens are from {}, not {}\n", maker, device_);
            }
        }
    }

    void compare_with_optimized() {
        const fs::path optimized = scratch_ / "optimized.fbs";
        const std::unique_ptr<RecordSink> sink = create_chunk_file(optimized);
        optimize([&] { return TraceReader(trace_); }, *sink);
        sink->flush();
        matches(optimized, "the optimized trace", {});
    }

    [[nodiscard]] fs::path outputs() const { return scratch_ / "outputs"; }

    const SuiteOptions& options_;
    std::string name_;
    fs::path trace_;
    fs::path goldens_;
    fs::path scratch_;
    std::string device_;
    JobResult result_;
    std::size_t lines_ = 0;
};

} // namespace

std::vector<SuiteCase> run_suite(const fs::path& folder, const SuiteOptions& options,
                                 const std::function<void(const SuiteCase&)>& on_done) {
    std::vector<SuiteCase> cases = find_cases(folder, options);
    const ScratchFolder scratch;
    const auto scratch_of = [&](std::size_t index) {
        return fs::path(scratch.path) / std::to_string(index);
    };
    run_isolated(
        cases.size(), options.time_limit,
        [&](std::size_t index) {
            return CaseRun(folder, cases[index].name, scratch_of(index), options).run();
        },
        [&](std::size_t index, JobResult result) {
            fs::remove_all(scratch_of(index));
            cases[index].result = std::move(result);
            on_done(cases[index]);
        });
    return cases;
}

} // namespace barrier
