#include "report/findings/keys.h"

#include <algorithm>
#include <array>
#include <map>

#include "report/common/text.h"
#include "sync/hazards/party_table.h"

namespace barrier::report {
namespace {

constexpr const char* decimal_digits = "0123456789";

enum class Form { Exact, Older };

bool ends_in_a_source_file(std::string_view text) {
    const std::size_t dot = text.rfind('.');
    constexpr std::array extensions{".c:",   ".cc:", ".cpp:", ".cxx:", ".h:",  ".hpp:",
                                    ".inl:", ".m:",  ".mm:",  ".rs:",  ".cs:", ".zig:"};
    return dot != std::string_view::npos && std::ranges::count(extensions, text.substr(dot)) != 0;
}

/// What stands for the name that an object gets from its id. Nothing for any other name.
std::optional<std::string> in_place_of_an_id(const std::string& name) {
    const std::string stem = name.substr(0, name.find_last_not_of(decimal_digits) + 1);
    constexpr std::array types{"buffer ", "image ", "pipeline ", "semaphore ", "event ", "object "};
    if (stem != name && std::ranges::count(types, stem) != 0) {
        return "";
    }
    return stem != name && stem == "swapchain image "
               ? std::optional<std::string>("swapchain image")
               : std::nullopt;
}

std::string lasting_name(const std::string& name, Form form) {
    if (const std::optional<std::string> general = in_place_of_an_id(name)) {
        return *general;
    }
    // Programs put addresses, and their own "file.c:629", into names.
    std::string lasting;
    for (std::size_t at = 0; at < name.size();) {
        lasting += name[at++];
        const bool is_address =
            lasting.ends_with("0x") &&
            std::min(name.find_first_not_of("0123456789abcdefABCDEF", at), name.size()) >= at + 6;
        const bool is_line =
            lasting.ends_with(':') && (form == Form::Older ? lasting.find('.') != std::string::npos
                                                           : ends_in_a_source_file(lasting));
        if (is_address || is_line) {
            at = name.find_first_not_of(is_line ? decimal_digits : "0123456789abcdefABCDEF", at);
            lasting += form == Form::Exact ? "*" : "";
        }
    }
    return lasting;
}

std::string named(std::string_view prefix, const std::string& name, Form form) {
    const std::string lasting = lasting_name(name, form);
    return lasting.empty() ? "" : std::string(prefix) + '"' + lasting + '"';
}

/// The function; else the file, or the module without its version.
std::string frame_name(const StackFrame& frame) {
    if (!frame.function.empty()) {
        return frame.function;
    }
    const std::string& path = frame.file.empty() ? frame.module : frame.file;
    const std::string name = path.substr(path.find_last_of("/\\") + 1);
    const std::size_t version = name.find(".so.");
    return version == std::string::npos ? name : name.substr(0, version + 3);
}

bool is_barrier(const sync::Party& party) { return party.what.starts_with("barrier"); }

std::string party_key(const sync::Party& party, Form form) {
    if (party.what.empty()) {
        return {};
    }
    // Inlining changes how many functions a recorded stack holds, so a key takes only a few.
    const std::size_t functions = is_barrier(party) ? 3 : form == Form::Exact ? 2 : 1;
    std::string key =
        " | " + party.what + named(" ", party.label, form) + named(" with ", party.pipeline, form);
    std::string last;
    std::size_t count = 0;
    for (const StackFrame& frame : party.stack) {
        const std::string name = frame_name(frame);
        if (name != last && last != "main" && count < functions) {
            key += (count++ == 0 ? " in " : " < ") + name;
            last = name;
        }
    }
    return key;
}

std::string party_identity(const sync::Party& party, Form form) {
    std::string identity = party.label + '\n' + party.pipeline + '\n';
    for (const StackFrame& frame : party.stack) {
        identity += sync::frame_text(frame) + '\n';
        if (form == Form::Older && !is_barrier(party)) {
            break;
        }
    }
    return identity;
}

class Keys {
public:
    void add(std::string_view kind, const std::string& resource, const sync::Party& first,
             const sync::Party& second = {}) {
        const auto make = [&](Form form, std::string& text) {
            for (const char letter : printable(std::string(kind) + named(" on ", resource, form) +
                                               party_key(first, form) + party_key(second, form))) {
                text += letter == '#' ? "\\x23" : std::string(1, letter);
            }
            text = single_spaced(text);
            const bool counts_names = form == Form::Exact && !in_place_of_an_id(resource);
            auto& causes = causes_[{form, text}];
            return causes
                .try_emplace(party_identity(first, form) + party_identity(second, form) +
                                 (counts_names ? resource : ""),
                             causes.size())
                .first->second;
        };
        FindingKey& key = keys.emplace_back();
        key.ordinal = make(Form::Exact, key.text);
        key.older_ordinal = make(Form::Older, key.older_text);
    }

    std::vector<FindingKey> keys;

private:
    std::map<std::pair<Form, std::string>, std::map<std::string, std::size_t>> causes_;
};

} // namespace

std::vector<FindingKey> keys_of(const std::vector<sync::Hazard>& hazards) {
    Keys all;
    for (const sync::Hazard& hazard : hazards) {
        // Accepting a warning must not accept the hazard that it may become. Undefined contents are
        // one or the other by their command alone, and older baselines have both as hazards.
        const bool is_marked =
            hazard.is_warning && hazard.kind != sync::HazardKind::UndefinedContents;
        all.add(std::string(sync::kind_name(hazard.kind)) + (is_marked ? warning_suffix : ""),
                hazard.resource, hazard.earlier, hazard.later);
    }
    return std::move(all.keys);
}

std::vector<FindingKey> keys_of(const std::vector<sync::Waste>& waste) {
    Keys all;
    for (const sync::Waste& entry : waste) {
        // These are about a call, and name only the resource that it happened to meet first.
        const bool of_call = entry.kind <= sync::WasteKind::WideMasks;
        all.add(sync::kind_name(entry.kind), of_call ? "" : entry.resource, entry.where);
    }
    return std::move(all.keys);
}

std::vector<FindingKey> keys_of(const std::vector<sync::Unanalyzed>& unanalyzed) {
    Keys all;
    for (const sync::Unanalyzed& entry : unanalyzed) {
        all.add(std::string(unanalyzed_name) + ' ' + entry.reason, entry.resource, entry.where);
    }
    return std::move(all.keys);
}

std::string single_spaced(std::string_view text) {
    constexpr std::string_view blanks = " \t";
    std::string spaced;
    for (std::size_t at = text.find_first_not_of(blanks); at < text.size();) {
        const std::size_t end = text.find_first_of(blanks, at);
        spaced += spaced.empty() ? "" : " ";
        spaced += text.substr(at, end - at);
        at = text.find_first_not_of(blanks, end);
    }
    return spaced;
}

} // namespace barrier::report
