#include "report/trace/listing.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/commands.h"
#include "report/common/text.h"
#include "report/trace/field_text.h"

namespace barrier::report {
namespace {

constexpr std::size_t most_descriptors = 16;
constexpr std::size_t deepest_indent = 16;

template <class... T> bool holds_any(const Record& record) {
    return (std::holds_alternative<T>(record) || ...);
}

/// What shows, unless every object is asked for, only where a command uses it.
bool is_detail(const Record& record) {
    return holds_any<Heap, ImageView, Sampler, Blob, Shader, BindGroupLayout, PipelineLayout,
                     Pipeline, RenderState, DynamicState, Geometry, BindGroup, CallSite, Retire,
                     Rename>(record);
}

std::string scope_text(Stage stages, Access access, int subpass) {
    return to_string(stages) + (any(access) ? " (" + to_string(access) + ")" : "") +
           (subpass < 0 ? "" : fmt::format(" in subpass {}", subpass));
}

class Lister {
public:
    Lister(const Objects& objects, const LineHandler& on_line)
        : objects_(objects), on_line_(on_line) {}

    void list_submission(const Submission& submission) {
        std::string line =
            fmt::format("submission {} on {}", submission.serial, name(submission.queue));
        line += semaphores_text(", waits for ", submission.waits);
        line += semaphores_text(", signals ", submission.signals);
        on_line_(with_site(line, submission.site));
        std::uint64_t position = 0;
        depth_ = 0;
        for (const CommandListId id : submission.lists) {
            const CommandList& list = objects_.get(id);
            if (submission.lists.size() > 1 || !list.name.empty()) {
                on_line_("       -- " + name(id));
            }
            for (const Command& command : list.commands) {
                list_command(command, ++position);
            }
        }
    }

private:
    template <Id I> [[nodiscard]] std::string name(I id) const {
        return object_text(objects_, object_id(id));
    }

    [[nodiscard]] std::string with_site(const std::string& line, CallSiteId site) const {
        const std::string where = site_text(objects_, site);
        return where.empty() ? line : line + "  at " + where;
    }

    [[nodiscard]] std::string semaphores_text(const char* verb,
                                              const std::vector<SemaphoreOp>& ops) const {
        std::string text;
        for (const SemaphoreOp& op : ops) {
            text += (text.empty() ? verb : " and ") + name(op.semaphore);
            text += objects_.get(op.semaphore).timeline ? fmt::format(" = {}", op.value) : "";
            text += op.stages == Stage::AllCommands ? "" : " at " + to_string(op.stages);
        }
        return text;
    }

    void list_command(const Command& command, std::uint64_t position) {
        const Operation& op = command.op;
        if (std::holds_alternative<EndPass>(op) || std::holds_alternative<EndLabel>(op)) {
            depth_ -= depth_ > 0 ? 1 : 0;
        }
        details_.clear();
        const std::string head =
            std::visit(Overloaded{[&](const Barrier& value) { return barrier_text(value); },
                                  [&](const SetEvent& value) { return set_event_text(value); },
                                  [&](const WaitEvent& value) { return wait_event_text(value); },
                                  [&](const BeginPass& value) { return pass_text(value); },
                                  [&](const Draw& value) { return draw_text(value); },
                                  [&](const Dispatch& value) { return dispatch_text(value); },
                                  [&](const TraceRays& value) { return rays_text(value); },
                                  [&](const auto&) { return fields_text(objects_, op); }},
                       op);
        if (const Condition* condition = condition_of(op)) {
            details_.push_back(fmt::format("only if the word at byte {} of {} is {}",
                                           condition->offset, name(condition->buffer),
                                           condition->inverted ? "0" : "not 0"));
        }
        const std::string indent(2 * std::min(depth_, deepest_indent), ' ');
        on_line_(with_site(fmt::format("{:>5}  {}{}", position, indent, head), command.site));
        for (const std::string& detail : details_) {
            on_line_(fmt::format("{:11}{}{}", "", indent, detail));
        }
        if (std::holds_alternative<BeginPass>(op) || std::holds_alternative<BeginLabel>(op)) {
            ++depth_;
        }
    }

