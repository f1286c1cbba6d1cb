// Every kind of writer with every kind of reader, and the parts of a resource that each touches.
#include <functional>

#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

struct Touching {
    std::string name;
    Scope scope;
    std::function<void(Scenario&, const Part&)> record;
    Layout layout{};
};

Touching by_dispatch(const std::string& name, Scope scope, Act (*act)(const Part&),
                     Layout layout = {}) {
    return {name, scope, [=](Scenario& f, const Part& p) { f.dispatch({act(p)}); }, layout};
}

Touching by_draw(const std::string& name, Scope scope, Act (*act)(const Part&),
                 Layout layout = {}) {
    const auto record = [=](Scenario& f, const Part& p) {
        f.render({}, {scope.stages == Stage::VertexShader ? in_vertex_shader(act(p)) : act(p)});
    };
    return {name, scope, record, layout};
}

Part other_image(Scenario& frame) { return frame.image("other", Layout::General); }

/// A dependency with just their scopes is enough, in both orders, and one that lacks a part is not.
void expect_exact_scopes(const Touching& writer, const Touching& reader,
                         const std::function<Part(Scenario&, Layout)>& create) {
    SCOPED_TRACE(writer.name + " and " + reader.name);
    const auto run = [&](const Touching& first, Scope from, Scope to, const Touching& second) {
        Scenario frame;
        const Part data = create(frame, first.layout);
        first.record(frame, data.in(first.layout));
        frame.barrier({dependency(data, from, to, first.layout, second.layout)});
        second.record(frame, data.in(second.layout));
        return hazards(frame);
    };
    EXPECT_EQ(run(writer, writer.scope, reader.scope, reader), clean);
    EXPECT_NE(run(writer, only(writer.scope.stages), reader.scope, reader), clean);
    EXPECT_EQ(run(writer, writer.scope, only(reader.scope.stages), reader),
              "read-after-write data");
    EXPECT_EQ(run(reader, only(reader.scope.stages), writer.scope, writer), clean);
    EXPECT_EQ(run(reader, no_scope, writer.scope, writer), "write-after-read data");
}

TEST(CheckPairs, OnABuffer) {
    const Touching writers[] = {
        by_dispatch("dispatch", compute_write, writes),
        by_draw("fragment shader", fragment_write, writes),
        {"copy", copy_write, [](Scenario& f, const Part& p) { f.copy(f.buffer("other"), p); }},
        {"image download", copy_write,
         [](Scenario& f, const Part& p) { f.copy(other_image(f), p); }},
        {"fill", transfer_write, [](Scenario& f, const Part& p) { f.fill(p); }},
        {"update", transfer_write,
         [](Scenario& f, const Part& p) {
             f.add(UpdateBuffer{p.buffer, 0, std::vector<std::uint8_t>(64)});
         }},
        {"query results", copy_write, [](Scenario& f, const Part& p) {
             f.add(CopyQueryResults{
                 f.query_pool(QueryType::Timestamp, 1), 0, 1, p.buffer, {0, 4}, 4});
         }}};
    const Touching readers[] = {
        by_dispatch("storage", compute_read, reads),
        by_dispatch("uniforms", compute_uniform, uniform),
        by_dispatch("dispatch arguments", indirect_read, arguments),
        by_draw("draw arguments", indirect_read, arguments),
        by_draw("indices", index_read, indices),
        by_draw("vertices", attribute_read, vertices),
        by_draw("vertex shader", vertex_read, reads),
        by_draw("fragment uniforms", {Stage::FragmentShader, Access::UniformRead}, uniform),
        {"image upload", copy_read, [](Scenario& f, const Part& p) { f.copy(p, other_image(f)); }}};
    for (const Touching& writer : writers) {
        for (const Touching& reader : readers) {
            expect_exact_scopes(writer, reader,
                                [](Scenario& frame, Layout) { return frame.buffer("data"); });
        }
    }
}

const Touching samplers[] = {
    by_dispatch("compute sampling", compute_sample, samples, Layout::ShaderReadOnly),
    by_draw("fragment sampling", fragment_sample, samples, Layout::ShaderReadOnly),
    by_draw("vertex sampling", {Stage::VertexShader, Access::ShaderSampledRead}, samples,
            Layout::ShaderReadOnly)};

void as_target(Scenario& frame, const Part& target) { frame.render({{target}}); }

