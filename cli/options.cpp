#include "cli/options.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <list>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "format/error.h"
#include "format/trace.h"

namespace barrier {
namespace {

// CLI11's own conversion wraps "-1" around and reads "010" as octal.
template <class T> std::optional<T> parse_number(const std::string& text) {
    T number{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

CLI::Option* add_value(CLI::App& app, const std::string& names, const std::string& value,
                       const std::string& help, std::function<void(const std::string&)> take) {
    const auto callback = [names, take = std::move(take)](const CLI::results_t& results) {
        if (results.front().empty()) {
            throw CLI::ValidationError(names, "the value is empty");
        }
        take(results.front());
        return true;
    };
    return app.add_option(names, CLI::callback_t(callback), help)->type_name(value);
}

template <class T>
void add_choice(CLI::App& app, const std::string& names, const std::vector<std::string>& choices,
                const std::string& help, T& chosen) {
    const std::string listed = CLI::detail::join(choices, "|");
    add_value(app, names, listed, help, [=, &chosen](const std::string& word) {
        if (std::find(choices.begin(), choices.end(), word) == choices.end()) {
            throw CLI::ValidationError(names, word + " is not one of " + listed);
        }
        chosen = word;
    });
}

} // namespace

template <class T> T& Options::new_value() {
    const auto value = std::make_shared<T>();
    values_.push_back(value);
    return *value;
}

void Options::describe(const std::string& summary, const std::string& example) {
    app_.description(summary);
    app_.footer("Example:\n  barrier-tool " + example);
}

void Options::hide() { app_.group(""); }

const std::string& Options::argument(const std::string& value, const std::string& help) {
    return required(value, "", help);
}

const std::vector<std::string>& Options::arguments(const std::string& value,
                                                   const std::string& help) {
    auto& words = new_value<std::vector<std::string>>();
    app_.add_option(value, words, help)->type_name("");
    rest_ = &words;
    return words;
}

const std::vector<std::string>& Options::list(const std::string& value, const std::string& help) {
    auto& words = new_value<std::vector<std::string>>();
    app_.add_option(value, words, help)->type_name("")->required();
    return words;
}

const std::vector<std::string>& Options::after_dashes() {
    rest_ = &new_value<std::vector<std::string>>();
    return *rest_;
}

const std::vector<std::string>& Options::texts(const std::string& names, const std::string& value,
                                               const std::string& help) {
    auto& words = new_value<std::vector<std::string>>();
    app_.add_option(names, words, help)->type_name(value)->allow_extra_args(false);
    return words;
}

const bool& Options::flag(const std::string& names, const std::string& help) {
    bool& given = new_value<bool>();
    app_.add_flag_callback(
        names, [&given] { given = true; }, help);
    return given;
}

const std::string& Options::required(const std::string& names, const std::string& value,
                                     const std::string& help) {
    auto& text = new_value<std::string>();
    add_value(app_, names, value, help, [&text](const std::string& word) {
        text = word;
    })->required();
    return text;
}

const std::optional<std::string>& Options::text(const std::string& names, const std::string& value,
                                                const std::string& help) {
    auto& text = new_value<std::optional<std::string>>();
    add_value(app_, names, value, help, [&text](const std::string& word) { text = word; });
    return text;
}

const std::string& Options::choice(const std::string& names,
                                   const std::vector<std::string>& choices,
                                   const std::string& help) {
    auto& chosen = new_value<std::string>();
    chosen = choices.front();
    add_choice(app_, names, choices, help, chosen);
    return chosen;
}

const std::optional<std::string>& Options::optional_choice(const std::string& names,
                                                           const std::vector<std::string>& choices,
                                                           const std::string& help) {
    auto& chosen = new_value<std::optional<std::string>>();
    add_choice(app_, names, choices, help, chosen);
    return chosen;
}

const std::optional<std::uint64_t>& Options::number(const std::string& names,
                                                    const std::string& value,
                                                    const std::string& help, std::uint64_t least) {
    auto& number = new_value<std::optional<std::uint64_t>>();
    add_value(app_, names, value, help, [=, &number](const std::string& word) {
        number = parse_number<std::uint64_t>(word);
        if (!number || *number < least) {
            throw CLI::ValidationError(names, word + " is not a whole number of " +
                                                  std::to_string(least) + " or more");
        }
    });
    return number;
}

const std::optional<double>& Options::real(const std::string& names, const std::string& value,
                                           const std::string& help) {
    auto& number = new_value<std::optional<double>>();
    add_value(app_, names, value, help, [=, &number](const std::string& word) {
        number = parse_number<double>(word);
        if (!number || !std::isfinite(*number) || *number < 0) {
            throw CLI::ValidationError(names, word + " is not a number of 0 or more");
        }
    });
    return number;
}

std::optional<std::pair<std::uint64_t, std::uint64_t>> rising_pair(const std::string& text,
                                                                   char separator) {
    const std::size_t at = text.find(separator);
    const auto first = parse_number<std::uint64_t>(text.substr(0, at));
    const auto second = parse_number<std::uint64_t>(text.substr(at + 1));
    if (at == std::string::npos || !first || !second || *first == 0 || *first > *second) {
        return std::nullopt;
    }
    return std::pair(*first, *second);
}

std::optional<std::pair<std::uint64_t, std::uint64_t>>
frame_range(const std::optional<std::string>& text) {
    if (!text) {
        return std::nullopt;
    }
    const auto range =
        rising_pair(text->find('-') != std::string::npos ? *text : *text + '-' + *text, '-');
    if (!range) {
        throw BadInput("--frames takes A-B with A from 1 to B, such as 8-10, or one frame");
    }
    return range;
}

int run_command_line(std::span<const Subcommand> known, int argc, char** argv) {
    CLI::App app(
        "Records GPU command streams, replays them, and checks and rewrites their barriers.",
        "barrier-tool");
    app.set_version_flag("--version", "barrier-tool " BARRIER_VERSION " (trace format " +
                                          std::to_string(format_version) + ")");
    // Otherwise a path that starts with a slash is an option on Windows.
    app.allow_windows_style_options(false);
    app.require_subcommand(0, 1);
    std::list<Options> options;
    std::vector<Action> actions;
    std::vector<std::string>* rest = nullptr;
    for (const Subcommand& subcommand : known) {
        CLI::App& parser = *app.add_subcommand(subcommand.name);
        actions.push_back(subcommand.declare(options.emplace_back(parser)));
        if (argc > 1 && std::string_view(argv[1]) == subcommand.name) {
            rest = options.back().rest();
        }
    }
    // Another program's words bypass CLI11, which would split "[a,b]" into a list.
    char** const end = argv + argc;
    char** const dashes = rest == nullptr ? end : std::find(argv, end, std::string_view("--"));
    app.footer(
        "Exit status: 0 all is well, 1 a finding, 2 bad usage or input, 3 can't run here.\n\n"
        "Example:\n  barrier-tool capture -o cube.fbs --frames 10 -- vkcube\n"
        "  barrier-tool check cube.fbs");
    try {
        app.parse(static_cast<int>(dashes - argv), argv);
        if (rest != nullptr) {
            rest->insert(rest->end(), dashes == end ? end : dashes + 1, end);
        }
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        const std::vector<CLI::App*> named = app.get_subcommands();
        if (named.empty() && argc > 1 && argv[1][0] != '-') {
            throw BadInput(std::string(argv[1]) + " is not a subcommand; see barrier-tool --help");
        }
        const std::string name = named.empty() ? "" : named.front()->get_name() + " ";
        throw BadInput(std::string(error.what()) + "; see barrier-tool " + name + "--help");
    }
    for (std::size_t index = 0; index < known.size(); ++index) {
        if (app.got_subcommand(known[index].name)) {
            return actions[index]();
        }
    }
    throw BadInput("no subcommand was given; see barrier-tool --help");
}

} // namespace barrier
