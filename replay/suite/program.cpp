#include "replay/suite/program.h"

#include <algorithm>
#include <deque>
#include <fstream>
#include <optional>

#include <fmt/core.h>

#include "format/error.h"
#include "format/file/atomic_file.h"
#include "format/file/written_files.h"
#include "platform/error.h"
#include "platform/paths.h"
#include "platform/process.h"
#include "platform/system.h"

namespace barrier::replay {
namespace {

/// Replaces ${TRACE}, and any other ${NAME} by that variable of the environment.
std::string expanded(std::string word, const std::filesystem::path& trace) {
    for (std::size_t start = 0; (start = word.find("${", start)) != std::string::npos;) {
        const std::size_t end = word.find('}', start);
        if (end == std::string::npos) {
            break;
        }
        const std::string name = word.substr(start + 2, end - start - 2);
        const std::optional<std::string> value =
            name == "TRACE" ? platform::to_system_text(trace) : platform::variable(name.c_str());
        if (!value) {
            throw BadInput("its command needs the environment variable " + name);
        }
        word.replace(start, end + 1 - start, *value);
        start += value->size();
    }
    return word;
}

/// A program that is missing fails its case, which is no reason to skip it.
platform::Ending run_case_program(const platform::Program& program) {
    try {
        return platform::run_to_end(program);
    } catch (const platform::SystemError& error) {
        throw BadInput(error.what());
    }
}

std::string last_lines(const std::filesystem::path& log) {
    constexpr std::uintmax_t most_bytes = 2000;
    constexpr std::size_t most = 5;
    std::ifstream file(log, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(std::max(file_size(log), most_bytes) - most_bytes));
    std::deque<std::string> lines;
    for (std::string line; std::getline(file, line);) {
        lines.push_back("\n  " + line);
    }
    std::string text;
    for (std::size_t index = std::max(lines.size(), most) - most; index < lines.size(); ++index) {
        text += lines[index];
    }
    return text;
}

std::filesystem::path recordings(const CasePlan& plan) { return plan.scratch / "recorded"; }

std::filesystem::path keeping_place(const CasePlan& plan) {
    const std::filesystem::path& given = plan.options.heat_maps;
    return (given.empty() ? plan.suite / kept_traces_folder : given) / plan.file_name();
}

WrittenFiles kept_list(const CasePlan& plan) {
    return WrittenFiles(keeping_place(plan) / kept_traces_list);
}

} // namespace

JobResult record_program(const CasePlan& plan, const CaseProgram& program) {
    create_directories(recordings(plan));
    const std::filesystem::path trace = recordings(plan) / "trace.fbs";
    std::vector<std::string> command;
    if (program.under_layer) {
        command = {platform::to_utf8(plan.options.tool), "capture", "-o", platform::to_utf8(trace)};
        if (program.frames != 0) {
            command.push_back(fmt::format("--frames={}", program.frames));
        }
        command.insert(command.end(), {program.is_d3d12 ? "--api=d3d12" : "--api=vulkan", "--"});
    }
    for (const std::string& word : program.command) {
        command.push_back(expanded(word, trace));
    }
    const std::filesystem::path log = plan.scratch / "program.log";
    const platform::Ending ending =
        run_case_program({.command = command, .folder = plan.suite, .output = log});
    if (ending.signal != 0) {
        return {Outcome::Crashed,
                fmt::format("its program crashed: {}{}",
                            platform::signal_description(ending.signal), last_lines(log))};
    }
    if (ending.status != 0) {
        return {Outcome::Failed,
                fmt::format("its program ended with status {}{}", ending.status, last_lines(log))};
    }
    return exists(trace)
               ? JobResult()
               : JobResult{Outcome::Failed, "its program left no trace" + last_lines(log)};
}

std::vector<std::filesystem::path> recorded_traces(const CasePlan& plan) {
    std::vector<std::filesystem::path> traces;
    std::error_code none;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(recordings(plan), none)) {
        if (file.extension() == ".fbs" && is_regular_file(file)) {
            traces.push_back(file);
        }
    }
    // Their names differ in a number.
    std::ranges::sort(traces, {},
                      [](const auto& file) { return std::pair(file.native().size(), file); });
    return traces;
}

void forget_traces(const CasePlan& plan) {
    kept_list(plan).remove_all();
    std::error_code holds_other_files;
    remove(keeping_place(plan), holds_other_files);
    if (plan.options.heat_maps.empty()) {
        remove(plan.suite / kept_traces_folder, holds_other_files);
    }
}

std::string keep_traces(const CasePlan& plan) {
    const std::vector<std::filesystem::path> traces = recorded_traces(plan);
    if (traces.empty()) {
        return {};
    }
    const std::filesystem::path folder = keeping_place(plan);
    try {
        create_directories(folder);
        WrittenFiles list = kept_list(plan);
        for (const std::filesystem::path& trace : traces) {
            copy_file_atomically(trace, folder / trace.filename());
            list.add(platform::to_utf8(trace.filename()));
        }
    } catch (const std::exception& error) {
        return fmt::format("  its trace could not be kept: {}\n", error.what());
    }
    return traces.size() == 1 ? fmt::format("  its trace is {}\n",
                                            platform::to_utf8(folder / traces[0].filename()))
                              : fmt::format("  its traces are in {}\n", platform::to_utf8(folder));
}

} // namespace barrier::replay
