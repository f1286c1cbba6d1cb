#include "report/runs/replay_report.h"

#include <algorithm>

#include <fmt/core.h>

#include "report/common/text.h"

namespace barrier::report {
namespace {

constexpr std::size_t most_listed = 10;

std::string outputs_text(const ReplayReport& report) {
    const std::vector<replay::ReplayedOutput>& outputs = report.result.outputs;
    std::string text;
    for (std::size_t index = 0; index < std::min(outputs.size(), most_listed); ++index) {
        text += fmt::format("  {}\n", index < report.files.size() ? printable(report.files[index])
                                                                  : outputs[index].name);
    }
    if (outputs.size() > most_listed) {
        text += fmt::format("  and {} more\n", outputs.size() - most_listed);
    }
    std::size_t known = 0;
    std::vector<std::string_view> differing;
    for (const replay::ReplayedOutput& output : outputs) {
        known += output.matches_capture ? 1 : 0;
        if (output.matches_capture == false) {
            differing.push_back(output.name);
        }
    }
    if (known != 0) {
        text += fmt::format("{} of {} equal what the program got{}{}\n", known - differing.size(),
                            counted(known, "readback"),
                            differing.empty() ? "" : "; the first to differ is ",
                            differing.empty() ? "" : differing.front());
    }
    return text;
}

std::string spread_line(const replay::Spread& time, std::string_view name) {
    return fmt::format("  {:10.3f} ms  ({:.3f} to {:.3f})  {}\n", time.median, time.low, time.high,
                       name);
}

std::string timing_text(const replay::Timing& timing) {
    std::string text = fmt::format("GPU time, median and quartiles of {}:\n{}",
                                   counted(timing.runs, "run"), spread_line(timing.total, "total"));
    std::vector<double> medians;
    for (const replay::Spread& frame : timing.frames) {
        medians.push_back(frame.median);
        if (timing.frames.size() <= most_listed) {
            text += spread_line(frame, fmt::format("frame {}", medians.size()));
        }
    }
    if (timing.frames.size() > most_listed) {
        text += spread_line(replay::spread_of(medians),
                            fmt::format("a frame, over all {}", medians.size()));
    }
    std::vector<std::pair<std::string, replay::Spread>> labels(timing.labels.begin(),
                                                               timing.labels.end());
    std::stable_sort(labels.begin(), labels.end(), [](const auto& a, const auto& b) {
        return a.second.median > b.second.median;
    });
    for (const auto& [name, time] : labels) {
        text += spread_line(time, in_quotes(name));
    }
    return text;
}

Json spread_json(const replay::Spread& time) {
    return Json::object({{"median_ms", time.median}, {"low_ms", time.low}, {"high_ms", time.high}});
}

Json timing_json(const replay::Timing& timing) {
    const auto label_json = [](const auto& label) {
        return spread_json(label.second).set("name", label.first);
    };
    return Json::object({{"runs", timing.runs},
                         {"total", spread_json(timing.total)},
                         {"frames", Json::array(timing.frames, spread_json)},
                         {"labels", Json::array(timing.labels, label_json)}});
}

} // namespace

std::string replay_text(const ReplayReport& report) {
    const replay::ReplayResult& result = report.result;
    std::string text =
        fmt::format("replayed on {} ({}): {}\n{}", printable(result.device), result.backend,
                    counted(result.outputs.size(), "output"), outputs_text(report));
    if (report.unfaithful) {
        text += *report.unfaithful + " is not what the program got on this device and driver\n";
    }
    if (!result.complete) {
        text += "the trace was cut off; it ran up to its last whole submission\n";
    }
    for (const std::string& name : result.unsupported) {
        text += fmt::format("left out, as unsupported: {}\n", printable(name));
    }
    for (const std::string& line : result.substitutions) {
        text += fmt::format("note: {}\n", printable(line));
    }
    for (const std::string& line : result.stuck) {
        text += fmt::format("deadlock: {}\n", printable(line));
    }
    for (const backends::ValidationMessage& message : result.messages) {
        text += fmt::format("validation: {} ({})\n  {}\n", printable(message.id),
                            counted(message.count, "time"), printable(message.text));
    }
    if (report.instability) {
        text +=
            fmt::format("{} is the first output that is not stable: run {} differs from run 1\n",
                        report.instability->output, report.instability->run);
    } else if (report.runs > 1) {
        text += fmt::format("every output was the same in {} runs\n", report.runs);
    }
    return report.timing ? text + timing_text(*report.timing) : text;
}

Json replay_json(const ReplayReport& report) {
    const replay::ReplayResult& result = report.result;
    Json outputs = Json::array();
    for (std::size_t index = 0; index < result.outputs.size(); ++index) {
        const replay::ReplayedOutput& output = result.outputs[index];
        outputs.push(Json::object(
            {{"name", output.name},
             {"file", index < report.files.size() ? Json(report.files[index]) : Json()},
             {"hash", fmt::format("{:016x}", output.hash)},
             {"matches_capture",
              output.matches_capture ? Json(*output.matches_capture) : Json()}}));
    }
    const auto message_json = [](const backends::ValidationMessage& message) {
        return Json::object({{"id", message.id}, {"count", message.count}, {"text", message.text}});
    };
    Json json =
        Json::object({{"backend", result.backend},
                      {"device", result.device},
                      {"outputs", outputs},
                      {"messages", Json::array(result.messages, message_json)},
                      {"unsupported", Json::array(result.unsupported)},
                      {"stuck", Json::array(result.stuck)},
                      {"substitutions", Json::array(result.substitutions)},
                      {"complete", result.complete},
                      {"unfaithful", report.unfaithful ? Json(*report.unfaithful) : Json()}});
    if (report.runs > 1) {
        json.set("unstable", report.instability ? Json(report.instability->output) : Json());
    }
    if (report.timing) {
        json.set("gpu_ms", report.timing->total.median).set("timing", timing_json(*report.timing));
    }
    return json;
}

std::string devices_text(std::span<const backends::DeviceInfo> devices) {
    std::string text;
    for (const backends::DeviceInfo& device : devices) {
        const std::string detail = device.problem.empty()
                                       ? device.driver + ", barriers: " + device.barrier_model
                                       : "not usable: " + device.problem;
        text += fmt::format("{}\n  {}, {} {}, {}\n", printable(device.name), device.kind,
                            device.backend, device.api_version, printable(detail));
    }
    return text;
}

Json devices_json(std::span<const backends::DeviceInfo> devices) {
    const auto device_json = [](const backends::DeviceInfo& device) {
        return Json::object({{"backend", device.backend},
                             {"name", device.name},
                             {"kind", device.kind},
                             {"driver", device.driver},
                             {"api_version", device.api_version},
                             {"barrier_model", device.barrier_model},
                             {"problem", device.problem.empty() ? Json() : Json(device.problem)}});
    };
    return Json::object({{"devices", Json::array(devices, device_json)}});
}

} // namespace barrier::report