TEST(CheckPairs, OnAColorImage) {
    const Touching writers[] = {
        by_dispatch("storage", compute_write, writes, Layout::General),
        {"pass", color_write, as_target, Layout::ColorAttachment},
        {"clear", transfer_write, [](Scenario& f, const Part& p) { f.clear(p); },
         Layout::TransferDst},
        {"upload", copy_write, [](Scenario& f, const Part& p) { f.copy(f.buffer("other"), p); },
         Layout::TransferDst},
        {"blit",
         {Stage::Blit, Access::TransferWrite},
         [](Scenario& f, const Part& p) { f.blit(other_image(f), p); },
         Layout::TransferDst}};
    std::vector<Touching> readers = {by_dispatch("storage", compute_read, reads, Layout::General),
                                     {"copy", copy_read,
                                      [](Scenario& f, const Part& p) { f.copy(p, other_image(f)); },
                                      Layout::TransferSrc},
                                     {"blit",
                                      {Stage::Blit, Access::TransferRead},
                                      [](Scenario& f, const Part& p) { f.blit(p, other_image(f)); },
                                      Layout::TransferSrc}};
    readers.insert(readers.end(), std::begin(samplers), std::end(samplers));
    for (const Touching& writer : writers) {
        for (const Touching& reader : readers) {
            expect_exact_scopes(writer, reader, [](Scenario& frame, Layout layout) {
                return frame.image("data", layout);
            });
        }
    }
}

TEST(CheckPairs, OnADepthImage) {
    const Touching pass{"pass", depth_read | depth_write, as_target,
                        Layout::DepthStencilAttachment};
    for (const Touching& reader : samplers) {
        expect_exact_scopes(pass, reader, [](Scenario& frame, Layout layout) {
            return frame.image("data", layout, {.format = Format::D32Sfloat});
        });
    }
}

TEST(CheckPairs, APassWithViewsTouchesOnlyTheLayersOfItsMask) {
    const auto after_views = [](std::uint32_t view_mask) {
        Scenario frame;
        const Part eyes = frame.image("eyes", Layout::General, {.layers = 2});
        frame.clear(eyes.layer(1));
        frame.render({{eyes}});
        std::vector<Record> records = frame.records();
        for (Record& record : records) {
            if (auto* list = std::get_if<CommandList>(&record)) {
                std::get<BeginPass>(list->commands[1].op).view_mask = view_mask;
            }
        }
        return hazards(records);
    };
    EXPECT_EQ(after_views(0b01), clean);
    EXPECT_EQ(after_views(0b11), "write-after-write eyes");
}

TEST(CheckPairs, AnAttachmentClearWritesOnlyTheAspectsThatItNames) {
    const auto after_clearing = [](Aspect cleared) {
        Scenario frame;
        const Part target =
            frame.image("target", Layout::General, {.format = Format::D32SfloatS8Uint});
        frame.copy(target.aspect(Aspect::Depth), frame.buffer("saved"));
        frame.begin_pass({{target, LoadOp::None, StoreOp::None}});
        frame.add(ClearAttachments{{{cleared}}, {{{0, 0, 8, 8}, 0, 1}}});
        frame.end_pass();
        std::vector<Record> records = frame.records();
        for (Record& record : records) {
            if (auto* list = std::get_if<CommandList>(&record)) {
                auto& pass = std::get<BeginPass>(list->commands[1].op);
                pass.stencil = pass.depth;
            }
        }
        return hazards(records);
    };
    EXPECT_EQ(after_clearing(Aspect::Stencil), clean);
    EXPECT_EQ(after_clearing(Aspect::Depth), "write-after-read target");
}

TEST(CheckPairs, ThePlanesOfAnImageAreTrackedApart) {
    const auto copy_between = [](Aspect written, Aspect read) {
        Scenario frame;
        const Part video =
            frame.image("video", Layout::General, {.format = Format::G8B8R83PLANE444Unorm});
        frame.copy(frame.buffer("in"), video.aspect(written));
        frame.copy(video.aspect(read), frame.buffer("out"));
        return hazards(frame);
    };
    EXPECT_EQ(copy_between(Aspect::Plane0, Aspect::Plane1), clean);
    EXPECT_EQ(copy_between(Aspect::Plane1, Aspect::Plane1), "read-after-write video");
}

TEST(CheckPairs, ADrawReadsItsCountBuffer) {
    const auto count_at = [](std::uint64_t offset) {
        Scenario frame;
        const Part counts = frame.buffer("counts");
        frame.fill(counts.at(0, 4));
        frame.render({}, {arguments(frame.buffer("arguments"))});
        std::vector<Record> records = frame.records();
        for (Record& record : records) {
            if (auto* list = std::get_if<CommandList>(&record)) {
                Indirect& indirect = std::get<Draw>(list->commands[2].op).indirect;
                indirect.stride = 16;
                indirect.count_buffer = counts.buffer;
                indirect.count_offset = offset;
            }
        }
        return hazards(records);
    };
    EXPECT_EQ(count_at(4), clean);
    EXPECT_EQ(count_at(0), "read-after-write counts");
}

} // namespace
} // namespace barrier::sync
