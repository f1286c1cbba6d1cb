#include "replay/suite/manifest.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include <nlohmann/json.hpp>

#include "backends/backend.h"
#include "format/error.h"
#include "platform/paths.h"

namespace barrier::replay {
namespace {

constexpr std::uintmax_t most_manifest_bytes = 4 << 20;
constexpr int most_manifest_depth = 8;

/// A value of the manifest, and the way to it for errors.
struct Setting {
    const nlohmann::json& value;
    std::string where;

    void require(bool holds, const std::string& cause) const {
        if (!holds) {
            throw BadInput((where.empty() ? "the manifest" : where) + ' ' + cause);
        }
    }

    void
    for_each_member(const std::function<void(const std::string&, const Setting&)>& take) const {
        require(value.is_object(), "must be an object");
        for (auto member = value.begin(); member != value.end(); ++member) {
            take(member.key(), {*member, (where.empty() ? "" : where + '.') + member.key()});
        }
    }

    [[nodiscard]] Setting element(std::size_t index) const {
        return {value[index], where + '[' + std::to_string(index) + ']'};
    }

    [[nodiscard]] std::string text() const {
        require(value.is_string(), "must be a string");
        std::string text = value;
        require(text.find('\0') == std::string::npos, "holds a zero byte");
        return text;
    }

    /// One string stands for a list of one.
    [[nodiscard]] std::vector<std::string> texts() const {
        if (value.is_string()) {
            return {text()};
        }
        require(value.is_array() && !value.empty(), "must be a string or a list of strings");
        std::vector<std::string> texts(value.size());
        for (std::size_t index = 0; index < texts.size(); ++index) {
            texts[index] = element(index).text();
        }
        return texts;
    }

    [[nodiscard]] double real() const {
        require(value.is_number() && value.get<double>() >= 0, "must be a number of 0 or more");
        return value;
    }

    [[nodiscard]] std::uint64_t whole(std::uint64_t least) const {
        const double number = value.is_number() ? value.get<double>() : -1;
        require(number >= static_cast<double>(least) && number < 0x1p53 &&
                    number == std::floor(number),
                "must be a whole number of " + std::to_string(least) + " or more");
        return static_cast<std::uint64_t>(number);
    }

    [[nodiscard]] bool flag() const {
        require(value.is_boolean(), "must be true or false");
        return value;
    }

