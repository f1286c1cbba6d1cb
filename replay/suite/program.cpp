#include "replay/suite/program.h"

#include <algorithm>
#include <deque>
#include <fstream>
#include <optional>

#include <fmt/core.h>

#include "format/error.h"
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
            name == "TRACE" ? platform::to_utf8(trace) : platform::variable(name.c_str());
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
    std::ifstream file(log);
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

} // namespace

JobResult record_program(const CaseProgram& program, const std::filesystem::path& folder,
                         const std::filesystem::path& trace, const std::filesystem::path& tool) {
    std::vector<std::string> command;
    if (program.under_layer) {
        command = {platform::to_utf8(tool), "capture", "-o", platform::to_utf8(trace)};
        if (program.frames != 0) {
            command.push_back(fmt::format("--frames={}", program.frames));
        }
        command.emplace_back("--");
    }
    for (const std::string& word : program.command) {
        command.push_back(expanded(word, trace));
    }
    const std::filesystem::path log = platform::to_utf8(trace) + ".log";
    const platform::Ending ending =
        run_case_program({.command = command, .folder = folder, .output = log});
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

} // namespace barrier::replay