    void add_dependency(const Dependency& each) {
        std::string line = "all memory";
        if (each.buffer != BufferId::None) {
            line = name(each.buffer) + ' ' + bytes_text(each.bytes);
        } else if (each.image != ImageId::None) {
            line = name(each.image) + range_text(objects_.get(each.image), each.range);
        }
        line += ": " + scope_text(each.src_stages, each.src_access, each.src_subpass) + " -> " +
                scope_text(each.dst_stages, each.dst_access, each.dst_subpass);
        if (is_transition(each)) {
            line += ", " + to_string(each.old_layout) + " -> " + to_string(each.new_layout);
        }
        if (each.src_family != each.dst_family) {
            line += fmt::format(", family {} -> {}", each.src_family, each.dst_family);
        }
        line += each.split == Split::Whole ? "" : ", split " + to_string(each.split);
        details_.push_back(line + (each.discard ? ", discards" : ""));
    }

    std::string barrier_text(const Barrier& barrier) {
        for (const Dependency& dependency : barrier.dependencies) {
            add_dependency(dependency);
        }
        const bool is_call = barrier.origin == BarrierOrigin::Call;
        return fmt::format("Barrier ({}{})",
                           is_call ? to_string(barrier.dialect) : to_string(barrier.origin),
                           any(barrier.flags) ? ", " + to_string(barrier.flags) : "");
    }

    std::string set_event_text(const SetEvent& set) {
        barrier_text(set.barrier);
        return "SetEvent " + name(set.event) + " at " + to_string(set.stages);
    }

    std::string wait_event_text(const WaitEvent& wait) {
        barrier_text(wait.barrier);
        std::string line = "WaitEvent";
        for (const EventId event : wait.events) {
            line += ' ' + name(event);
        }
        return line;
    }

    void add_attachment(const std::string& slot, const Attachment& each) {
        if (each.view == ImageViewId::None) {
            return;
        }
        const bool resolves = each.resolve_view != ImageViewId::None;
        details_.push_back(fmt::format("{}: {} in {}, load {}, store {}{}", slot, name(each.view),
                                       to_string(each.layout), to_string(each.load),
                                       to_string(each.store),
                                       resolves ? ", resolve to " + name(each.resolve_view) : ""));
    }

    std::string pass_text(const BeginPass& pass) {
        for (std::size_t index = 0; index < pass.colors.size(); ++index) {
            add_attachment(fmt::format("color {}", index), pass.colors[index]);
        }
        add_attachment("depth", pass.depth);
        add_attachment("stencil", pass.stencil);
        for (const InputAttachment& input : pass.inputs) {
            if (input.view != ImageViewId::None) {
                details_.push_back("input: " + name(input.view) + " in " + to_string(input.layout));
            }
        }
        return fmt::format("BeginPass {}x{} at {},{}{}", pass.area.width, pass.area.height,
                           pass.area.x, pass.area.y,
                           pass.subpass < 0 ? "" : fmt::format(", subpass {}", pass.subpass));
    }

    void add_group(std::size_t set, const BindGroup& group) {
        std::string line;
        std::size_t shown = 0;
        for_each_descriptor(objects_, group, [&](const Descriptor& each) {
            const bool is_buffer = each.buffer != BufferId::None;
            const bool is_view = each.view != ImageViewId::None;
            if ((!is_buffer && !is_view && each.structure == StructureId::None) ||
                ++shown > most_descriptors) {
                return;
            }
            line += fmt::format("{}{}{}: {}", line.empty() ? "" : ", ", each.binding,
                                each.element == 0 ? "" : fmt::format("[{}]", each.element),
                                is_buffer ? buffer_text({each.buffer, each.offset, each.size})
                                : is_view ? name(each.view)
                                          : name(each.structure));
        });
        if (shown > most_descriptors) {
            line += fmt::format(", and {} more", shown - most_descriptors);
        }
        if (!line.empty()) {
            details_.push_back(fmt::format("set {} = {{{}}}", set, line));
        }
    }

    [[nodiscard]] std::string buffer_text(const BufferRange& range) const {
        const bool whole = range.size == objects_.get(range.buffer).size;
        return name(range.buffer) + (whole ? "" : ' ' + bytes_text({range.offset, range.size}));
    }

