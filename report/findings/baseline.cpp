#include "report/findings/baseline.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include <fmt/core.h>

#include "format/error.h"
#include "platform/paths.h"
#include "report/common/text.h"

namespace barrier::report {
namespace {

constexpr std::uintmax_t max_bytes = 16U << 20U;

std::string read_text(const std::filesystem::path& file) {
    const auto refuse = [&](const std::string& cause) {
        return BadInput(platform::to_utf8(file) + ": can't read the baseline: " + cause);
    };
    std::error_code error;
    if (!std::filesystem::is_regular_file(file, error)) {
        throw refuse(std::filesystem::exists(file, error)
                         ? "it is not a regular file"
                         : "there is no such file; --update-baseline writes one");
    }
    const std::uintmax_t size = std::filesystem::file_size(file);
    if (size > max_bytes) {
        throw refuse("it is larger than 16 MiB");
    }
    std::string text(size, '\0');
    if (!std::ifstream(file, std::ios::binary)
             .read(text.data(), static_cast<std::streamsize>(size))) {
        throw refuse(std::strerror(errno));
    }
    if (text.find('\0') != std::string::npos) {
        throw refuse("it is not UTF-8 text");
    }
    return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

bool is_kind(std::string_view word) {
    bool known = false;
    for (int kind = 0; kind <= raw(sync::HazardKind::Deadlock); ++kind) {
        const std::string name(sync::kind_name(static_cast<sync::HazardKind>(kind)));
        known = known || word == name || word == name + warning_suffix;
    }
    for (int kind = 0; kind <= raw(sync::WasteKind::IdleLayout); ++kind) {
        known = known || word == sync::kind_name(static_cast<sync::WasteKind>(kind));
    }
    return known;
}

/// How many causes have each text.
std::map<std::string, std::size_t> counts_of(const std::vector<FindingKey>& keys) {
    std::map<std::string, std::size_t> counts;
    for (const FindingKey& key : keys) {
        counts[key.text] = std::max(counts[key.text], key.ordinal + 1);
    }
    return counts;
}

} // namespace

Baseline::Baseline() {
    add_line("# Findings that `barrier-tool check --baseline` accepts, one line for each cause.");
    add_line("# Delete a line to have its finding reported again. Comments start with '#'.");
}

Baseline::Baseline(const std::filesystem::path& file) {
    const std::string text = read_text(file);
    line_end_ = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of("\r\n", at), text.size());
        add_line(text.substr(at, end - at));
        at = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
        const std::string& entry = lines_.back().key.text;
        const std::string word = entry.substr(0, entry.find(' '));
        std::string fault;
        if (!entry.empty() && !is_kind(word)) {
            fault = in_quotes(word.substr(0, 40)) +
                    " is not a kind of finding; a comment starts with '#'";
        } else if (printable(entry) != entry) {
            fault = "the entry is not printable UTF-8 text";
        } else if (!entry.empty() && entry.find(" | ") == std::string::npos) {
            fault = "the entry has no \" | \" before a command; --update-baseline writes entries";
        }
        if (!fault.empty()) {
            throw BadInput(fmt::format("{}:{}: {}", platform::to_utf8(file), lines_.size(), fault));
        }
    }
}

void Baseline::add_line(std::string text) {
    FindingKey key{single_spaced(std::string_view(text).substr(0, text.find('#')))};
    key.ordinal = counts_[key.text]++;
    lines_.push_back({std::move(text), std::move(key)});
}

bool Baseline::holds(const std::string& text, std::size_t ordinal) const {
    const auto found = counts_.find(text);
    return found != counts_.end() && ordinal < found->second;
}

bool Baseline::accepts(const FindingKey& key) const {
    return holds(key.text, key.ordinal) ||
           (key.older_text != key.text && holds(key.older_text, key.older_ordinal));
}

std::vector<std::string> Baseline::stale(const std::vector<FindingKey>& keys) const {
    std::vector<FindingKey> used = keys;
    for (const FindingKey& key : keys) {
        if (!holds(key.text, key.ordinal)) {
            used.push_back({key.older_text, key.older_ordinal});
        }
    }
    std::map<std::string, std::size_t> needed = counts_of(used);
    std::vector<std::string> entries;
    for (const Line& line : lines_) {
        if (!line.key.text.empty() && line.key.ordinal >= needed[line.key.text]) {
            entries.push_back(line.key.text);
        }
    }
    return entries;
}

void Baseline::update(const std::vector<FindingKey>& keys, bool is_whole) {
    std::map<std::string, std::size_t> needed = counts_of(keys);
    std::map<std::pair<std::string, std::size_t>, std::string> migrated;
    for (const FindingKey& key : keys) {
        if (!holds(key.text, key.ordinal)) {
            migrated.try_emplace({key.older_text, key.older_ordinal}, key.text);
        }
    }
    counts_.clear();
    for (Line& line : std::exchange(lines_, {})) {
        const auto newer = migrated.find({line.key.text, line.key.ordinal});
        if (line.key.text.empty() || line.key.ordinal < needed[line.key.text] || !is_whole) {
            add_line(std::move(line.text));
        } else if (newer != migrated.end() && counts_[newer->second] < needed[newer->second]) {
            const std::size_t comment = line.text.find('#');
            add_line(newer->second +
                     (comment == std::string::npos ? "" : "    " + line.text.substr(comment)));
        }
    }
    for (const auto& [text, count] : needed) {
        while (counts_[text] < count) {
            add_line(text);
        }
    }
}

std::string Baseline::text() const {
    std::string text;
    for (const Line& line : lines_) {
        text += line.text + line_end_;
    }
    return text;
}

} // namespace barrier::report
