#include "replay/run/replay.h"

#include <algorithm>
#include <deque>
#include <filesystem>

#include <fmt/core.h>
#include <xxhash.h>

#include "backends/common/device_lost.h"
#include "format/commands.h"
#include "format/formats.h"
#include "format/frames.h"
#include "format/io/trace_reader.h"
#include "replay/outputs/names.h"
#include "replay/run/lost_aliases.h"
#include "replay/run/queue_sharing.h"
#include "sync/shuffle/shuffle.h"

namespace barrier::replay {
namespace {

/// Past either, the oldest output is waited for. Until then only the trace's own waits free one.
constexpr std::size_t most_pending_outputs = 64;
constexpr std::uint64_t most_pending_bytes = 512 << 20;

struct PendingOutput {
    OutputData data;
    std::vector<ByteRange> ranges;
    std::uint64_t recorded_hash = 0;
    std::uint64_t size = 0;
    std::unique_ptr<backends::Readback> readback;
};

std::uint64_t first_offset(const std::vector<ByteRange>& ranges) {
    std::uint64_t first = UINT64_MAX;
    for (const ByteRange& range : ranges) {
        first = range.size != 0 ? std::min(first, range.offset) : first;
    }
    return first != UINT64_MAX ? first : 0;
}

/// Puts ranges that lie back to back at their offsets from the first byte of any.
std::vector<std::uint8_t> spread(std::vector<std::uint8_t> packed, std::vector<ByteRange> ranges) {
    std::erase_if(ranges, [](const ByteRange& range) { return range.size == 0; });
    if (ranges.size() < 2) {
        return packed;
    }
    const std::uint64_t first = first_offset(ranges);
    std::uint64_t end = 0;
    for (const ByteRange& range : ranges) {
        end = std::max(end, range.offset + range.size);
    }
    std::vector<std::uint8_t> bytes(end - first);
    const std::uint8_t* from = packed.data();
    for (const ByteRange& range : ranges) {
        std::copy_n(from, range.size, bytes.data() + (range.offset - first));
        from += range.size;
    }
    return bytes;
}

std::vector<const Command*> serialized(std::span<const Command* const> commands) {
    static const Command barrier{full_barrier()};
    std::vector<const Command*> result;
    bool in_pass = false;
    for (const Command* command : commands) {
        result.push_back(command);
        in_pass = std::holds_alternative<BeginPass>(command->op) ||
                  (in_pass && !std::holds_alternative<EndPass>(command->op));
        if (!in_pass) {
            result.push_back(&barrier);
        }
    }
    return result;
}

std::string describe_stuck(const Record& record, const Objects& objects) {
    const char* const cause = "waits for a signal that never comes";
    if (const auto* submission = std::get_if<Submission>(&record)) {
        return fmt::format("submission {} of \"{}\" {}", submission->serial,
                           objects.name(submission->queue), cause);
    }
    return fmt::format("{} {}", std::holds_alternative<Present>(record) ? "a present" : "the host",
                       cause);
}

/// One pass over a trace.
class Playback {
public:
    Playback(TraceReader& trace, backends::Backend& backend, const ReplayOptions& options,
             const OutputHandler& on_output)
        : trace_(trace), objects_(trace.objects()), backend_(backend), options_(options),
          on_output_(on_output), reads_outputs_(on_output || !options.time) {
        if (options.shuffle) {
            shuffler_.emplace(*options.shuffle);
        }
    }

    ReplayResult run() {
        look_ahead();
        while (const Record* record = trace_.next()) {
            if (frames_.take(*record)) {
                backend_.end_frame(frames_.rule() == FrameRule::Presents);
            }
            naming_the_trace([&] {
                lost_aliases_.take(*record);
                std::visit([this](const auto& it) { this->play(it); }, *record);
            });
            deliver(false);
        }
        backend_.finish();
        deliver(true);
        const backends::DeviceInfo device = backend_.device();
        result_.backend = device.backend;
        result_.device = device.name;
        const TraceInfo& info = trace_.info();
        result_.is_capturing_driver = !info.driver_id.empty() &&
                                      info.driver_id == device.driver_id &&
                                      info.device == device.name;
        result_.stuck = backend_.stuck();
        for (const Record& record : trace_.stuck()) {
            result_.stuck.push_back(describe_stuck(record, objects_));
        }
        result_.substitutions = backend_.substitutions();
        result_.complete = trace_.complete();
        result_.times = backend_.times();
        result_.messages = backend_.messages();
        return std::move(result_);
    }

private:
    void look_ahead() {
        // A pipe can't be read twice.
        if (std::filesystem::is_regular_file(options_.file)) {
            backend_.look_ahead([this] {
                TraceReader again(options_.file);
                return find_queue_sharing(again);
            });
        }
    }

    template <class F> void naming_the_trace(F action) {
        try {
            action();
        } catch (const BadInput& error) {
            throw BadInput(trace_.name() + ": " + error.what());
        } catch (const backends::DeviceLost& error) {
            throw backends::DeviceLost(trace_.name() + ": " + error.what());
        } catch (const Unavailable& error) {
            throw Unavailable(trace_.name() + ": " + error.what());
        }
    }

