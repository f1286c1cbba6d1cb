#include "report/diff_report.h"

#include <fmt/core.h>

#include "report/text.h"

namespace barrier {
namespace {

/// By Verdict.
constexpr const char* verdict_names[] = {"equal",      "within-tolerance", "different",
                                         "mismatched", "only-in-a",        "only-in-b"};

Json output_json(const OutputDiff& diff) {
    Json json = Json::object({{"name", diff.name},
                              {"equal", diff.passes()},
                              {"verdict", verdict_names[raw(diff.verdict)]}});
    if (diff.verdict == Verdict::Mismatched) {
        json.set("a", diff.shape_a).set("b", diff.shape_b);
    } else if (diff.is_picture) {
        json.set("pixels", diff.total).set("differing_pixels", diff.differing);
        json.set("largest_error", diff.largest_error).set("psnr", diff.psnr);
        if (diff.differing != 0) {
            json.set("first", Json::object({{"x", diff.first_x}, {"y", diff.first_y}}));
        }
    } else if (diff.verdict == Verdict::Equal || diff.verdict == Verdict::Different) {
        json.set("bytes", diff.total).set("differing_bytes", diff.differing);
        if (diff.differing != 0) {
            json.set("first_offset", diff.first_x);
        }
    }
    if (!diff.heat_map.empty()) {
        json.set("heat_map", diff.heat_map.string());
    }
    return json;
}

} // namespace

std::string diff_text(const DiffResult& result, std::string_view a, std::string_view b) {
    std::string text;
    std::size_t failed = 0;
    for (const OutputDiff& diff : result.outputs) {
        if (diff.verdict != Verdict::Equal) {
            text += printable(diff.name + ": " + describe(diff, a, b)) + '\n';
        }
        failed += diff.passes() ? 0 : 1;
    }
    const std::string all = counted(result.outputs.size(), "output");
    if (failed != 0) {
        return text + fmt::format("different: {} of {}\n", failed, all);
    }
    return text + fmt::format("equal{}: {}\n", text.empty() ? "" : " within the tolerance", all);
}

Json diff_json(const DiffResult& result) {
    return Json::object({{"equal", result.equal()},
                         {"outputs", Json::array(result.outputs, output_json)},
                         {"warnings", Json::array(result.warnings)}});
}

} // namespace barrier
