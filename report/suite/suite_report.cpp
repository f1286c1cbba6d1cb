#include "report/suite/suite_report.h"

#include <algorithm>
#include <sstream>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "platform/paths.h"
#include "replay/suite/goldens.h"
#include "report/common/terminal.h"
#include "report/common/text.h"
#include "report/html/page.h"

namespace barrier::report {
namespace {

constexpr std::size_t most_message_lines = 40;

struct OutcomeRow {
    const char* name;
    const char* verdict;
    Tint tint;
};

/// By Outcome.
constexpr OutcomeRow outcome_rows[] = {{"passed", "ok", Tint::Good},
                                       {"failed", "FAIL", Tint::Bad},
                                       {"cannot-run", "FAIL", Tint::Bad},
                                       {"crashed", "FAIL", Tint::Bad},
                                       {"timed-out", "FAIL", Tint::Bad},
                                       {"skipped", "skip", Tint::Notice},
                                       {"failed-as-expected", "known", Tint::Notice}};

const OutcomeRow& row_of(const replay::SuiteCase& each) {
    return outcome_rows[raw(each.result.outcome)];
}

std::vector<std::string> message_lines(std::string_view message) {
    std::vector<std::string> lines;
    while (!message.empty() && lines.size() < most_message_lines) {
        lines.emplace_back(message.substr(0, message.find('\n')));
        message.remove_prefix(std::min(lines.back().size() + 1, message.size()));
    }
    if (!message.empty()) {
        // The last line may say where the trace was kept.
        message.remove_suffix(message.ends_with('\n') ? 1 : 0);
        const std::size_t last = message.rfind('\n');
        if (last != std::string_view::npos) {
            lines.emplace_back("and more");
        }
        lines.emplace_back(message.substr(last + 1));
    }
    return lines;
}

/// pugixml escapes markup. printable() takes out the bytes that XML has no way to hold.
void set_text(pugi::xml_node node, const char* attribute, std::string_view text) {
    node.append_attribute(attribute) = printable(text).c_str();
}

void add_test_case(pugi::xml_node suite, const replay::SuiteCase& each) {
    const replay::JobResult& result = each.result;
    pugi::xml_node test = suite.append_child("testcase");
    set_text(test, "classname", each.device.backend);
    set_text(test, "name", each.name);
    set_text(test, "time", fmt::format("{:.3f}", result.seconds));
    const OutcomeRow& row = row_of(each);
    const std::string first = result.message.substr(0, result.message.find('\n'));
    if (row.tint == Tint::Notice) {
        set_text(test.append_child("skipped"), "message", fmt::format("{}: {}", row.name, first));
    } else if (row.tint == Tint::Bad) {
        const pugi::xml_node failure = test.append_child("failure");
        set_text(failure, "type", row.name);
        set_text(failure, "message", first);
        std::string lines;
        for (const std::string& line : message_lines(result.message)) {
            lines += printable(line) + '\n';
        }
        failure.text() = lines.c_str();
    }
}

Json case_page(const replay::SuiteCase& each) {
    const backends::DeviceInfo& device = each.device;
    return Json::object(
        {{"name", printable(each.name)},
         {"outcome", row_of(each).name},
         {"seconds", each.result.seconds},
         {"device", device.name.empty()
                        ? ""
                        : printable(replay::device_label(device) + ", " + device.driver)},
         {"messages", Json::array(message_lines(each.result.message), printable)},
         {"unanalyzed", each.result.check.unanalyzed},
         {"thumbnail", png_address(each.result.evidence.thumbnail)},
         {"differences", Json::array(each.result.evidence.differences, difference_page)},
         {"timeline", each.result.evidence.timeline}});
}

} // namespace

SuiteTotals::SuiteTotals(const std::vector<replay::SuiteCase>& cases) : all(cases.size()) {
    for (const replay::SuiteCase& each : cases) {
        const replay::Outcome outcome = each.result.outcome;
        passed += outcome == replay::Outcome::Passed ? 1 : 0;
        failed += row_of(each).tint == Tint::Bad ? 1 : 0;
        cannot_run += outcome == replay::Outcome::CantRun ? 1 : 0;
        skipped += outcome == replay::Outcome::Skipped ? 1 : 0;
        failed_as_expected += outcome == replay::Outcome::FailedAsExpected ? 1 : 0;
    }
}

std::string case_text(const replay::SuiteCase& each) {
    const OutcomeRow& row = row_of(each);
    std::string text =
        fmt::format("{}{} ({:.1f} s)\n", tinted(fmt::format("{:6}", row.verdict), row.tint),
                    printable(each.name), each.result.seconds);
    for (const std::string& line : message_lines(each.result.message)) {
        text += "        " + printable(line) + '\n';
    }
    return text;
}

std::string suite_totals(const SuiteTotals& totals) {
    const auto also = [](std::size_t count, const char* words) {
        return count == 0 ? "" : fmt::format(", {} {}", count, words);
    };
    return fmt::format("{} of {} passed{}{}{}\n", totals.passed, counted(totals.all, "case"),
                       also(totals.failed, "failed"), also(totals.skipped, "skipped"),
                       also(totals.failed_as_expected, "failed as expected"));
}

Json suite_json(const std::vector<replay::SuiteCase>& cases) {
    const auto case_json = [](const replay::SuiteCase& each) {
        return Json::object({{"name", each.name},
                             {"outcome", row_of(each).name},
                             {"backend", each.device.backend},
                             {"device", each.device.name},
                             {"seconds", each.result.seconds},
                             {"warnings", each.result.check.warnings},
                             {"unanalyzed", each.result.check.unanalyzed},
                             {"messages", Json::array(message_lines(each.result.message))}});
    };
    const SuiteTotals totals(cases);
    return Json::object({{"passed", totals.passed},
                         {"failed", totals.failed},
                         {"skipped", totals.skipped},
                         {"failed_as_expected", totals.failed_as_expected},
                         {"cases", Json::array(cases, case_json)}});
}

std::string suite_junit(const std::vector<replay::SuiteCase>& cases) {
    const SuiteTotals totals(cases);
    pugi::xml_document document;
    const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
    set_text(declaration, "version", "1.0");
    set_text(declaration, "encoding", "UTF-8");
    pugi::xml_node suite = document.append_child("testsuite");
    set_text(suite, "name", "barrier-tool");
    suite.append_attribute("tests") = totals.all;
    suite.append_attribute("failures") = totals.failed;
    suite.append_attribute("errors") = 0;
    suite.append_attribute("skipped") = totals.skipped + totals.failed_as_expected;
    for (const replay::SuiteCase& each : cases) {
        add_test_case(suite, each);
    }
    std::ostringstream xml;
    document.save(xml, "  ");
    return xml.str();
}

std::string suite_html(const std::vector<replay::SuiteCase>& cases,
                       const std::filesystem::path& folder) {
    return html_page(Json::object({{"page", "suite"},
                                   {"name", printable(platform::to_utf8(folder))},
                                   {"cases", Json::array(cases, case_page)}}));
}

} // namespace barrier::report
