#include "report/runs/measure_report.h"

#include <fmt/core.h>

#include "report/common/text.h"

namespace barrier::report {
namespace {

std::string time_line(std::string_view name, const replay::Spread& time) {
    return fmt::format("  {:<9} {:.4f} ms ({:.4f} to {:.4f})\n", name, time.median, time.low,
                       time.high);
}

Json time_json(const replay::Spread& time) {
    return Json::object({{"gpu_ms", time.median}, {"low", time.low}, {"high", time.high}});
}

double percent_less(const replay::Spread& before, const replay::Spread& after) {
    return before.median > 0 ? 100 * (1 - after.median / before.median) : 0;
}

} // namespace

std::string measurement_text(const replay::Measurement& measured) {
    std::string text = fmt::format("GPU time on {}, median and quartiles of {}\n",
                                   printable(measured.device), counted(measured.runs, "run")) +
                       time_line("before", measured.before) + time_line("after", measured.after) +
                       time_line("stripped", measured.stripped);
    const double saved = percent_less(measured.before, measured.after);
    text += measured.within_noise()
                ? "the difference is within noise"
                : fmt::format("{} {:.4f} ms ({:.1f}%)", saved > 0 ? "saved" : "lost",
                              std::abs(measured.before.median - measured.after.median),
                              std::abs(saved));
    text += fmt::format("; stripping the barriers as far as is safe would save {:.1f}%\n",
                        std::max(0.0, percent_less(measured.before, measured.stripped)));
    if (!measured.unstable.empty()) {
        text += fmt::format("{} of the original can't be compared, changing from run to run; the "
                            "first is {}\n",
                            counted(measured.unstable.size(), "output"),
                            in_quotes(measured.unstable.front()));
    }
    return text + (measured.differing.empty()
                       ? "the outputs are equal\n"
                       : fmt::format("the optimized trace differs in {}, first in {}\n",
                                     counted(measured.differing.size(), "output"),
                                     in_quotes(measured.differing.front())));
}

std::string ceiling_text(const replay::Measurement& measured) {
    const double ceiling = std::max(0.0, percent_less(measured.before, measured.stripped));
    const bool is_noise = measured.before.low <= measured.stripped.high;
    return wrapped(fmt::format("The trace takes {:.4f} ms on {}, the median of {}.",
                               measured.before.median, printable(measured.device),
                               counted(measured.runs, "run")),
                   2) +
           (is_noise || ceiling < 2
                ? fmt::format("Tuning barriers is not worth your time on this GPU: stripping them "
                              "as far as is safe saves {:.1f}%{}.\n",
                              ceiling, is_noise ? ", within noise" : "")
                : fmt::format("No tuning of barriers can save more than {:.1f}% of that. The "
                              "optimizer saves {:.1f}%.\n",
                              ceiling, percent_less(measured.before, measured.after)));
}

Json measurement_json(const replay::Measurement& measured) {
    return Json::object({{"device", measured.device},
                         {"runs", measured.runs},
                         {"before", time_json(measured.before)},
                         {"after", time_json(measured.after)},
                         {"stripped", time_json(measured.stripped)},
                         {"saved_ms", measured.before.median - measured.after.median},
                         {"within_noise", measured.within_noise()},
                         {"equal", measured.differing.empty()},
                         {"differing", Json::array(measured.differing)},
                         {"unstable", Json::array(measured.unstable)}});
}

} // namespace barrier::report
