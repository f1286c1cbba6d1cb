#include "sync/hazards/wrappers.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "platform/paths.h"
#include "sync/hazards/party_table.h"

namespace barrier::sync {
namespace {

bool has_a_wrappers_name(std::string function) {
    if (function.starts_with("vk::") || function.find(" vk::") < function.find('<') ||
        function.starts_with("ash::") || function.starts_with("ID3D12")) {
        return true;
    }
    function.erase(0, function.rfind(':') + 1);
    std::ranges::transform(function, function.begin(),
                           [](unsigned char letter) { return std::tolower(letter); });
    return function.find("barrier") != std::string::npos ||
           function.find("transition") != std::string::npos;
}

/// Without what the hazard log adds to it, such as "'s layout transition".
std::string command_of(const Party& party) { return party.what.substr(0, party.what.find("'s ")); }

} // namespace

void Wrappers::learn(std::span<const Party> parties) {
    for (const Party& party : parties) {
        for (std::size_t depth = 0; depth < party.stack.size(); ++depth) {
            Function& function = functions_[party.stack[depth].function];
            function.commands.insert(party.what);
            function.calls.insert(frame_text(party.stack[depth]));
            if (depth + 1 < party.stack.size()) {
                function.callers.insert(frame_text(party.stack[depth + 1]));
            }
        }
    }
}

bool Wrappers::is_wrapper(const StackFrame& frame) const {
    const auto is_named = [&](const std::string& pattern) {
        const auto ends_so = [&](const std::string& name, const char* separator) {
            return !name.empty() && (platform::matches_wildcards(name, pattern) ||
                                     platform::matches_wildcards(name, separator + pattern));
        };
        return ends_so(frame.function, "*::") || ends_so(frame.file, "*/") ||
               ends_so(frame.module, "*/");
    };
    if (std::ranges::any_of(named_, is_named)) {
        return true;
    }
    const auto found = functions_.find(frame.function);
    if (frame.function.empty() || frame.function == "main" || found == functions_.end()) {
        return false;
    }
    const auto& [commands, calls, callers] = found->second;
    return commands.size() == 1 &&
           ((calls.size() == 1 && callers.size() > 1) || has_a_wrappers_name(frame.function));
}

void Wrappers::mark(Party& party) const {
    party.wrappers = 0;
    while (party.wrappers + 1 < party.stack.size() && is_wrapper(party.stack[party.wrappers])) {
        ++party.wrappers;
    }
}

void Wrappers::mark(Findings& findings) const {
    for (std::vector<Hazard>* list : {&findings.hazards, &findings.warnings}) {
        for (Hazard& hazard : *list) {
            mark(hazard.earlier);
            mark(hazard.later);
            if (hazard.remedy) {
                mark(hazard.remedy->anchor);
                if (hazard.remedy->widening) {
                    mark(hazard.remedy->widening->party);
                }
            }
        }
    }
    for (Unanalyzed& entry : findings.unanalyzed) {
        mark(entry.where);
    }
}

std::string site_key(const Party& party) {
    return party.stack.empty() ? fmt::format("{} #{}", command_of(party), party.place.command)
                               : command_of(party) + ' ' + frame_text(*party.site());
}

std::vector<Hazard> one_for_each_cause(const std::vector<Hazard>& hazards) {
    constexpr std::size_t most_resources = 64;
    std::vector<Hazard> causes;
    std::map<std::tuple<HazardKind, std::string, std::string, std::string>, std::size_t> known;
    for (const Hazard& hazard : hazards) {
        const auto [entry, is_new] =
            known.try_emplace({hazard.kind, site_key(hazard.earlier), site_key(hazard.later),
                               hazard.remedy ? site_key(hazard.remedy->anchor) : hazard.cause},
                              causes.size());
        // Without sites, nothing says that two have one cause.
        if (is_new || hazard.later.stack.empty()) {
            causes.push_back(hazard);
            continue;
        }
        Hazard& cause = causes[entry->second];
        cause.count += hazard.count;
        for (const ObjectId object : hazard.objects) {
            if (cause.objects.size() < 4 * most_resources &&
                std::ranges::count(cause.objects, object) == 0) {
                cause.objects.push_back(object);
            }
        }
        std::vector<std::string> names = hazard.also_on;
        names.insert(names.begin(), hazard.resource);
        for (const std::string& name : names) {
            if (name != cause.resource && cause.also_on.size() < most_resources &&
                std::ranges::count(cause.also_on, name) == 0) {
                cause.also_on.push_back(name);
            }
        }
    }
    return causes;
}

} // namespace barrier::sync
