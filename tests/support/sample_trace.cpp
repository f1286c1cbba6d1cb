#include "tests/support/sample_trace.h"

#include <bit>

#include "format/file/chunk_file.h"

namespace barrier::sample {
namespace {

constexpr ImageRange first_mip{Aspect::Color, 0, 1, 0, 1};
constexpr Rect whole_canvas{0, 0, 16, 8};

template <class T> void add(std::vector<Record>& records, T record) {
    records.emplace_back(std::move(record));
}

CommandList frame_commands(CommandListId id, float red) {
    const Dependency fill_to_dispatch{.src_stages = Stage::Clear,
                                      .src_access = Access::TransferWrite,
                                      .dst_stages = Stage::ComputeShader,
                                      .dst_access = Access::ShaderRead | Access::ShaderWrite,
                                      .buffer = lights,
                                      .bytes = {0, 256}};
    const Dependency to_attachment{.src_stages = Stage::AllCommands,
                                   .dst_stages = Stage::ColorAttachmentOutput,
                                   .dst_access = Access::ColorAttachmentWrite,
                                   .image = canvas,
                                   .range = first_mip,
                                   .new_layout = Layout::ColorAttachment};
    const Dependency everything{Stage::AllCommands, Access::MemoryWrite, Stage::AllCommands,
                                Access::MemoryRead | Access::MemoryWrite};
    BeginPass pass = begin_pass();
    pass.colors[0].clear = {std::bit_cast<std::uint32_t>(red), 0, 0,
                            std::bit_cast<std::uint32_t>(1.0F)};
    return {.id = id,
            .commands = {{FillBuffer{lights, {0, 256}, 41}},
                         {Barrier{{fill_to_dispatch}}, site},
                         {dispatch()},
                         {Barrier{{to_attachment}}},
                         {pass},
                         {InsertLabel{"sky"}},
                         {EndPass{}},
                         {Barrier{{everything}}}}};
}

} // namespace

std::vector<Record> objects() {
    const BufferUsage usage =
        BufferUsage::StorageBuffer | BufferUsage::TransferSrc | BufferUsage::TransferDst;
    std::vector<Record> records;
    add(records, TraceInfo{.producer = "a test", .program = "sample"});
    add(records, Queue{queue, "main"});
    add(records, Buffer{lights, "lights", 4096, usage});
    add(records, Buffer{staging, "staging", 4096, usage});
    add(records, Image{.id = canvas,
                       .name = "canvas",
                       .format = Format::R8G8B8A8Unorm,
                       .extent = {16, 8, 1},
                       .mips = 2,
                       .usage = ImageUsage::ColorAttachment | ImageUsage::TransferSrc});
    add(records,
        ImageView{canvas_view, canvas, ImageViewType::Type2D, Format::R8G8B8A8Unorm, first_mip});
    const std::vector<std::uint32_t> compute_code = {
#include "sample.comp.inc"
    };
    const std::vector<std::uint32_t> vertex_code = {
#include "sample.vert.inc"
    };
    add(records, Shader{compute_shader, "count.comp", compute_code});
    add(records, Shader{vertex_shader, "corner.vert", vertex_code});
    add(records,
        BindGroupLayout{group_layout,
                        {{0, DescriptorType::StorageBufferDynamic, 1, ShaderStage::Compute}}});
    add(records, BindGroup{group, group_layout, {{.buffer = lights, .size = 256}}});
    add(records, PipelineLayout{layout, {group_layout}});
    add(records,
        Pipeline{compute, "count", layout, {{ShaderStage::Compute, compute_shader, "main"}}});
    add(records,
        Pipeline{graphics, "corner", layout, {{ShaderStage::Vertex, vertex_shader, "main"}}});
    add(records, RenderState{state});
    add(records, DynamicState{dynamic, {{0, 0, 16, 8, 0, 1}}, {whole_canvas}});
    add(records, CallSite{site, {{"render", "src/frame.cpp", 88}}});
    add(records, Semaphore{timeline, "progress", true});
    return records;
}

Dispatch dispatch() { return {{compute, {group}, {0}}, {1, 1, 1}}; }

BeginPass begin_pass() {
    return {.area = whole_canvas,
            .colors = {{canvas_view, Layout::ColorAttachment, LoadOp::Clear}}};
}

Draw draw() { return {.bindings = {graphics}, .state = state, .dynamic = dynamic, .count = 3}; }

std::vector<Record> trace(float red) {
    std::vector<Record> records = objects();
    constexpr CommandListId list{50};
    add(records, frame_commands(list, red));
    for (std::uint64_t serial = 1; serial <= 2; ++serial) {
        add(records, Submission{.queue = queue, .serial = serial, .lists = {list}});
        add(records, HostWait{{{queue, serial}}});
        add(records, Output{.image = canvas, .layers = {Aspect::Color, 0, 0, 1}});
        add(records, Output{.buffer = lights, .ranges = {{0, 16}}});
    }
    add(records, End{});
    return records;
}

std::filesystem::path write(const std::filesystem::path& path, const std::vector<Record>& records) {
    const std::unique_ptr<RecordSink> sink = create_chunk_file(path);
    for (const Record& record : records) {
        sink->write(record);
        if (std::holds_alternative<Submission>(record)) {
            sink->flush();
        }
    }
    sink->flush();
    return path;
}

} // namespace barrier::sample
