#include "report/suite_report.h"

#include <algorithm>

#include <fmt/core.h>

#include "report/text.h"

namespace barrier {
namespace {

/// By Outcome.
constexpr const char* outcome_names[] = {"passed", "failed", "cannot-run", "crashed", "timed-out"};

std::vector<std::string> message_lines(std::string_view message) {
    std::vector<std::string> lines;
    while (!message.empty()) {
        lines.emplace_back(message.substr(0, message.find('\n')));
        message.remove_prefix(std::min(lines.back().size() + 1, message.size()));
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

std::string case_xml(const SuiteCase& each) {
    const JobResult& result = each.result;
    std::string xml = fmt::format(R"(  <testcase classname="suite" name="{}" time="{:.3f}")",
                                  xml_text(each.name), result.seconds);
    if (result.outcome == Outcome::Passed) {
        return xml + "/>\n";
    }
    xml += fmt::format(">\n    <failure type=\"{}\" message=\"{}\">",
                       outcome_names[raw(result.outcome)],
                       xml_text(result.message.substr(0, result.message.find('\n'))));
    for (const std::string& line : message_lines(result.message)) {
        xml += xml_text(line) + '\n';
    }
    return xml + "</failure>\n  </testcase>\n";
}

} // namespace

std::size_t count_outcome(const std::vector<SuiteCase>& cases, Outcome outcome) {
    return std::count_if(cases.begin(), cases.end(),
                         [&](const SuiteCase& each) { return each.result.outcome == outcome; });
}

std::string case_text(const SuiteCase& each) {
    const bool passed = each.result.outcome == Outcome::Passed;
    std::string text = fmt::format("{}  {} ({:.1f} s)\n", passed ? "ok  " : "FAIL",
                                   printable(each.name), each.result.seconds);
    for (const std::string& line : message_lines(each.result.message)) {
        text += "        " + printable(line) + '\n';
    }
    return text;
}

std::string suite_totals(const std::vector<SuiteCase>& cases) {
    return fmt::format("{} of {} passed\n", count_outcome(cases, Outcome::Passed),
                       counted(cases.size(), "case"));
}

Json suite_json(const std::vector<SuiteCase>& cases) {
    const auto case_json = [](const SuiteCase& each) {
        return Json::object({{"name", each.name},
                             {"outcome", outcome_names[raw(each.result.outcome)]},
                             {"seconds", each.result.seconds},
                             {"messages", Json::array(message_lines(each.result.message))}});
    };
    const std::size_t passed = count_outcome(cases, Outcome::Passed);
    return Json::object({{"passed", passed},
                         {"failed", cases.size() - passed},
                         {"cases", Json::array(cases, case_json)}});
}

std::string suite_junit(const std::vector<SuiteCase>& cases) {
    std::string xml =
        fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<testsuite name=\"barrier-tool\" tests=\"{}\" failures=\"{}\">\n",
                    cases.size(), cases.size() - count_outcome(cases, Outcome::Passed));
    for (const SuiteCase& each : cases) {
        xml += case_xml(each);
    }
    return xml + "</testsuite>\n";
}

} // namespace barrier
