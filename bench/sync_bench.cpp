// Commands per second through check and optimize, from a trace file. A second core reads ahead.

#include <benchmark/benchmark.h>

#include "format/file/chunk_file.h"
#include "platform/scratch_folder.h"
#include "sync/check.h"
#include "sync/optimize.h"
#include "tests/support/scenario/scenario.h"

namespace barrier {
namespace {

constexpr std::int64_t steps_per_frame = 200;
constexpr std::uint32_t call_sites = 10; ///< one for each command of a step

/// A cautious renderer. Each step of a frame simulates, then draws into one target while it samples
/// another, and leaves a barrier behind each. It goes round all its resources, and no two frames
/// share a command list.
std::vector<Record> cautious_frames(std::int64_t frames, std::int64_t resources) {
    Scenario scene;
    std::vector<Part> buffers;
    std::vector<Part> images;
    for (std::int64_t i = 0; i < resources / 2; ++i) {
        buffers.push_back(scene.buffer("buffer", {.size = 256}));
        images.push_back(scene.image("image", Layout::ShaderReadOnly));
    }
    for (std::int64_t step = 0; step < frames * steps_per_frame; ++step) {
        const Part& state = buffers[step % buffers.size()];
        const Part& target = images[step % images.size()];
        scene.dispatch({reads(buffers[(step + 7) % buffers.size()]), writes(state)});
        scene.barrier({dependency(everything, everything),
                       dependency(target, everything, everything, Layout::ShaderReadOnly,
                                  Layout::ColorAttachment)});
        scene.begin_pass({{target}});
        for (std::size_t draw = 1; draw <= 5; ++draw) {
            scene.draw(
                {in_vertex_shader(uniform(state)), samples(images[(step + draw) % images.size()])});
        }
        scene.end_pass();
        scene.transition(target, everything, everything, Layout::ColorAttachment,
                         Layout::ShaderReadOnly);
        if ((step + 1) % steps_per_frame == 0) {
            scene.host_wait(scene.submit());
        }
    }
    return scene.records();
}

class TraceFile {
public:
    /// A scenario gives each command a call site of its own, where a program has only a few.
    explicit TraceFile(const benchmark::State& state) {
        const auto file = create_chunk_file(path);
        std::vector<CallSiteId> sites;
        for (Record& record : cautious_frames(state.range(0), state.range(1))) {
            if (const auto* site = std::get_if<CallSite>(&record)) {
                if (sites.size() == call_sites) {
                    continue;
                }
                sites.push_back(site->id);
            } else if (auto* list = std::get_if<CommandList>(&record)) {
                for (Command& command : list->commands) {
                    command.site = sites[commands++ % call_sites];
                }
            } else if (auto* write = std::get_if<HostWrite>(&record)) {
                write->site = {};
            } else if (auto* submission = std::get_if<Submission>(&record)) {
                submission->site = {};
            }
            file->write(record);
        }
    }

    platform::ScratchFolder scratch;
    std::filesystem::path path = scratch / "trace.fbs";
    std::int64_t commands = 0;
};

struct DiscardingSink final : RecordSink {
    void write(const Record& /*record*/) override {}
};

template <class F> void measure(benchmark::State& state, const F& work) {
    const TraceFile file(state);
    for ([[maybe_unused]] auto iteration : state) {
        work(file.path);
    }
    state.SetItemsProcessed(state.iterations() * file.commands);
}

void read_trace(benchmark::State& state) {
    measure(state, [](const std::filesystem::path& path) {
        TraceReader trace(path);
        while (trace.next() != nullptr) {
        }
    });
}

void check_trace(benchmark::State& state) {
    measure(state, [&](const std::filesystem::path& path) {
        if (!sync::check([&] { return TraceReader(path); }).findings.hazards.empty()) {
            state.SkipWithError("the trace has hazards");
        }
    });
}

void find_hazards_in_trace(benchmark::State& state) {
    measure(state, [](const std::filesystem::path& path) {
        TraceReader trace(path);
        benchmark::DoNotOptimize(sync::find_hazards(trace));
    });
}

void optimize_trace(benchmark::State& state) {
    measure(state, [](const std::filesystem::path& path) {
        DiscardingSink sink;
        sync::optimize([&] { return TraceReader(path); }, [&]() -> RecordSink& { return sink; });
    });
}

void sizes(benchmark::internal::Benchmark* benchmark) {
    benchmark->ArgNames({"frames", "resources"})->Unit(benchmark::kMillisecond)->UseRealTime();
    benchmark->Args({20, 200})->Args({200, 200})->Args({20, 2000})->Args({200, 2000});
}

BENCHMARK(read_trace)->Apply(sizes);
BENCHMARK(find_hazards_in_trace)->Apply(sizes);
BENCHMARK(check_trace)->Apply(sizes);
BENCHMARK(optimize_trace)->Apply(sizes);

} // namespace
} // namespace barrier
