#include "report/findings/party_text.h"

#include <fmt/core.h>

#include "report/common/text.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

Json frame_json(const StackFrame& frame) {
    Json json = Json::object();
    if (!frame.function.empty() || !frame.file.empty()) {
        json.set("function", frame.function);
    }
    if (!frame.file.empty()) {
        json.set("file", frame.file).set("line", frame.line);
    }
    if (!frame.module.empty()) {
        json.set("module", frame.module).set("offset", frame.offset);
    }
    return json;
}

/// Without the arguments of templates, which can fill a screen.
std::string short_name(const std::string& function) {
    std::string name;
    int depth = 0;
    for (const char letter : function) {
        depth -= letter == '>' && depth > 0 ? 1 : 0;
        if (depth == 0) {
            name += letter;
        }
        depth += letter == '<' ? 1 : 0;
    }
    constexpr std::size_t longest_whole = 80;
    return printable(depth != 0 || function.size() <= longest_whole ? function : name);
}

/// Such as std::function's and std::visit's, between two functions of the program.
bool is_standard_library(const StackFrame& frame) {
    const std::string name = short_name(frame.function);
    return name.starts_with("std::") || name.find(" std::") < name.find_first_of("<(");
}

} // namespace

std::string party_name(const sync::Party& party) {
    const std::string& name = party.label.empty() ? party.pipeline : party.label;
    const bool has_both = !party.label.empty() && !party.pipeline.empty() && name != party.pipeline;
    return party.what + (name.empty() ? "" : ' ' + in_quotes(name)) +
           (has_both ? " with " + in_quotes(party.pipeline) : "");
}

std::string location(const sync::Party& party) { return printable(sync::place_text(party)); }

std::string in_function(const sync::Party& party) {
    const StackFrame* site = party.site();
    return site == nullptr || site->module.empty() || site->function.empty()
               ? ""
               : " in " + short_name(site->function);
}

std::string caller_lines(const sync::Party& party, std::size_t most, std::size_t indent) {
    const std::vector<StackFrame>& stack = party.stack;
    const auto line = [&](std::string_view words, const StackFrame& frame) {
        return wrapped(
            fmt::format("{:{}}{} {}{}", "", indent, words, printable(sync::frame_text(frame)),
                        frame.function.empty() ? "" : " in " + short_name(frame.function)),
            indent + 2);
    };
    std::string text = party.wrappers != 0 ? line("through", stack[party.wrappers - 1]) : "";
    for (std::size_t index = party.wrappers + 1;
         index < stack.size() && most > 0 && stack[index - 1].function != "main"; ++index) {
        if (!is_standard_library(stack[index])) {
            text += line("called from", stack[index]);
            --most;
        }
    }
    return text;
}

std::string code_lines(const sync::CodeLines& code, std::size_t indent) {
    std::string text;
    for (const std::string& line : code) {
        const std::string shown = std::string(indent, ' ') + printable(line);
        // The rest of a comment would be code on the next line.
        text += line.find("//") != std::string::npos
                    ? shown + '\n'
                    : wrapped(shown, std::min<std::size_t>(shown.find_first_not_of(' '), 40) + 4);
    }
    return text;
}

std::string shader_line(const sync::Party& party) {
    if (!party.shader) {
        return {};
    }
    const auto& [descriptor, file, line] = *party.shader;
    return wrapped(
        fmt::format("    through {}{}",
                    descriptor ? fmt::format("set {}, binding {}, element {}", (*descriptor)[0],
                                             (*descriptor)[1], (*descriptor)[2])
                               : "a device address",
                    file.empty() ? "" : fmt::format(", at {}:{}", printable(file), line)),
        6);
}

Json party_json(const sync::Party& party) {
    if (party.what.empty()) {
        return {};
    }
    Json json = Json::object({{"what", party.what},
                              {"label", party.label},
                              {"pipeline", party.pipeline},
                              {"queue", party.queue},
                              {"site", party.stack.empty() ? "" : sync::place_text(party)},
                              {"stack", Json::array(party.stack, frame_json)},
                              {"wrappers", party.wrappers},
                              {"submission", party.place.serial},
                              {"command", party.place.serial != 0 ? party.place.command + 1 : 0},
                              {"stage", to_string(party.stage)},
                              {"access", to_string(party.access)}});
    if (party.shader) {
        Json shader = Json::object({{"file", party.shader->file}, {"line", party.shader->line}});
        if (const auto& descriptor = party.shader->descriptor) {
            shader.set("set", (*descriptor)[0])
                .set("binding", (*descriptor)[1])
                .set("element", (*descriptor)[2]);
        }
        json.set("shader", std::move(shader));
    }
    return json;
}

} // namespace barrier::report
