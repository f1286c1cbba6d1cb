// A Recorder that writes to memory, with short ways to use resources and to judge the result.
#pragma once

#include <gmock/gmock.h>

#include "sync/dialects/traits.h"
#include "sync/optimize.h"
#include "tests/support/advised.h"
#include "traces/scenes/props.h"

namespace barrier::studio {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using enum sync::HazardKind;

inline constexpr std::uint32_t count_code[] = {
#include "count.comp.inc"
};
inline constexpr std::uint32_t inspect_code[] = {
#include "inspect.comp.inc"
};
inline constexpr std::uint32_t load_code[] = {
#include "load.comp.inc"
};
inline constexpr std::uint32_t paint_code[] = {
#include "paint.comp.inc"
};
inline constexpr std::uint32_t peek_code[] = {
#include "peek.comp.inc"
};

inline Image color_image(std::uint32_t mips = 1, std::uint32_t layers = 1) {
    return {.name = "color",
            .format = Format::R8G8B8A8Unorm,
            .extent = {8, 8},
            .mips = mips,
            .layers = layers,
            .usage = ImageUsage::Storage | ImageUsage::Sampled | ImageUsage::ColorAttachment |
                     ImageUsage::TransferSrc | ImageUsage::TransferDst};
}

inline Image depth_stencil_image() {
    return {.name = "depth",
            .format = Format::D32SfloatS8Uint,
            .extent = {8, 8},
            .usage = ImageUsage::DepthStencilAttachment | ImageUsage::Sampled};
}

inline std::vector<Barrier> barriers_in(const std::vector<Record>& records, BarrierOrigin origin) {
    std::vector<Barrier> found;
    TraceReader reader(records);
    while (const Record* record = reader.next()) {
        if (const auto* submission = std::get_if<Submission>(record)) {
            for_each_command(reader.objects(), *submission, [&](const Command& command) {
                const auto* barrier = std::get_if<Barrier>(&command.op);
                if (barrier != nullptr && barrier->origin == origin) {
                    found.push_back(*barrier);
                }
            });
        }
    }
    return found;
}

/// The cause of each hazard and each warning.
inline std::vector<std::string> causes_in(const std::vector<Record>& records) {
    const sync::Findings found = findings_of(records);
    std::vector<std::string> causes;
    for (const auto* list : {&found.hazards, &found.warnings}) {
        for (const sync::Hazard& hazard : *list) {
            causes.push_back(hazard.cause);
        }
    }
    return causes;
}

template <class R> struct Studio {
    BufferId buffer() {
        using enum BufferUsage;
        return recorder.create_buffer(
            {.name = "data",
             .usage = StorageBuffer | UniformBuffer | TransferSrc | TransferDst | IndirectBuffer},
            std::array<std::uint8_t, 256>{});
    }
    /// A buffer that a shader may write in any dialect, with no barrier.
    BufferId result() {
        return recorder.create_buffer(
            {.name = "result",
             .size = 256,
             .usage = BufferUsage::StorageBuffer | BufferUsage::TransferDst,
             .host_visible = true});
    }
    ImageId image(std::uint32_t mips = 1, std::uint32_t layers = 1) {
        return recorder.create_image(color_image(mips, layers));
    }

    /// Dispatches that write a storage image, sample an image, and read and write a buffer.
    void paint(ImageSlice target) { run(paint_code, {storage(target)}); }
    void peek(ImageSlice source) { run(peek_code, {sampled(source, sampler), storage(result())}); }
    /// Reads a buffer, however it is bound.
    void load(const Binding& source) { run(load_code, {source, storage(result())}); }
    void count(BufferId counter) { run(count_code, {storage(counter)}); }
    void run(std::span<const std::uint32_t> code, const std::vector<Binding>& bindings) {
        commands.use(recorder.create_pipeline({"compute", {code}}))
            .bind(0, recorder.create_set(bindings))
            .dispatch(1);
    }
    void pass(ImageSlice target, LoadOp load = LoadOp::Clear) {
        commands.begin_pass({.colors = {{target, load}}}).end_pass();
    }

    /// Submits the commands so far, and begins more.
    Fence submit(QueueKind next = QueueKind::Graphics, const std::vector<Fence>& waits = {}) {
        const Fence fence = recorder.submit(commands, waits);
        commands = recorder.begin({}, recorder.queue(next));
        return fence;
    }

    sync::Findings findings() {
        submit();
        return findings_of(sink.records);
    }

    std::vector<std::string> causes() {
        submit();
        return causes_in(sink.records);
    }

    std::vector<Record> optimized(const sync::OptimizeOptions& options = {}) {
        submit();
        MemorySink output;
        sync::optimize([&] { return TraceReader(sink.records); }, output, options);
        return std::move(output.records);
    }

    /// Nothing is listed, before or after optimizing.
    void expect_silent() {
        EXPECT_THAT(causes(), IsEmpty());
        EXPECT_THAT(causes_in(optimized()), IsEmpty());
        EXPECT_THAT(causes_in(optimized({.reorder = true})), IsEmpty());
    }

    std::vector<sync::HazardKind> hazards() {
        std::vector<sync::HazardKind> kinds;
        const sync::Findings found = findings();
        for (const sync::Hazard& hazard : found.hazards) {
            kinds.push_back(hazard.kind);
        }
        return kinds;
    }

    std::vector<Barrier> calls() {
        submit();
        return barriers_in(sink.records, BarrierOrigin::Call);
    }

    /// What the dialect has against the last barrier call, on a queue of that kind.
    std::string fault(QueueKind queue = QueueKind::Graphics) {
        const Barrier last = calls().back();
        return sync::traits(last.dialect).fault(last.dependencies.back(), {.queue = queue}).cause;
    }

    MemorySink sink;
    R recorder{sink};
    decltype(recorder.begin()) commands = recorder.begin();
    SamplerId sampler = recorder.create_sampler({});
};

} // namespace barrier::studio
