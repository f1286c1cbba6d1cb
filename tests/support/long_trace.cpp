// long_trace COMMANDS FILE writes a correct trace of any length. No two frames share a command
// list, and each has a buffer, a bind group and host data of its own that it retires at its end.
#include "format/file/chunk_file.h"
#include "format/trace_builder.h"
#include "tests/support/sample_trace.h"

namespace barrier {
namespace {

constexpr std::uint32_t commands_per_frame = 2000;
constexpr std::uint32_t copies_per_step = 32;
constexpr std::uint32_t draws_per_step = 61;

/// 100 commands: uploads, a simulation and a pass, with a cautious barrier after each.
void add_step(std::vector<Command>& commands, BufferId upload, BindGroupId group) {
    const Dependency all{Stage::AllCommands, Access::MemoryWrite, Stage::AllCommands,
                         Access::MemoryRead | Access::MemoryWrite};
    Dependency discard = all;
    discard.image = sample::canvas;
    discard.range = {Aspect::Color, 0, 1, 0, 1};
    discard.new_layout = Layout::ColorAttachment;
    for (std::uint64_t copy = 0; copy < copies_per_step; ++copy) {
        commands.push_back({CopyBuffer{upload, sample::lights, {{copy * 8, copy * 8, 8}}}});
    }
    Dispatch dispatch = sample::dispatch();
    dispatch.bindings.groups = {group};
    commands.insert(commands.end(), {{Barrier{{all}}, sample::site},
                                     {dispatch},
                                     {Barrier{{all}}, sample::site},
                                     {Barrier{{discard}}},
                                     {sample::begin_pass()}});
    for (std::uint32_t index = 0; index < draws_per_step; ++index) {
        Draw draw = sample::draw();
        draw.first_instance = commands.size();
        commands.push_back({draw});
    }
    commands.insert(commands.end(), {{EndPass{}}, {Barrier{{all}}, sample::site}});
}

void add_frame(TraceBuilder& trace, Record& list, std::uint64_t frame) {
    const BufferId upload = trace.define(Buffer{
        .name = "upload", .size = 256, .usage = BufferUsage::TransferSrc, .host_visible = true});
    const BindGroupId group = trace.define(BindGroup{
        .layout = sample::group_layout, .descriptors = {{.buffer = sample::lights, .size = 256}}});
    const BlobId data = trace.define(Blob{.bytes = std::vector<std::uint8_t>(256, frame)});
    trace.write(HostWrite{upload, {{0, 256}}, data});
    std::vector<Command>& commands = std::get<CommandList>(list).commands;
    while (commands.size() < commands_per_frame) {
        add_step(commands, upload, group);
    }
    for (Command& command : commands) {
        if (auto* copy = std::get_if<CopyBuffer>(&command.op)) {
            copy->src = upload;
        } else if (auto* dispatch = std::get_if<Dispatch>(&command.op)) {
            dispatch->bindings.groups[0] = group;
        }
    }
    const CommandListId id = std::get<CommandList>(list).id =
        static_cast<CommandListId>(0x40000000 + frame);
    trace.write(list);
    trace.write(Submission{sample::queue, frame, {}, {id}, {{sample::timeline, frame}}});
    trace.write(HostWait{{{sample::queue, frame}}});
    trace.write(Output{.buffer = sample::lights, .ranges = {{0, 256}}});
    trace.write(Retire{{object_id(id), object_id(group), object_id(data), object_id(upload)}});
}

} // namespace
} // namespace barrier

int main(int argc, char** argv) try {
    using namespace barrier;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::unique_ptr<RecordSink> file = create_chunk_file(arguments.at(1));
    const std::vector<Record> objects = sample::objects();
    TraceBuilder trace(*file, std::get<TraceInfo>(objects.front()));
    trace.reserve_ids(sample::first_free_id);
    for (const Record& object : std::span(objects).subspan(1)) {
        trace.write(object);
    }
    Record list = CommandList{};
    for (std::uint64_t frame = 1; frame <= std::stoull(arguments[0]) / commands_per_frame;
         ++frame) {
        add_frame(trace, list, frame);
    }
    trace.finish();
} catch (const std::exception& error) {
    std::fprintf(stderr, "long_trace: %s\n", error.what());
    return 2;
}
