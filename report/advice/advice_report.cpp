#include "report/advice/advice_report.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "report/common/text.h"
#include "report/findings/party_text.h"

namespace barrier::report {
namespace {

using Times = std::optional<replay::ChangeTimes>;

std::size_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

std::string time_words(double saved, double noise) {
    return std::abs(saved) <= noise ? "no GPU time that can be measured"
           : saved > 0              ? fmt::format("{:.4f} ms", saved)
                                    : fmt::format("no GPU time: it costs {:.4f} ms", -saved);
}

std::string change_heading(const sync::Change& change, std::size_t rank, const Times& times) {
    std::string gain =
        change.barrier_calls_saved != 0 ? counted(change.barrier_calls_saved, "call") : "";
    if (change.gpu_ms_saved && times) {
        gain += (gain.empty() ? "" : " and ") + time_words(*change.gpu_ms_saved, times->noise);
    }
    return wrapped(fmt::format("{}. {} [{}]{}", rank, printable(change.title), change.id,
                               gain.empty() ? "" : ": saves " + gain),
                   4);
}

std::string edit_text(const sync::Edit& edit, bool all) {
    const bool is_whole = edit.difference.empty() || all;
    return wrapped(fmt::format("  {}{}: {}{}", location(edit.where), in_function(edit.where),
                               printable(edit.text),
                               edit.runs > 1 ? fmt::format(" ({} runs)", edit.runs) : ""),
                   6) +
           caller_lines(edit.where, all ? 2 : 0, 6) +
           code_lines(is_whole ? edit.code : edit.difference, 4);
}

/// A change is shown whole or by its heading alone, as a part of one may not be safe.
std::string changes_text(const sync::Advice& advice, bool all, const Times& times,
                         std::size_t room) {
    constexpr std::size_t best = 10;
    const std::size_t shown = all ? advice.changes.size() : std::min(advice.changes.size(), best);
    std::string text;
    for (std::size_t index = 0; index < shown; ++index) {
        const sync::Change& change = advice.changes[index];
        std::string edits;
        for (const sync::Edit& edit : change.edits) {
            edits += edit_text(edit, all);
        }
        const bool fits = all || lines_in(text) + lines_in(edits) + 3 * (shown - index) <= room;
        text += change_heading(change, index + 1, times) +
                (fits ? edits
                      : wrapped(fmt::format("  {}: --all shows its {}",
                                            location(change.edits.front().where),
                                            counted(change.edits.size(), "edit")),
                                6)) +
                '\n';
    }
    if (shown < advice.changes.size()) {
        text += fmt::format("and {} more; --all shows them\n\n", advice.changes.size() - shown);
    }
    return text;
}

std::string patterns_text(const std::vector<sync::Pattern>& patterns, bool all, std::size_t room) {
    std::string text =
        patterns.empty() ? "" : "Patterns, which take more than an edit and are not proved:\n";
    std::size_t shown = 0;
    for (; shown < patterns.size() && (all || lines_in(text) < room); ++shown) {
        const sync::Pattern& pattern = patterns[shown];
        const bool has_place = !pattern.where.what.empty();
        text += wrapped(
            fmt::format("  {}{}",
                        has_place ? location(pattern.where) + in_function(pattern.where) + ": "
                                  : "",
                        printable(pattern.title)),
            6);
        const std::size_t details =
            std::min<std::size_t>(pattern.details.size(), all ? SIZE_MAX : 12);
        for (std::size_t index = 0; index < details; ++index) {
            text += wrapped("    " + printable(pattern.details[index]), 8);
        }
    }
    if (shown < patterns.size()) {
        text += fmt::format("  and {} more; --all shows them\n", patterns.size() - shown);
    }
    return text.empty() ? "" : text + '\n';
}

std::string left_alone_text(const std::vector<sync::LeftAlone>& sites, bool all) {
    const std::size_t shown = all ? sites.size() : std::min<std::size_t>(sites.size(), 4);
    std::string text = sites.empty() ? "" : "Left alone:\n";
    for (const sync::LeftAlone& site : std::span(sites).first(shown)) {
        text += wrapped(fmt::format("  {} ({}): {}", location(site.where),
                                    counted(site.runs, "run"), sync::reason_text(site.why)),
                        6);
    }
    if (shown < sites.size()) {
        text += fmt::format("  and {} more; --all shows them\n", sites.size() - shown);
    }
    return text.empty() ? "" : text + '\n';
}

std::string totals_text(const sync::Advice& advice, const Times& times) {
    if (advice.changes.empty()) {
        return fmt::format("no change to make to the {}\n",
                           counted(advice.barrier_calls, "barrier call"));
    }
    const std::uint64_t saved = std::transform_reduce(
        advice.changes.begin(), advice.changes.end(), std::uint64_t{0}, std::plus(),
        [](const sync::Change& change) { return change.barrier_calls_saved; });
    std::string gain =
        saved != 0 ? fmt::format("{} of {}", saved, counted(advice.barrier_calls, "barrier call"))
                   : "";
    if (times) {
        gain += (gain.empty() ? "" : " and ") + time_words(times->all_saved, times->noise);
    }
    return counted(advice.changes.size(), "change") + (gain.empty() ? "" : ", saving " + gain) +
           '\n' +
           "Make any of them, each with all its edits. They are proved for the work in the traces "
           "that you gave.\n";
}

} // namespace

std::string advice_text(const sync::Advice& advice, bool all, const Times& times) {
    constexpr std::size_t most_lines = 135; // the rest is for what the command prints around it
    const std::string rest =
        patterns_text(advice.patterns, all, advice.changes.size() > 3 ? 16 : 30) +
        left_alone_text(advice.left_alone, all) + totals_text(advice, times) +
        (advice.saw_one_frame && advice.barrier_calls != 0
             ? "No trace shows a second frame, so the barriers that it might need were kept.\n"
             : "");
    return changes_text(advice, all, times, most_lines - std::min(most_lines, lines_in(rest))) +
           rest;
}

Json advice_json(const sync::Advice& advice) {
    const auto edit_json = [](const sync::Edit& edit) {
        return Json::object({{"action", sync::action_name(edit.action)},
                             {"site", location(edit.where)},
                             {"where", party_json(edit.where)},
                             {"runs", edit.runs},
                             {"text", edit.text},
                             {"code", Json::array(edit.code)},
                             {"difference", Json::array(edit.difference)}});
    };
    const auto change_json = [&](const sync::Change& change) {
        Json json = Json::object({{"id", change.id},
                                  {"title", change.title},
                                  {"mends", change.mends},
                                  {"edits", Json::array(change.edits, edit_json)},
                                  {"barrier_calls_saved", change.barrier_calls_saved}});
        return change.gpu_ms_saved ? json.set("gpu_ms_saved", *change.gpu_ms_saved) : json;
    };
    const auto pattern_json = [](const sync::Pattern& pattern) {
        return Json::object({{"kind", sync::kind_name(pattern.kind)},
                             {"site", pattern.where.what.empty() ? "" : location(pattern.where)},
                             {"where", party_json(pattern.where)},
                             {"title", pattern.title},
                             {"details", Json::array(pattern.details)},
                             {"barrier_calls", pattern.barrier_calls},
                             {"barrier_calls_saved", pattern.barrier_calls_saved},
                             {"scratch_bytes", pattern.scratch_bytes}});
    };
    const auto left_json = [](const sync::LeftAlone& site) {
        return Json::object({{"site", location(site.where)},
                             {"where", party_json(site.where)},
                             {"runs", site.runs},
                             {"reason", sync::reason_text(site.why)}});
    };
    return Json::object({{"barrier_calls", advice.barrier_calls},
                         {"changes", Json::array(advice.changes, change_json)},
                         {"patterns", Json::array(advice.patterns, pattern_json)},
                         {"left_alone", Json::array(advice.left_alone, left_json)}});
}

} // namespace barrier::report