    void require_backend(const std::string& name) const {
        const std::vector<std::string> known = backends::backend_names();
        require(std::find(known.begin(), known.end(), name) != known.end(),
                "names " + name + ", not " + backends::backend_choices());
    }
};

nlohmann::json parse_manifest(const std::filesystem::path& file) {
    if (!is_regular_file(file) || file_size(file) > most_manifest_bytes) {
        throw BadInput("a manifest must be a file of at most 4 MiB");
    }
    std::ifstream stream(file);
    if (!stream) {
        throw BadInput(std::strerror(errno));
    }
    // The parser would keep the last of two equal keys, and say nothing.
    std::vector<std::set<std::string>> keys(most_manifest_depth + 2);
    const auto watch = [&](int depth, nlohmann::json::parse_event_t event, nlohmann::json& value) {
        if (depth > most_manifest_depth) {
            throw BadInput("it is nested too deeply");
        }
        if (event == nlohmann::json::parse_event_t::object_start) {
            keys[depth + 1].clear();
        } else if (event == nlohmann::json::parse_event_t::key &&
                   !keys[depth].insert(value.get<std::string>()).second) {
            throw BadInput(value.get<std::string>() + " is given twice");
        }
        return true;
    };
    try {
        return nlohmann::json::parse(stream, watch, true, /*ignore_comments=*/true);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view message = error.what();
        throw BadInput(std::string(message.substr(message.find("] ") + 2, 200)));
    }
}

void add_to_rule(Manifest::Rule& rule, const std::string& key, const Setting& setting,
                 const std::filesystem::path& folder) {
    const auto sets = [&](auto member, auto value) {
        rule.changes.emplace_back([=](CaseSettings& settings) { settings.*member = value; });
    };
    if (key == "cases") {
        rule.cases = setting.texts();
    } else if (key == "when_backend") {
        setting.require_backend(rule.when_backend = setting.text());
    } else if (key == "when_device") {
        rule.when_device = setting.text();
    } else if (key == "tolerance") {
        rule.changes.emplace_back(
            [most = setting.real()](CaseSettings& settings) { settings.tolerance.channel = most; });
    } else if (key == "float_tolerance") {
        rule.changes.emplace_back(
            [most = setting.real()](CaseSettings& settings) { settings.tolerance.floats = most; });
    } else if (key == "pixels") {
        setting.require(setting.real() <= 100, "is a percentage, from 0 to 100");
        rule.changes.emplace_back([most = setting.real() / 100](CaseSettings& settings) {
            settings.tolerance.pixels = most;
        });
    } else if (key == "max_barrier_calls") {
        sets(&CaseSettings::max_barrier_calls, setting.whole(0));
    } else if (key == "max_waste") {
        sets(&CaseSettings::max_waste, setting.whole(0));
    } else if (key == "budget_frames") {
        const std::size_t count = setting.value.is_array() ? setting.value.size() : 0;
        setting.require(count == 1 || count == 2, "must be [FIRST] or [FIRST, LAST], such as [2]");
        const std::uint64_t first = setting.element(0).whole(1);
        sets(&CaseSettings::first_budget_frame, first);
        sets(&CaseSettings::last_budget_frame,
             count == 2 ? setting.element(1).whole(first) : UINT64_MAX);
    } else if (key == "strict") {
        sets(&CaseSettings::strict, setting.flag());
    } else if (key == "baseline") {
        sets(&CaseSettings::baseline, folder / setting.text());
    } else if (key == "backends") {
        for (const std::string& backend : setting.texts()) {
            setting.require_backend(backend);
        }
        sets(&CaseSettings::backends, setting.texts());
    } else if (key == "expect_failure") {
        // Every reason holds the empty text.
        using Texts = std::vector<std::string>;
        sets(&CaseSettings::expected_failures,
             setting.value.is_boolean() ? Texts(setting.flag() ? 1 : 0) : setting.texts());
    } else if (key == "may_skip") {
        sets(&CaseSettings::may_skip, setting.flag());
    } else if (key == "timeout") {
        sets(&CaseSettings::timeout, setting.whole(1));
    } else {
        setting.require(
            false,
            "is unknown; the settings are tolerance, float_tolerance, pixels, max_barrier_calls, "
            "max_waste, budget_frames, strict, baseline, backends, expect_failure, may_skip, "
            "timeout");
    }
}

CaseProgram read_program(const Setting& entry) {
    CaseProgram program;
    entry.for_each_member([&](const std::string& key, const Setting& setting) {
        if (key == "frames") {
            program.frames = setting.whole(1);
            return;
        }
        if (key == "api") {
            setting.require(setting.value == "vulkan" || setting.value == "d3d12",
                            "must be vulkan or d3d12");
            program.is_d3d12 = setting.value == "d3d12";
            return;
        }
        setting.require(key == "capture" || key == "record",
                        "is unknown; a program has capture, api and frames, or record");
        entry.require(program.command.empty(), "has both capture and record");
        setting.require(setting.value.is_array(), "must be a list: a program and its arguments");
        program.command = setting.texts();
        program.under_layer = key == "capture";
    });
    entry.require(!program.command.empty(), "needs capture or record");
    const bool names_trace =
        std::any_of(program.command.begin(), program.command.end(), [](const std::string& word) {
            return word.find("${TRACE}") != std::string::npos;
        });
    entry.require(program.under_layer || names_trace, "must pass ${TRACE} to its program");
    entry.require(program.under_layer || program.frames == 0, "can have frames with capture only");
    entry.require(program.under_layer || !program.is_d3d12, "can have api with capture only");
    return program;
}

} // namespace

bool matches_pattern(const std::string& name, const std::string& pattern) {
    return name == pattern || platform::matches_wildcards(name, pattern);
}

Manifest::Manifest(const std::filesystem::path& folder) : file_(folder / manifest_name) {
    if (!exists(symlink_status(file_))) {
        return;
    }
    const auto take = [&](const std::string& key, const Setting& setting) {
        if (key == "programs") {
            setting.for_each_member([&](const std::string& name, const Setting& entry) {
                entry.require(!name.empty() && name.find('\0') == std::string::npos,
                              "needs a name, without a zero byte");
                programs[name] = read_program(entry);
            });
        } else if (key == "rules") {
            setting.require(setting.value.is_array(), "must be a list");
            for (std::size_t index = 0; index < setting.value.size(); ++index) {
                Rule& rule = rules_.emplace_back();
                setting.element(index).for_each_member(
                    [&](const std::string& name, const Setting& each) {
                        add_to_rule(rule, name, each, folder);
                    });
            }
        } else {
            setting.require(key != "cases" && !key.starts_with("when_"), "belongs in a rule");
            add_to_rule(rules_.front(), key, setting, folder);
        }
    };
    try {
        rules_.emplace_back();
        Setting{parse_manifest(file_), ""}.for_each_member(take);
    } catch (const BadInput& error) {
        throw BadInput(platform::to_utf8(file_) + ": " + error.what());
    }
}

void Manifest::require_matches(const std::set<std::string>& cases) const {
    for (const Rule& rule : rules_) {
        for (const std::string& pattern : rule.cases) {
            const auto fits = [&](const std::string& name) {
                return matches_pattern(name, pattern);
            };
            if (!cases.contains(pattern) && std::none_of(cases.begin(), cases.end(), fits)) {
                throw BadInput(platform::to_utf8(file_) + ": no case matches \"" + pattern + '"');
            }
        }
    }
}

CaseSettings Manifest::settings(const std::string& name, const std::string& backend,
                                const std::string& device) const {
    const auto fits = [&](const std::string& pattern) { return matches_pattern(name, pattern); };
    const auto is_part_of_device = [&](const std::string& part) {
        const auto are_alike = [](unsigned char one, unsigned char other) {
            return std::tolower(one) == std::tolower(other);
        };
        return part.empty() || std::search(device.begin(), device.end(), part.begin(), part.end(),
                                           are_alike) != device.end();
    };
    CaseSettings settings;
    for (const Rule& rule : rules_) {
        if ((rule.when_backend.empty() || rule.when_backend == backend) &&
            is_part_of_device(rule.when_device) &&
            std::any_of(rule.cases.begin(), rule.cases.end(), fits)) {
            for (const auto& change : rule.changes) {
                change(settings);
            }
        }
    }
    return settings;
}

} // namespace barrier::replay
