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

class Log {
public:
    Log(const std::optional<Baseline>& baseline, const std::filesystem::path& trace,
        const std::filesystem::path& root)
        : baseline_(baseline), trace_(platform::to_utf8(trace)),
          root_(platform::to_utf8(root / "")) {}

    template <class Finding> void add_all(const std::vector<Finding>& findings) {
        const std::vector<FindingKey> keys = keys_of(findings);
        for (std::size_t index = 0; index < findings.size(); ++index) {
            Json entry = result(findings[index]);
            entry.set("occurrenceCount", std::max<std::uint64_t>(findings[index].count, 1));
            add(std::move(entry), keys[index]);
        }
    }

    void add_budget(const ExceededBudget& budget) {
        add(result(budget_rule, "Over budget: " + budget.text + '.', {}),
            {std::string(budget_rule) + ' ' + std::string(budget.name)});
    }

    [[nodiscard]] Json json() const;

private:
    void add(Json entry, const FindingKey& key);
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

    const std::optional<Baseline>& baseline_;
    std::string trace_;
    std::string root_; ///< ends in a slash
    Json results_ = Json::array();
    std::map<std::string, std::size_t> seen_;
};

Json Log::artifact(std::string path) const {
    // A Recorder on Windows gives "C:\src\a.cpp".
    std::replace(path.begin(), path.end(), '\\', '/');
    if (path.find(":/") == 1 && std::isalpha(static_cast<unsigned char>(path[0])) != 0) {
        return Json::object(
            {{"uri", "file:///" + path.substr(0, 2) + percent_encoded(path.substr(2))}});
    }
    path = platform::to_utf8((std::filesystem::path(root_) / path).lexically_normal());
    if (path.starts_with(root_)) {
        return Json::object(
            {{"uri", percent_encoded(path.substr(root_.size()))}, {"uriBaseId", "SRCROOT"}});
    }
    return Json::object({{"uri", "file://" + percent_encoded(path)}});
}

Json Log::location(const StackFrame& frame) const {
    const std::string& path = !frame.file.empty()     ? frame.file
                              : !frame.module.empty() ? frame.module
                                                      : trace_;
    Json physical = Json::object({{"artifactLocation", artifact(path)}});
    if (!frame.file.empty() && frame.line != 0) {
        physical.set("region", Json::object({{"startLine", frame.line}}));
    } else if (frame.file.empty() && !frame.module.empty()) {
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

Json Log::location(const sync::Party& party) const {
    return location(party.stack.empty() ? StackFrame{} : party.stack.front());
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
            related.push(location(party->stack[1])
                             .set("id", ++id)
                             .set("message", message("caller of the " + name)));
            stacks.push(Json::object(
                {{"message", message(name)}, {"frames", Json::array(party->stack, frame_json)}}));
        }
    }
    entry.set("relatedLocations", std::move(related)).set("stacks", std::move(stacks));
    return entry;
}

void Log::add(Json entry, const FindingKey& key) {
    const std::string print =
        fmt::format("{:016x}:{}", XXH64(key.text.data(), key.text.size(), 0), ++seen_[key.text]);
    entry.set("partialFingerprints", Json::object({{"cause/v1", print}}));
    // Either all results have suppressions or none has.
    if (baseline_) {
        Json suppressions = Json::array();
        if (baseline_->accepts(key)) {
            suppressions.push(Json::object({{"kind", "external"}, {"status", "accepted"}}));
        }
        entry.set("suppressions", std::move(suppressions));
    }
    results_.push(std::move(entry));
}

Json Log::json() const {
    const auto rule_json = [](const Rule& rule) {
        return Json::object({{"id", rule.id},
                             {"shortDescription", message(rule.description)},
                             {"defaultConfiguration", Json::object({{"level", rule.level}})}});
    };
    const Json driver = Json::object({{"name", "barrier-tool"},
                                      {"version", BARRIER_VERSION},
                                      {"rules", Json::array(rules, rule_json)}});
    const Json root = Json::object({{"uri", "file://" + percent_encoded(root_)}});
    Json run = Json::object({{"tool", Json::object({{"driver", driver}})},
                             {"originalUriBaseIds", Json::object({{"SRCROOT", root}})},
                             {"results", results_}});
    return Json::object({{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                                     "schemas/sarif-schema-2.1.0.json"},
                         {"version", "2.1.0"},
                         {"runs", Json::array().push(std::move(run))}});
}

} // namespace

Json sarif_log(const sync::Findings& findings, const std::optional<Baseline>& baseline,
               const std::vector<ExceededBudget>& exceeded, const std::filesystem::path& trace,
               const std::filesystem::path& root) {
    Log log(baseline, trace, root);
    log.add_all(findings.hazards);
    log.add_all(findings.warnings);
    log.add_all(findings.waste);
    log.add_all(findings.unanalyzed);
    for (const ExceededBudget& budget : exceeded) {
        log.add_budget(budget);
    }
    return log.json();
}

} // namespace barrier::report
