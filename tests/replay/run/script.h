// Writes small traces and replays them under validation.
#pragma once

#include <bit>
#include <cstring>

#include <gmock/gmock.h>

#include "format/error.h"
#include "format/formats.h"
#include "format/io/trace_reader.h"
#include "format/trace_builder.h"
#include "replay/run/replay.h"

namespace barrier::replay {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using Words = std::vector<std::uint32_t>;

inline constexpr std::uint32_t red = 0xff0000ff;
inline constexpr std::uint32_t green = 0xff00ff00;
inline constexpr ClearValue clear_red{0x3f800000, 0, 0, 0x3f800000};
inline constexpr ClearValue clear_green{0, 0x3f800000, 0, 0x3f800000};
inline constexpr ImageRange first_color{Aspect::Color, 0, 1, 0, 1};
inline constexpr ImageLayers color_layer{Aspect::Color, 0, 0, 1};
inline constexpr Dependency transfer_to_transfer{Stage::AllTransfer, Access::TransferWrite,
                                                 Stage::AllTransfer,
                                                 Access::TransferRead | Access::TransferWrite};
inline constexpr Dependency everything{Stage::AllCommands, Access::MemoryWrite, Stage::AllCommands,
                                       Access::MemoryRead | Access::MemoryWrite};

inline std::vector<std::uint8_t> bytes_of(const Words& words) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(words.data());
    return {first, first + words.size() * 4};
}

inline Barrier transition(ImageId image, Layout from, Layout to, ImageRange range = first_color) {
    Dependency dependency = everything;
    dependency.image = image;
    dependency.range = range;
    dependency.old_layout = from;
    dependency.new_layout = to;
    return {{dependency}};
}

struct Replayed : ReplayResult {
    std::vector<OutputData> data;

    [[nodiscard]] Words words(std::size_t output = 0) const {
        const std::vector<std::uint8_t>& bytes = data.at(output).bytes;
        Words result(bytes.size() / 4);
        std::memcpy(result.data(), bytes.data(), result.size() * 4);
        return result;
    }

    /// The validation messages, whole.
    [[nodiscard]] std::vector<std::string> complaints() const {
        std::vector<std::string> texts;
        for (const backends::ValidationMessage& message : messages) {
            texts.push_back(message.id + ": " + message.text);
        }
        return texts;
    }
};

class Script {
    MemorySink sink_;

public:
    explicit Script(const TraceInfo& info = {}) : trace(sink_, info) {}

    BufferId buffer(std::uint64_t words, const std::string& name = "") {
        return trace.define(Buffer{.name = name,
                                   .size = words * 4,
                                   .usage = BufferUsage::StorageBuffer | BufferUsage::VertexBuffer |
                                            BufferUsage::IndexBuffer | BufferUsage::IndirectBuffer |
                                            BufferUsage::UniformTexelBuffer});
    }

    BufferId buffer_of(const Words& words) {
        const BufferId id = buffer(words.size());
        trace.write(HostWrite{id, {{0, words.size() * 4}}, blob(words)});
        return id;
    }

    BlobId blob(const Words& words) { return trace.share(Blob{.bytes = bytes_of(words)}); }

    /// 2x2 texels and RGBA, unless the description says otherwise.
    ImageId image(Image description = {}) {
        if (description.format == Format::Undefined) {
            description.format = Format::R8G8B8A8Unorm;
        }
        if (description.extent.width == 0) {
            description.extent = {2, 2, 1};
        }
        return trace.define(description);
    }

    CommandListId list(const std::vector<Operation>& operations) {
        CommandList commands;
        for (const Operation& operation : operations) {
            commands.commands.push_back({operation});
        }
        return trace.define(commands);
    }

    /// Fills in the serial, and the queue if there is none.
    void submit(Submission submission) {
        submission.queue = submission.queue == QueueId::None ? queue : submission.queue;
        submission.serial = ++serials_[submission.queue];
        trace.write(submission);
    }

    void run(const std::vector<Operation>& operations, Submission submission = {}) {
        submission.lists = {list(operations)};
        submit(std::move(submission));
    }

    void wait() {
        HostWait wait;
        for (const auto& [id, serial] : serials_) {
            wait.work.push_back({id, serial});
        }
        trace.write(wait);
    }

    /// These wait for all work first.
    void output(BufferId id, std::uint64_t words) {
        wait();
        trace.write(Output{.buffer = id, .ranges = {{0, words * 4}}});
    }
    void output(ImageId id, ImageLayers layers = color_layer) {
        wait();
        trace.write(Output{.image = id, .layers = layers});
    }

    [[nodiscard]] std::vector<Record> records() const {
        std::vector<Record> all = sink_.records;
        all.emplace_back(End{});
        return all;
    }

    /// tests/d3d12 runs many of these tests again, on the backend in BARRIER_TEST_BACKEND.
    [[nodiscard]] Replayed replay(ReplayOptions options = {.validate = true}) const {
        if (const char* backend = std::getenv("BARRIER_TEST_BACKEND")) {
            options.backend = backend;
        }
        TraceReader reader(records());
        std::vector<OutputData> data;
        ReplayResult result = barrier::replay::replay(
            reader, options, [&](OutputData output) { data.push_back(std::move(output)); });
        return {std::move(result), std::move(data)};
    }

    /// Replays under validation, which must have nothing to say, and again as on a discrete GPU.
    [[nodiscard]] Replayed replay_cleanly() const {
        Replayed result = replay();
        const Replayed discrete = replay({.validate = true, .as_discrete = true});
        EXPECT_THAT(result.complaints(), IsEmpty());
        EXPECT_THAT(discrete.complaints(), IsEmpty());
        EXPECT_THAT(result.stuck, IsEmpty());
        for (std::size_t index = 0; index < result.data.size(); ++index) {
            EXPECT_EQ(result.data[index].bytes, discrete.data.at(index).bytes);
        }
        return result;
    }

    TraceBuilder trace;
    QueueId queue = trace.define(Queue{.name = "main"});

private:
    std::map<QueueId, std::uint64_t> serials_;
};

/// For tests that take the layer's silence as evidence: it first has to report a known hazard.
class Validated : public testing::Test {
protected:
    void SetUp() override {
        static const bool layer_works = reports_a_known_hazard();
        ASSERT_TRUE(layer_works) << "validation misses a known hazard";
    }

private:
    static bool reports_a_known_hazard() {
        Script script;
        const BufferId source = script.buffer(1);
        script.run({FillBuffer{source, {0, 4}, 1}});
        script.run({CopyBuffer{source, script.buffer(1), {{0, 0, 4}}}});
        TraceReader reader(script.records());
        return !replay(reader, {.validate = true}, {}).messages.empty();
    }
};

} // namespace barrier::replay
