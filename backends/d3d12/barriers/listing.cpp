#include "backends/d3d12/barriers/listing.h"

#include <fmt/core.h>

#include "format/error.h"

#include "backends/d3d12/barriers/planner.h"
#include "backends/d3d12/barriers/text.h"

namespace barrier::backends::d3d12 {
namespace {

class ExecutionLister final : public ExecutionSink {
public:
    ExecutionLister(const Objects& objects, const std::function<void(const std::string&)>& on_line)
        : objects_(objects), on_line_(on_line) {}

    void execute(const Execution& execution) override {
        const Submission* submission = execution.submission;
        const bool own = submission == nullptr;
        for (const QueueKind other : all_queues) {
            if (const std::uint64_t value = execution.waits[other]; value != 0) {
                add(value > execution.trace_waits[other],
                    fmt::format("Wait on the {} queue for {} = {}", queue_name(execution.queue),
                                queue_name(other), value));
            }
        }
        add(own, fmt::format("ExecuteCommandLists on the {0} queue, then Signal {0} = {1}: {2}",
                             queue_name(execution.queue), execution.signal,
                             own ? "the replay's own work"
                                 : fmt::format("submission {} on \"{}\"", submission->serial,
                                               objects_.name(submission->queue))));
        execution.for_each([&](const auto& each) { list(each, own); });
    }

    void forget(const Resource& /*resource*/) override {}

private:
    void add(bool added, const std::string& text) { on_line_((added ? "+ " : "  ") + text); }

    void list(const Step& step, bool own) {
        if (std::holds_alternative<TraceBarrier>(step.action) ||
            std::holds_alternative<HandOver>(step.action)) {
            return;
        }
        const bool extra = std::holds_alternative<Discard>(step.action) ||
                           std::ranges::any_of(step.touches, [](const Touch& touch) {
                               return touch.resource->scratch && any(touch.usage & write_usages);
                           });
        add(own || extra,
            fmt::format("{:>5}  {}", own ? "" : std::to_string(step.position), text_of(step)));
    }

    void list(const BarrierCall& call, bool /*own*/) {
        std::vector<std::pair<bool, std::string>> lines;
        const auto collect = [&](const auto& group) {
            for (const auto& each : group) {
                lines.emplace_back(each.added, "           " + text_of(each));
            }
        };
        collect(call.legacy);
        collect(call.buffers);
        collect(call.textures);
        add(std::ranges::all_of(lines, [](const auto& line) { return line.first; }),
            call.legacy.empty() ? "       Barrier" : "       ResourceBarrier");
        for (const auto& [added, text] : lines) {
            add(added, text);
        }
    }

    const Objects& objects_;
    const std::function<void(const std::string&)>& on_line_;
};

} // namespace

void list_issued(TraceReader& reader, FrameRule rule, BarrierModel model,
                 const std::function<void(const std::string& line)>& on_line) {
    const bool legacy = model == BarrierModel::Legacy;
    on_line(fmt::format("Direct3D 12 with {} barriers; + marks what is added to the trace",
                        legacy ? "legacy" : "enhanced"));
    ExecutionLister lister(reader.objects(), on_line);
    Planner planner(reader.objects(), {.legacy = legacy}, lister);
    const auto plan_record = [&](const Record& record) {
        try {
            plan(planner, record);
        } catch (const BadInput& error) {
            throw BadInput(reader.name() + ": " + error.what());
        } catch (const Unavailable& error) {
            throw Unavailable(reader.name() + ": " + error.what());
        }
    };
    list_by_frame(reader, rule, plan_record, on_line);
    planner.flush();
    on_line(reader.complete() ? "end of trace" : "the trace is cut off here");
}

} // namespace barrier::backends::d3d12