    std::string bindings_text(const Bindings& bindings) {
        for (std::size_t set = 0; set < bindings.groups.size(); ++set) {
            if (const BindGroup* group = objects_.find(bindings.groups[set])) {
                add_group(set, *group);
            }
        }
        std::string offsets;
        for (const std::uint32_t offset : bindings.dynamic_offsets) {
            offsets += fmt::format(" {}", offset);
        }
        if (!offsets.empty()) {
            details_.push_back("dynamic offsets:" + offsets);
        }
        return name(bindings.pipeline);
    }

    [[nodiscard]] std::string indirect_text(const Indirect& indirect) const {
        const bool counted_there = indirect.count_buffer != BufferId::None;
        return fmt::format("indirect from {} at byte {}{}", name(indirect.buffer), indirect.offset,
                           counted_there ? ", count from " + name(indirect.count_buffer) : "");
    }

    std::string draw_text(const Draw& draw) {
        const std::string line = "Draw " + bindings_text(draw.bindings) + ", ";
        if (const Geometry* geometry = objects_.find(draw.geometry)) {
            for (const BufferRange& vertices : geometry->vertices) {
                if (vertices.buffer != BufferId::None) {
                    details_.push_back("vertices: " + buffer_text(vertices));
                }
            }
            if (draw.indexed) {
                details_.push_back("indices: " + buffer_text(geometry->indices));
            }
        }
        if (draw.indirect.buffer != BufferId::None || draw.groups != Extent3{}) {
            return line + grid_text(draw.groups, "groups", draw.indirect);
        }
        return fmt::format("{}{} {}{}", line, draw.count, draw.indexed ? "indices" : "vertices",
                           draw.instances == 1 ? "" : ", " + counted(draw.instances, "instance"));
    }

    [[nodiscard]] std::string grid_text(Extent3 grid, const char* unit,
                                        const Indirect& indirect) const {
        return indirect.buffer != BufferId::None
                   ? indirect_text(indirect)
                   : fmt::format("{}x{}x{} {}", grid.width, grid.height, grid.depth, unit);
    }

    std::string dispatch_text(const Dispatch& dispatch) {
        return "Dispatch " + bindings_text(dispatch.bindings) + ", " +
               grid_text(dispatch.groups, "groups", dispatch.indirect);
    }

    std::string rays_text(const TraceRays& rays) {
        const std::string line = "TraceRays " + bindings_text(rays.bindings) + ", ";
        constexpr const char* kinds[] = {"generation", "miss", "hit", "callable"};
        for (std::size_t index = 0; index < std::size(kinds); ++index) {
            if (const BufferRange& table = rays.tables[index].records; table.size != 0) {
                details_.push_back(fmt::format("{} table: {}", kinds[index], buffer_text(table)));
            }
        }
        return line + grid_text(rays.size, "rays", rays.indirect);
    }

    const Objects& objects_;
    const LineHandler& on_line_;
    /// The lines that go below the current command.
    std::vector<std::string> details_;
    std::size_t depth_ = 0;
};

} // namespace

void list_trace(TraceReader& reader, FrameRule rule, bool all_objects, const LineHandler& on_line) {
    const Objects& objects = reader.objects();
    const TraceInfo& info = reader.info();
    on_line(fmt::format("trace of {} on {}, contract {}", in_quotes(info.program),
                        in_quotes(info.device), to_string(info.contract)));
    Lister lister(objects, on_line);
    const auto list_record = [&](const Record& record) {
        if (const auto* submission = std::get_if<Submission>(&record)) {
            lister.list_submission(*submission);
        } else if (!holds_any<CommandList>(record) && (all_objects || !is_detail(record))) {
            on_line(fields_text(objects, record));
        }
    };
    list_by_frame(reader, rule, list_record, on_line);
    for (const Record& record : reader.stuck()) {
        on_line("waits for something that nothing signals: " + fields_text(objects, record));
    }
    on_line(reader.complete() ? "end of trace" : "the trace is cut off here");
}

} // namespace barrier::report
