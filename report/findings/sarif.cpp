#include "report/findings/sarif.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>
#include <xxhash.h>

#include "platform/paths.h"
#include "report/common/text.h"
#include "report/findings/findings_report.h"

namespace barrier::report {
namespace {

struct Rule {
    std::string_view id;
    const char* level;
    const char* description;
};

constexpr std::string_view budget_rule = "over-budget";
constexpr std::string_view gap_rule = "incomplete-trace";

constexpr Rule rules[] = {
    {"read-after-write", "error", "A read is not ordered after a write, or can't see it."},
    {"write-after-read", "error", "A write is not ordered after a read."},
    {"write-after-write", "error", "A write is not synchronized with an earlier write."},
    {"layout-mismatch", "error", "An image is not in the layout that a command names."},
    {"undefined-contents", "error", "A command reads what nothing has written."},
    {"invalid-barrier", "error", "A barrier breaks the rules of its API."},
    {"queue-ownership", "error", "A queue family uses a resource that it does not own."},
    {"semaphore-reuse", "error", "A semaphore is used again too early."},
    {"deadlock", "error", "Nothing that can run ends a wait."},
    {"needless", "warning", "A barrier orders nothing that the others don't."},
    {"mergeable", "warning", "Several barrier calls could be one."},
    {"wide-masks", "warning", "A barrier names more stages or accesses than it needs."},
    {"read-to-read", "warning", "An image changes layout between two reads."},
    {"round-trip", "warning", "An image changes layout and back, with no use in between."},
    {"subresource-loop", "warning", "Barriers on single subresources could be one range."},
    {"missed-discard", "warning", "A transition keeps contents that are overwritten next."},
    {"idle-layout", "note", "A submission leaves an image outside Common, where it should rest."},
    {unanalyzed_name, "note", "The trace does not show enough to judge a command."},
    {budget_rule, "error", "The trace exceeds a budget."},
    {"interrupted-pass", "error", "Something stands between a suspended pass and its resumption."},
    {"invalid-descriptor", "error", "A shader uses a descriptor that does not exist."},
    {"out-of-bounds", "error", "A shader touches bytes outside its buffer."},
    {gap_rule, "error", "Part of the program's work could not be checked."},
};

/// Braces would be placeholders, and "](" could make a link of a name from the trace.
Json message(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        escaped += letter == '(' && escaped.ends_with(']') ? " " : "";
        escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
    }
    return Json::object({{"text", escaped}});
}

std::string percent_encoded(std::string_view path) {
    std::string encoded;
    for (const char letter : path) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                           std::string_view("/-._~").find(letter) != std::string_view::npos;
        encoded += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

bool has_drive(std::string_view path) {
    return path.find(":/") == 1 && std::isalpha(static_cast<unsigned char>(path[0])) != 0;
}

std::string file_uri(const std::string& path) {
    return has_drive(path) ? "file:///" + path.substr(0, 2) + percent_encoded(path.substr(2))
                           : "file://" + percent_encoded(path);
}

std::string with_links_followed(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
    return platform::to_utf8(error ? path.lexically_normal() : real);
}

class Log {
public:
    Log(const std::filesystem::path& trace, const std::filesystem::path& root)
        : trace_(platform::to_utf8(trace)), root_(with_links_followed(root) + '/') {}

    template <class Finding> void add_all(const std::vector<Finding>& findings) {
        const std::vector<FindingKey> keys = keys_of(findings);
        for (std::size_t index = 0; index < findings.size(); ++index) {
            Json entry = result(findings[index]);
            entry.set("occurrenceCount", std::max<std::uint64_t>(findings[index].count, 1));
            add(std::move(entry), keys[index].text);
        }
    }

    void add_budget(const ExceededBudget& budget) {
        add(result(budget_rule, budget_text(budget),
                   budget.spenders.empty() ? sync::Party() : budget.spenders.front().first),
            std::string(budget_rule) + ' ' + std::string(budget.name));
    }

    void add_gap(const std::string& gap) { add(result(gap_rule, gap, {}), std::string(gap_rule)); }

    Json results = Json::array();

private:
    void add(Json entry, const std::string& key);
    [[nodiscard]] bool is_below_root(const StackFrame& frame) const;
    [[nodiscard]] Json artifact(std::string path) const;
    [[nodiscard]] Json location(const StackFrame& frame) const;
    [[nodiscard]] Json location(const sync::Party& party) const;
    [[nodiscard]] Json result(std::string_view rule, const std::string& text,
                              const sync::Party& where, const sync::Party& earlier = {},
                              bool is_warning = false) const;

    [[nodiscard]] Json result(const sync::Hazard& hazard) const {
        return result(sync::kind_name(hazard.kind), finding_text(hazard), hazard.later,
                      hazard.earlier, hazard.is_warning);
    }
    [[nodiscard]] Json result(const sync::Waste& waste) const {
        return result(sync::kind_name(waste.kind), finding_text(waste), waste.where);
    }
    [[nodiscard]] Json result(const sync::Unanalyzed& entry) const {
        return result(unanalyzed_name, finding_text(entry), entry.where);
    }

    std::string trace_;
    std::string root_; ///< ends in a slash
    std::map<std::string, std::size_t> seen_;
};

Json Log::artifact(std::string path) const {
    // A Recorder on Windows gives "C:\src\a.cpp".
    std::replace(path.begin(), path.end(), '\\', '/');
    // Another system's drive or a server is never below the root, and is not to be looked up.
    if (!path.starts_with("//") && (!has_drive(path) || has_drive(root_))) {
        path = with_links_followed(platform::from_utf8(root_) / platform::from_utf8(path));
    }
    if (path.starts_with(root_)) {
        return Json::object(
            {{"uri", percent_encoded(path.substr(root_.size()))}, {"uriBaseId", "SRCROOT"}});
    }
    return Json::object({{"uri", file_uri(path)}});
}

Json Log::location(const StackFrame& frame) const {
    const std::string& path = !frame.file.empty()     ? frame.file
                              : !frame.module.empty() ? frame.module
                                                      : trace_;
    Json physical = Json::object({{"artifactLocation", artifact(path)}});
    const std::uint32_t line = frame.file.empty() ? 1 : std::max(frame.line, 1U);
    physical.set(
        "region",
        Json::object(
            {{"startLine", line}, {"startColumn", 1}, {"endLine", line}, {"endColumn", 2}}));
    if (frame.file.empty() && !frame.module.empty()) {
        physical.set("address", Json::object({{"absoluteAddress", frame.offset}}));
    }
    Json place = Json::object({{"physicalLocation", std::move(physical)}});
    if (!frame.function.empty()) {
        place.set("logicalLocations",
                  Json::array().push(Json::object(
                      {{"fullyQualifiedName", frame.function}, {"kind", "function"}})));
    }
    return place;
}

bool Log::is_below_root(const StackFrame& frame) const {
    return !frame.file.empty() &&
           with_links_followed(std::filesystem::path(root_) / frame.file).starts_with(root_);
}

/// A service can show only the files of the checkout.
Json Log::location(const sync::Party& party) const {
    const auto own = std::find_if(party.stack.begin() + static_cast<std::ptrdiff_t>(party.wrappers),
                                  party.stack.end(),
                                  [&](const StackFrame& each) { return is_below_root(each); });
    return location(own != party.stack.end() ? *own
                    : party.stack.empty()    ? StackFrame{}
                                             : *party.site());
}

Json Log::result(std::string_view rule, const std::string& text, const sync::Party& where,
                 const sync::Party& earlier, bool is_warning) const {
    const Rule* found = std::find_if(std::begin(rules), std::end(rules),
                                     [&](const Rule& row) { return row.id == rule; });
    if (found == std::end(rules)) {
        throw std::logic_error("no SARIF rule for " + std::string(rule));
    }
    Json entry =
        Json::object({{"ruleId", rule},
                      {"ruleIndex", found - rules},
                      {"level", is_warning ? std::string_view("warning") : found->level},
                      {"message", message(text.substr(0, text.find_last_not_of('\n') + 1))},
                      {"locations", Json::array().push(location(where))}});
    Json related = Json::array();
    Json stacks = Json::array();
    int id = 0;
    const auto frame_json = [&](const StackFrame& frame) {
        return Json::object({{"location", location(frame)}});
    };
    for (const sync::Party* party : {&earlier, &where}) {
        const std::string name = (party == &earlier ? "earlier " : "") + party_name(*party);
        if (party == &earlier && !earlier.what.empty()) {
            related.push(location(earlier).set("id", ++id).set("message", message(name)));
        }
        if (party->stack.size() > 1) {
            const bool is_wrapped = party->wrappers != 0;
            related.push(
                location(party->stack[is_wrapped ? 0 : 1])
                    .set("id", ++id)
                    .set("message",
                         message((is_wrapped ? "wrapper of the " : "caller of the ") + name)));
            stacks.push(Json::object(
                {{"message", message(name)}, {"frames", Json::array(party->stack, frame_json)}}));
        }
    }
    entry.set("relatedLocations", std::move(related)).set("stacks", std::move(stacks));
    return entry;
}

void Log::add(Json entry, const std::string& key) {
    const std::string print =
        fmt::format("{:016x}:{}", XXH64(key.data(), key.size(), 0), ++seen_[key]);
    // GitHub reads only the first.
    results.push(entry.set("partialFingerprints", Json::object({{"primaryLocationLineHash", print},
                                                                {"cause/v1", print}})));
}

Json rule_json(const Rule& rule) {
    const bool is_waste = std::string_view(rule.level) == "warning";
    const std::string help =
        std::string(rule.description) +
        (is_waste ? " Run `barrier-tool advise` on the trace for the changes that remove the waste."
                  : " Run `barrier-tool check --all` on the trace for the details and the fix.");
    return Json::object({{"id", rule.id},
                         {"shortDescription", message(rule.description)},
                         {"fullDescription", message(rule.description)},
                         {"help", message(help)},
                         {"defaultConfiguration", Json::object({{"level", rule.level}})}});
}

Json run_json(const SarifPart& part, const std::filesystem::path& root) {
    const Json driver = Json::object({{"name", "barrier-tool"},
                                      {"version", BARRIER_VERSION},
                                      {"rules", Json::array(rules, rule_json)}});
    const Json base = Json::object({{"uri", file_uri(with_links_followed(root) + '/')}});
    return Json::object(
        {{"tool", Json::object({{"driver", driver}})},
         // The category is all before the last slash.
         {"automationDetails", Json::object({{"id", "barrier-tool/" + part.name + '/'}})},
         {"invocations", Json::array().push(Json::object({{"executionSuccessful", part.is_complete},
                                                          {"workingDirectory", base}}))},
         {"originalUriBaseIds", Json::object({{"SRCROOT", base}})},
         {"results", part.results}});
}

/// A part stays in its group whatever others come and go.
std::vector<SarifPart> grouped(const std::vector<SarifPart>& parts, std::size_t count) {
    std::vector<SarifPart> groups;
    for (std::size_t index = 0; index < count; ++index) {
        groups.push_back({fmt::format("group-{}", index + 1), Json::array()});
    }
    for (const SarifPart& part : parts) {
        SarifPart& group = groups[XXH64(part.name.data(), part.name.size(), 0) % count];
        group.results.append(part.results);
        group.is_complete &= part.is_complete;
    }
    return groups;
}

} // namespace

Json sarif_results(const CheckReport& report, const std::filesystem::path& trace,
                   const std::filesystem::path& root) {
    Log log(trace, root);
    log.add_all(report.reported.hazards);
    log.add_all(report.reported.warnings);
    log.add_all(report.reported.waste);
    log.add_all(report.reported.unanalyzed);
    for (const ExceededBudget& budget : report.exceeded) {
        log.add_budget(budget);
    }
    if (!report.gap.empty()) {
        log.add_gap(report.gap);
    }
    return log.results;
}

Json sarif_log(const std::vector<SarifPart>& parts, const std::filesystem::path& root) {
    constexpr std::size_t most_runs = 20; // GitHub refuses a file with more
    return Json::object(
        {{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                     "schemas/sarif-schema-2.1.0.json"},
         {"version", "2.1.0"},
         {"runs", Json::array(parts.size() > most_runs ? grouped(parts, most_runs) : parts,
                              [&](const SarifPart& part) { return run_json(part, root); })}});
}

} // namespace barrier::report
