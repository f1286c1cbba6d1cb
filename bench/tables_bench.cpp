// What a frame costs the trace and the checker when it changes one descriptor of a large table.
#include <ctime>

#include <fmt/core.h>

#include "capture/recorder/litefx.h"
#include "platform/scratch_folder.h"
#include "sync/check.h"
#include "traces/scenes/props.h"

namespace barrier {
namespace {

constexpr std::uint32_t further_frames = 20;

struct Table {
    std::uint32_t descriptors;
    std::uint32_t images;
    /// A frame is one draw that may pick any element, or else a dispatch that picks one by a push
    /// constant.
    bool dynamic;
};

/// Returns the size of the file after the first frame.
std::uintmax_t record(const Table& shape, const std::filesystem::path& path) {
    litefx::Recorder recorder(path);
    const SamplerId sampler = recorder.create_sampler({});
    const auto new_element = [&] {
        Image image = scenes::compute_target("", Format::R8G8B8A8Unorm, {8, 8});
        image.initial_layout = shape.dynamic ? Layout::ShaderReadOnly : Layout::ReadWrite;
        const ImageId id = recorder.create_image(image);
        return shape.dynamic ? sampled(id, sampler) : storage(id);
    };
    std::vector<Binding> bindings(shape.descriptors);
    for (std::uint32_t index = 0; index < shape.descriptors; ++index) {
        bindings[index] =
            (index < shape.images ? new_element() : bindings[index % shape.images]).at(0, index);
    }
    ResourceSet table = recorder.create_set(bindings);
    PipelineDescription description =
        shape.dynamic ? scenes::Pillars::pipeline("any", scenes::shaders::materials_frag)
                      : PipelineDescription{"one", {scenes::shaders::bake_comp}};
    description.table_size = shape.descriptors;
    const PipelineId pipeline = recorder.create_pipeline(description);
    const ImageId color = recorder.create_image(scenes::color_target("color"));
    const scenes::Pillars pillars(recorder);
    std::uintmax_t first_bytes = 0;
    for (std::uint32_t frame = 0; frame <= further_frames; ++frame) {
        const std::uint32_t changed = frame * 257 % shape.descriptors;
        table = recorder.update_set(table, {new_element().at(0, changed)});
        litefx::CommandBuffer commands = recorder.begin();
        commands.use(pipeline).bind(0, table);
        if (shape.dynamic) {
            pillars.draw(commands.begin_pass({.colors = {{color}}}));
            commands.end_pass();
        } else {
            commands.push_constants(changed).dispatch(1);
        }
        recorder.wait(recorder.submit(commands));
        first_bytes = frame == 0 ? std::filesystem::file_size(path) : first_bytes;
    }
    recorder.finish();
    return first_bytes;
}

/// Notes the CPU time, in ms, at which each frame's last record is read.
class TimedSource final : public RecordSource {
public:
    TimedSource(const std::filesystem::path& path, std::vector<double>& times)
        : source_(open_records(path)), times_(times) {}

    std::optional<Record> next() override {
        std::optional<Record> record = source_->next();
        if (record && std::holds_alternative<HostWait>(*record)) {
            times_.push_back(1e3 * static_cast<double>(std::clock() - start_) / CLOCKS_PER_SEC);
        }
        return record;
    }

private:
    std::clock_t start_ = std::clock();
    std::unique_ptr<RecordSource> source_;
    std::vector<double>& times_;
};

void print_table() {
    const platform::ScratchFolder scratch;
    const std::filesystem::path path = scratch / "trace.fbs";
    fmt::print(
        "descriptors  images  index   first frame: KiB  check ms  each further: KiB  check ms\n");
    for (const Table& shape : {Table{100'000, 100'000, false}, Table{100'000, 64, true},
                               Table{1'000, 1'000, true}, Table{100'000, 100'000, true}}) {
        const auto first_bytes = static_cast<double>(record(shape, path));
        const auto all_bytes = static_cast<double>(std::filesystem::file_size(path));
        std::vector<double> times;
        TraceReader reader(std::make_unique<TimedSource>(path, times), "table");
        sync::find_hazards(reader);
        std::filesystem::remove(path);
        fmt::print("{:>11}  {:>6}  {:<6}  {:>16.0f}  {:>8.0f}  {:>17.1f}  {:>8.2f}\n",
                   shape.descriptors, shape.images, shape.dynamic ? "any" : "pushed",
                   first_bytes / 1024, times.front(),
                   (all_bytes - first_bytes) / 1024 / further_frames,
                   (times.back() - times.front()) / further_frames);
    }
}

} // namespace
} // namespace barrier

int main() {
    try {
        barrier::print_table();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