    template <class T> void play(const T& record) {
        if constexpr (requires { backend_.apply(record); }) {
            backend_.apply(record);
        }
    }

    void play(const Unsupported& call) {
        std::vector<std::string>& names = result_.unsupported;
        if (std::find(names.begin(), names.end(), call.name) == names.end()) {
            names.push_back(call.name);
        }
    }

    void play(const CommandList& list) {
        for (const Command& command : list.commands) {
            if (const auto* call = std::get_if<Unsupported>(&command.op)) {
                play(*call);
            }
        }
    }

    void play(const Submission& submission) {
        std::vector<const Command*> commands;
        if (shuffler_) {
            commands = shuffler_->order(objects_, submission);
        } else if (options_.serialize) {
            for_each_command(objects_, submission,
                             [&](const Command& command) { commands.push_back(&command); });
        }
        backend_.submit(submission, options_.serialize ? serialized(commands) : commands);
    }

    void play(const Present& present) {
        if (!reads_outputs_) {
            backend_.apply(present);
            return;
        }
        OutputData frame =
            image_output(names_.next_frame(), present.image, {Aspect::Color, 0, 0, 1});
        frame.opaque = objects_.get(present.image).opaque;
        expect({std::move(frame), {}, present.hash}, backend_.read(present));
    }

    void play(const Output& output) {
        if (!reads_outputs_) {
            return;
        }
        std::string name = names_.next(output, objects_);
        expect({output.buffer != BufferId::None
                    ? OutputData{std::move(name)}
                    : image_output(std::move(name), output.image, output.layers),
                output.buffer != BufferId::None ? output.ranges : std::vector<ByteRange>(),
                output.hash},
               backend_.read(output));
    }

    [[nodiscard]] OutputData image_output(std::string name, ImageId id,
                                          const ImageLayers& layers) const {
        const Image& image = objects_.get(id);
        return {std::move(name), aspect_format(image.format, layers.aspects),
                mip_extent(image, layers.mip, layers.aspects), layers.layers};
    }

    void expect(PendingOutput output, std::unique_ptr<backends::Readback> readback) {
        const OutputData& data = output.data;
        if (data.format != Format::Undefined) {
            output.size =
                packed_size(data.format, aspects_of(data.format), data.extent, data.layers);
        }
        for (const ByteRange& range : output.ranges) {
            output.size += range.size;
        }
        output.readback = std::move(readback);
        pending_bytes_ += output.size;
        pending_.push_back(std::move(output));
    }

    void deliver(bool all) {
        while (!pending_.empty() &&
               (all || pending_.front().readback->ready() ||
                pending_.size() > most_pending_outputs || pending_bytes_ > most_pending_bytes)) {
            PendingOutput output = std::move(pending_.front());
            pending_.pop_front();
            pending_bytes_ -= output.size;
            std::vector<std::uint8_t> packed = output.readback->take();
            ReplayedOutput& done = result_.outputs.emplace_back();
            done = {output.data.name, XXH3_64bits(packed.data(), packed.size())};
            if (output.recorded_hash != 0) {
                done.matches_capture = done.hash == output.recorded_hash;
            }
            if (on_output_) {
                output.data.offset = first_offset(output.ranges);
                output.data.bytes = spread(std::move(packed), std::move(output.ranges));
                on_output_(std::move(output.data));
            }
        }
    }

    TraceReader& trace_;
    const Objects& objects_;
    backends::Backend& backend_;
    const ReplayOptions& options_;
    const OutputHandler& on_output_;
    const bool reads_outputs_;
    std::optional<sync::Shuffler> shuffler_;
    LostAliases lost_aliases_{objects_};
    OutputNames names_;
    std::deque<PendingOutput> pending_;
    std::uint64_t pending_bytes_ = 0;
    FrameCounters frames_;
    ReplayResult result_;
};

} // namespace

TraceReader open_for_replay(const std::string& path, const ReplayOptions& options) {
    // Also for a shuffle: this reader's errors name the file.
    TraceReader trace(path);
    if (options.shuffle) {
        return {sync::shuffle_submissions(open_records(path), *options.shuffle), trace.name()};
    }
    return trace;
}

ReplayResult Replayer::run(TraceReader& trace, const OutputHandler& on_output) {
    if (!trace.info().contents) {
        throw BadInput(trace.name() +
                       ": it was captured without buffer and image contents, so it can't replay");
    }
    if (backend_ == nullptr) {
        backend_ = backends::backend_named(options_.backend)
                       .open({.device = options_.device,
                              .validate = options_.validate,
                              .time = options_.time,
                              .time_labels = options_.time_labels,
                              .as_discrete = options_.as_discrete,
                              .barriers = options_.barriers,
                              .allows_stray_addresses = options_.allows_stray_addresses},
                             trace.info(), trace.objects());
    } else {
        backend_->restart(trace.objects());
    }
    return Playback(trace, *backend_, options_, on_output).run();
}

ReplayResult replay(TraceReader& trace, const ReplayOptions& options,
                    const OutputHandler& on_output) {
    return Replayer(options).run(trace, on_output);
}

} // namespace barrier::replay
