#include "report/trace/summary.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "format/frames.h"
#include "report/common/text.h"

namespace barrier::report {
namespace {

void count_command(Summary& summary, const Command& command) {
    ++summary.commands;
    summary.passes += std::holds_alternative<BeginPass>(command.op) ? 1 : 0;
    summary.draws += std::holds_alternative<Draw>(command.op) ? 1 : 0;
    summary.dispatches += std::holds_alternative<Dispatch>(command.op) ? 1 : 0;
    summary.barrier_calls += barrier_call(command) != nullptr ? 1 : 0;
    if (const auto* call = std::get_if<Unsupported>(&command.op)) {
        summary.unsupported.insert(call->name);
    }
}

void count_record(Summary& summary, const Record& record, const Objects& objects) {
    const auto count_submission = [&](const Submission& submission) {
        ++summary.submissions;
        for (const CommandListId list : submission.lists) {
            // A held-back submission's lists are alive; those of a stuck one may not be.
            if (const CommandList* found = objects.find(list)) {
                for (const Command& command : found->commands) {
                    count_command(summary, command);
                }
            }
        }
    };
    const auto count_data = [&](BlobId data) {
        summary.host_write_bytes += data == BlobId::None ? 0 : objects.get(data).bytes.size();
    };
    std::visit(Overloaded{
                   count_submission,
                   [&](const Present&) { ++summary.outputs; },
                   [&](const Output&) { ++summary.outputs; },
                   [&](const Queue&) { ++summary.queues; },
                   [&](const Buffer&) { ++summary.buffers; },
                   [&](const Image&) { ++summary.images; },
                   [&](const Pipeline&) { ++summary.pipelines; },
                   [&](const HostWrite& write) { count_data(write.data); },
                   [&](const HostImageWrite& write) { count_data(write.data); },
                   [&](const Unsupported& call) { summary.unsupported.insert(call.name); },
                   [](const auto&) {},
               },
               record);
}

template <class Range> std::string joined(const Range& names) {
    std::string text;
    for (const std::string& name : names) {
        text += (text.empty() ? "" : ", ") + name;
    }
    return text;
}

} // namespace

Summary summarize(TraceReader& reader) {
    Summary summary{.info = reader.info()};
    FrameCounters frames;
    while (const Record* record = reader.next()) {
        count_record(summary, *record, reader.objects());
        frames.take(*record);
    }
    summary.frames = frames.whole_frames();
    for (const Record& record : reader.stuck()) {
        ++summary.stuck;
        if (std::holds_alternative<Submission>(record)) {
            count_record(summary, record, reader.objects());
        }
    }
    summary.complete = reader.complete();
    return summary;
}

std::string summary_text(const Summary& summary) {
    std::string text;
    const auto row = [&](std::string_view label, const std::string& value) {
        text += value.empty() ? "" : fmt::format("{:<15}{}\n", label, printable(value));
    };
    const TraceInfo& info = summary.info;
    row("program", info.program);
    row("device", info.device);
    row("recorded by", info.producer);
    row("contract", to_string(info.contract));
    row("complete", summary.complete ? "yes" : "no: the trace was cut off");
    row("frames",
        std::to_string(summary.frames) +
            (info.first_frame > 1 ? fmt::format(", from frame {}", info.first_frame) : ""));
    row("submissions",
        fmt::format("{} on {}", summary.submissions, counted(summary.queues, "queue")));
    row("commands", fmt::format("{} (passes {}, draws {}, dispatches {})", summary.commands,
                                summary.passes, summary.draws, summary.dispatches));
    row("barrier calls", std::to_string(summary.barrier_calls));
    row("objects",
        fmt::format("{}, {}, {}", counted(summary.buffers, "buffer"),
                    counted(summary.images, "image"), counted(summary.pipelines, "pipeline")));
    row("host writes", info.contents ? counted(summary.host_write_bytes, "byte") : "left out");
    row("outputs", std::to_string(summary.outputs));
    if (summary.stuck != 0) {
        row("stuck", counted(summary.stuck, "wait") + " for something that nothing signals");
    }
    row("extensions", joined(info.extensions));
    if (!info.hidden.empty()) {
        row("hidden", fmt::format("{} of the device's versions, extensions and features (--json "
                                  "lists them)",
                                  info.hidden.size()));
    }
    row("unsupported", summary.unsupported.empty() ? "nothing" : joined(summary.unsupported));
    return text;
}

Json summary_json(const Summary& summary) {
    const TraceInfo& info = summary.info;
    return Json::object({
        {"program", info.program},
        {"device", info.device},
        {"producer", info.producer},
        {"contract", info.contract == Contract::Vulkan ? "vulkan" : "isolated"},
        {"complete", summary.complete},
        {"contents", info.contents},
        {"frames", summary.frames},
        {"submissions", summary.submissions},
        {"commands", summary.commands},
        {"barrier_calls", summary.barrier_calls},
        {"passes", summary.passes},
        {"draws", summary.draws},
        {"dispatches", summary.dispatches},
        {"queues", summary.queues},
        {"buffers", summary.buffers},
        {"images", summary.images},
        {"pipelines", summary.pipelines},
        {"host_write_bytes", summary.host_write_bytes},
        {"outputs", summary.outputs},
        {"stuck", summary.stuck},
        {"features", Json::array(info.features)},
        {"extensions", Json::array(info.extensions)},
        {"hidden", Json::array(info.hidden)},
        {"unsupported", Json::array(summary.unsupported)},
    });
}

} // namespace barrier::report
