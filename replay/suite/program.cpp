#include "replay/suite/program.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/error.h"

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
        const char* const value = name == "TRACE" ? trace.c_str() : std::getenv(name.c_str());
        if (value == nullptr) {
            throw BadInput("its command needs the environment variable " + name);
        }
        word.replace(start, end + 1 - start, value);
        start += std::strlen(value);
    }
    return word;
}

int run_logged(std::vector<std::string> command, const std::filesystem::path& folder,
               const std::filesystem::path& log) {
    std::vector<char*> words(command.size() + 1);
    std::transform(command.begin(), command.end(), words.begin(),
                   [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    pid_t child = 0;
    const int error = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (error != 0 || waitpid(child, &status, 0) < 0) {
        throw BadInput(fmt::format("{}: can't start it: {}", command[0],
                                   std::strerror(error != 0 ? error : errno)));
    }
    return status;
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
        command = {tool, "capture", "-o", trace};
        if (program.frames != 0) {
            command.push_back(fmt::format("--frames={}", program.frames));
        }
        command.emplace_back("--");
    }
    for (const std::string& word : program.command) {
        command.push_back(expanded(word, trace));
    }
    const std::filesystem::path log = trace.string() + ".log";
    const int status = run_logged(command, folder, log);
    if (WIFSIGNALED(status)) {
        return {Outcome::Crashed, fmt::format("its program crashed: {}{}",
                                              strsignal(WTERMSIG(status)), last_lines(log))};
    }
    if (status != 0) {
        return {Outcome::Failed, fmt::format("its program ended with status {}{}",
                                             WEXITSTATUS(status), last_lines(log))};
    }
    return exists(trace)
               ? JobResult()
               : JobResult{Outcome::Failed, "its program left no trace" + last_lines(log)};
}

} // namespace barrier::replay
