#include "report/suite/suite_report.h"

#include <algorithm>

#include <fmt/core.h>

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
        lines.emplace_back("and more");
    }
    return lines;
}

std::string xml_text(std::string_view text) {
    std::string escaped;
    for (const char letter : printable(text)) {
        const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
        escaped += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
    }
    return escaped;
}

std::string case_xml(const replay::SuiteCase& each) {
    const replay::JobResult& result = each.result;
    std::string xml = fmt::format(R"(  <testcase classname="{}" name="{}" time="{:.3f}")",
                                  each.device.backend, xml_text(each.name), result.seconds);
    if (result.outcome == replay::Outcome::Passed) {
        return xml + "/>\n";
    }
    const std::string first = xml_text(result.message.substr(0, result.message.find('\n')));
    if (row_of(each).tint == Tint::Notice) {
        return xml + fmt::format(">\n    <skipped message=\"{}: {}\"/>\n  </testcase>\n",
                                 row_of(each).name, first);
    }
    xml += fmt::format(">\n    <failure type=\"{}\" message=\"{}\">", row_of(each).name, first);
    for (const std::string& line : message_lines(result.message)) {
        xml += xml_text(line) + '\n';
    }
    return xml + "</failure>\n  </testcase>\n";
}

Json case_page(const replay::SuiteCase& each) {
    const backends::DeviceInfo& device = each.device;
    return Json::object({{"name", printable(each.name)},
                         {"outcome", row_of(each).name},
                         {"seconds", each.result.seconds},
                         {"device", device.name.empty() ? ""
                                                        : printable(replay::device_label(device) +
                                                                    ", " + device.driver)},
                         {"messages", Json::array(message_lines(each.result.message), printable)},
                         {"thumbnail", png_address(each.thumbnail)},
                         {"differences", Json::array(each.differences, difference_page)},
                         {"timeline", each.timeline}});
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
    std::string xml =
        fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<testsuite name=\"barrier-tool\" tests=\"{}\" failures=\"{}\" errors=\"0\" "
                    "skipped=\"{}\">\n",
                    totals.all, totals.failed, totals.skipped + totals.failed_as_expected);
    for (const replay::SuiteCase& each : cases) {
        xml += case_xml(each);
    }
    return xml + "</testsuite>\n";
}

std::string suite_html(const std::vector<replay::SuiteCase>& cases,
                       const std::filesystem::path& folder) {
    return html_page(Json::object({{"page", "suite"},
                                   {"name", printable(folder.string())},
                                   {"cases", Json::array(cases, case_page)}}));
}

} // namespace barrier::report
