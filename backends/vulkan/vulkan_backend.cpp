// The trace's timeline on a Vulkan device.
#include "backends/vulkan/vulkan_backend.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include <fmt/core.h>

#include "backends/vulkan/commands/encoder.h"
#include "backends/vulkan/device/semaphores.h"
#include "format/error.h"

namespace barrier::backends::vulkan {
namespace {

constexpr std::size_t most_cached_recordings = 256;

/// Command buffers of lists that are submitted again. One is kept from the second time on.
using RecordingCache =
    std::map<std::pair<QueueId, std::vector<CommandListId>>, std::optional<Recording>>;

/// All that starts anew with the trace.
struct Run : DeviceState {
    using DeviceState::DeviceState;

    Semaphores semaphores{device, queues, objects};
    RecordingCache recordings;
    /// By queue of the trace: the batch of each serial that the host has not yet seen finish.
    std::unordered_map<QueueId, std::deque<std::pair<std::uint64_t, Ticket>>> submitted;
    /// The end of each image's last present.
    std::unordered_map<ImageId, std::shared_ptr<Signal>> presented;
    std::set<std::string> stuck;
};

class VulkanBackend final : public Backend {
public:
    VulkanBackend(const BackendOptions& options, const TraceInfo& trace, const Objects& objects)
        : options_(options), contract_(trace.contract), device_(options, trace) {
        restart(objects);
    }

    ~VulkanBackend() override { settle(); }

    [[nodiscard]] DeviceInfo device() const override { return device_.physical.info; }

    void restart(const Objects& objects) override {
        settle();
        run_.reset();
        if (!pipelines_ || !options_.time) {
            pipelines_.emplace(device_);
        }
        pipelines_->use(objects);
        run_.emplace(device_, *pipelines_, objects, contract_, options_);
        run_->queues.before_wait = [this](Ticket ticket) { release_events(ticket); };
    }

    void look_ahead(const std::function<QueueSharing()>& find) override {
        if (device_.has_several_families()) {
            if (!sharing_) {
                sharing_ = find();
            }
            run_->resources.expect(*sharing_);
        }
    }

    void submit(const Submission& submission, std::span<const Command* const> commands) override {
        const Queue& queue = run_->objects.get(submission.queue);
        const Recording recording = commands.empty()
                                        ? record_lists(submission)
                                        : Encoder(*run_, queue, false).encode(commands);
        run_->transfers.flush();

        Batch batch{run_->queues.assign(queue), recording.commands};
        const ScopeFilter scopes(device_, device_.queues[batch.queue].kind);
        const auto stages = [&](const SemaphoreOp& op) {
            return contract_ == Contract::Isolated ? Stage::AllCommands : op.stages & ~Stage::Host;
        };
        for (const SemaphoreOp& wait : submission.waits) {
            run_->semaphores.wait_before(batch, *run_->semaphores.find(wait.semaphore, wait.value),
                                         scopes.destination(stages(wait)).stages);
        }
        for (const SemaphoreOp& signal : submission.signals) {
            run_->semaphores.set(
                signal.semaphore, signal.value,
                run_->semaphores.signal_after(batch, scopes.source(stages(signal)).stages));
        }
        const Ticket ticket = run_->queues.submit(std::move(batch));

        KeepAlive old_tables;
        run_->descriptors.retire_old_tables(old_tables);
        if (!old_tables.empty()) {
            run_->queues.keep_while_in_use(std::move(old_tables));
        }
        if (recording.translates) {
            run_->address_readers[ticket.queue] = ticket;
        }
        for (DeviceQueries* queries : recording.queries) {
            queries->last_use = ticket;
        }
        for (DeviceEvent* event : recording.events) {
            event->last_wait = ticket;
        }
        for (DeviceEvent* event : recording.awaited) {
            event->awaited_by = event->awaited_by.value_or(ticket);
        }
        for (const auto& [event, blockers] : recording.sets) {
            event->set_by = ticket;
            event->set_behind.clear();
            for (const DeviceEvent* blocker : std::span(recording.awaited).first(blockers)) {
                event->set_behind.push_back(blocker->id);
            }
        }
        auto& submitted = run_->submitted[submission.queue];
        while (!submitted.empty() && run_->queues.finished(submitted.front().second)) {
            submitted.pop_front();
        }
        submitted.emplace_back(submission.serial, ticket);
    }

    void apply(const Image& image) override { run_->resources.define(image); }

    void apply(const HostWrite& write) override {
        if (write.data != BlobId::None) {
            run_->transfers.write(run_->resources.buffer(write.buffer), write.ranges,
                                  run_->objects.get(write.data).bytes);
        }
    }

    void apply(const HostImageWrite& write) override {
        if (write.data != BlobId::None) {
            run_->transfers.write(run_->resources.image(write.image), write,
                                  run_->objects.get(write.data).bytes);
        }
    }

    void apply(const HostWait& wait) override {
        for (const QueuePoint& point : wait.work) {
            for (const auto& [serial, ticket] : run_->submitted[point.queue]) {
                if (serial > point.serial) {
                    break;
                }
                run_->queues.wait(ticket);
            }
        }
        for (const SemaphoreOp& op : wait.semaphores) {
            run_->queues.wait(run_->semaphores.find(op.semaphore, op.value)->ticket);
        }
        for (const ImageId image : wait.acquired) {
            run_->queues.wait(last_present(image)->ticket);
        }
        for (const EventId event : wait.events) {
            wait_until_set(run_->event(event));
        }
        require_no_stray_address();
    }

    void apply(const HostSignal& signal) override {
        run_->semaphores.set(signal.semaphore, signal.value, std::make_shared<Signal>());
    }

    void apply(const HostSetEvent& change) override {
        run_->transfers.flush();
        DeviceEvent& event = run_->event(change.event);
        if (change.set) {
            set_on_host(event);
            return;
        }
        // Work that has yet to see the event set would otherwise wait for good.
        if (event.set) {
            run_->queues.wait(event.last_wait);
        }
        check(vkResetEvent(device_, event.handle), "reset an event");
        event.set = event.reset_on_device = false;
        event.set_by = {};
    }

    void apply(const HostResetQueries& reset) override {
        DeviceQueries& queries = run_->queries(reset.pool);
        const auto first = queries.issued.begin() + reset.first;
        // The program may have learnt from the results alone that the queries had finished.
        if (std::find(first, first + reset.count, true) != first + reset.count) {
            run_->queues.wait(queries.last_use);
        }
        vkResetQueryPool(device_, queries.handle, reset.first, reset.count);
        std::fill_n(first, reset.count, false);
    }

    void apply(const Acquire& acquire) override {
        if (acquire.semaphore != SemaphoreId::None) {
            run_->semaphores.set(acquire.semaphore, 0, last_present(acquire.image));
        } else if (contract_ == Contract::Isolated && device_.queues.size() > 1) {
            // The next to use the image may be another queue than the one that copies the frame.
            run_->queues.wait(last_present(acquire.image)->ticket);
        }
    }

    void apply(const Retire& retire) override {
        run_->transfers.flush();
        KeepAlive dead;
        for (const ObjectId id : retire.objects) {
            const auto list = static_cast<CommandListId>(raw(id));
            if (run_->objects.find(list) != nullptr) {
                std::erase_if(run_->recordings, [&](const auto& entry) {
                    const std::vector<CommandListId>& lists = entry.first.second;
                    return std::find(lists.begin(), lists.end(), list) != lists.end();
                });
                continue;
            }
            if (const auto event = run_->events.find(static_cast<EventId>(raw(id)));
                event != run_->events.end()) {
                release(event->second);
            }
            run_->descriptors.retire(id, dead);
            run_->resources.retire(id, dead);
            run_->structures.retire(id, dead);
            run_->semaphores.retire(id);
            retire_from(run_->events, id, dead);
            retire_from(run_->query_pools, id, dead);
            retire_from(run_->presented, id, dead);
            if (!options_.time) {
                pipelines_->retire(id, dead);
            }
        }
        run_->queues.keep_while_in_use(std::move(dead));
    }

    std::unique_ptr<Readback> read(const Present& present) override { return show(present, true); }
    void apply(const Present& present) override { show(present, false); }

    std::unique_ptr<Readback> read(const Output& output) override {
        if (output.buffer != BufferId::None) {
            return run_->transfers.read(run_->resources.buffer(output.buffer), output.ranges);
        }
        return run_->transfers.read(run_->resources.image(output.image), output.layers);
    }

    void end_frame(bool by_present) override {
        if (run_->timer) {
            run_->timer->end_frame(by_present);
        }
    }

    void finish() override {
        run_->transfers.flush();
        run_->queues.wait_for_all();
        require_no_stray_address();
    }

    [[nodiscard]] GpuTimes times() const override {
        return run_->timer ? run_->timer->times() : GpuTimes{};
    }

    [[nodiscard]] std::vector<ValidationMessage> messages() const override {
        return device_.instance.messages();
    }

    [[nodiscard]] std::vector<std::string> stuck() const override {
        return {run_->stuck.begin(), run_->stuck.end()};
    }

    [[nodiscard]] std::vector<std::string> substitutions() const override {
        std::vector<std::string> lines;
        for (const Format format : run_->resources.replaced_formats()) {
            lines.push_back(fmt::format("{} lacks {}, so {} stands in; depths may round otherwise",
                                        device_.physical.info.name, to_string(format),
                                        to_string(device_.stand_in_for(format))));
        }
        return lines;
    }

private:
    void require_no_stray_address() const {
        if (!options_.allows_stray_addresses) {
            pipelines_->addresses.require_no_miss();
        }
    }

    Recording record_lists(const Submission& submission) {
        RecordingCache& cache = run_->recordings;
        if (cache.size() > most_cached_recordings) {
            cache.clear();
        }
        const auto [entry, first_time] = cache.try_emplace({submission.queue, submission.lists});
        std::optional<Recording>& cached = entry->second;
        if (cached && cached->reusable) {
            for (const LayoutChange& change : cached->layout_changes) {
                change.image->set_layout(change.range, change.layout);
            }
            return {cached->commands};
        }
        std::vector<const Command*> commands;
        for_each_command(run_->objects, submission,
                         [&](const Command& command) { commands.push_back(&command); });
        const bool for_reuse = !first_time && !cached && !options_.time;
        Recording recording =
            Encoder(*run_, run_->objects.get(submission.queue), for_reuse).encode(commands);
        if (for_reuse) {
            cached = recording.reusable ? recording : Recording{.reusable = false};
        }
        return recording;
    }

    /// Stands in for the window system: copies the frame out behind the present's waits.
    std::unique_ptr<Readback> show(const Present& present, bool read_frame) {
        constexpr VkPipelineStageFlags2 copy_stage = VK_PIPELINE_STAGE_2_COPY_BIT;
        const DeviceImage& image = run_->resources.image(present.image);
        run_->transfers.flush();
        Batch batch{run_->queues.assign(run_->objects.get(present.queue))};
        for (const SemaphoreId semaphore : present.waits) {
            run_->semaphores.wait_before(batch, *run_->semaphores.find(semaphore, 0), copy_stage);
        }
        run_->presented[present.image] = run_->semaphores.signal_after(batch, copy_stage);
        // Window systems forgive a present that lacks its semaphore, so the frame must come out
        // right. Only validation is to see that hazard.
        const bool as_written = options_.validate && contract_ == Contract::Vulkan;
        const Scope after = as_written ? Scope{copy_stage} : all_writes;
        auto frame = read_frame ? run_->transfers.read_in(batch, image, after) : nullptr;
        run_->queues.submit(std::move(batch));
        return frame;
    }

    std::shared_ptr<Signal> last_present(ImageId image) {
        const auto found = run_->presented.find(image);
        return found != run_->presented.end() ? found->second : std::make_shared<Signal>();
    }

    void set_on_host(DeviceEvent& event) {
        check(vkSetEvent(device_, event.handle), "set an event");
        event.awaited_by.reset();
        if (!event.set) {
            event.set = true;
            event.stages = VK_PIPELINE_STAGE_HOST_BIT;
            event.barrier.reset();
        }
    }

    /// Waits for the command that set the event, and not for the rest of its batch, which may wait
    /// for what the host does next.
    void wait_until_set(const DeviceEvent& event) {
        const Ticket ticket = event.set_by;
        if (run_->queues.finished(ticket)) {
            return;
        }
        release_events({ticket.queue, ticket.number - 1});
        for (const EventId id : event.set_behind) {
            if (const auto blocker = run_->events.find(id); blocker != run_->events.end()) {
                release(blocker->second);
            }
        }
        const bool blocked =
            std::any_of(run_->events.begin(), run_->events.end(),
                        [](const auto& each) { return each.second.awaited_by.has_value(); });
        // With a reset in flight, a poll could see an older set, or miss this one for good.
        if (event.reset_on_device) {
            run_->queues.wait({ticket.queue, blocked ? ticket.number - 1 : ticket.number});
            if (!event.set || !blocked) {
                return;
            }
        }
        // Only a fence tells a slow device from a lost one, or from a reset that raced with the
        // set.
        const auto deadline =
            std::chrono::steady_clock::now() + std::chrono::seconds(blocked ? hang_seconds : 1);
        while (vkGetEventStatus(device_, event.handle) != VK_EVENT_SET) {
            if (std::chrono::steady_clock::now() > deadline) {
                run_->queues.wait(ticket);
                return;
            }
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        }
    }

    /// Lets work go on that waits for an event which the trace never sets in time.
    void release(DeviceEvent& event) {
        if (event.awaited_by) {
            run_->stuck.insert(
                fmt::format("a command waits for \"{}\", which nothing sets in time", event.name));
            set_on_host(event);
        }
    }

    void release_events(Ticket wanted) {
        if (wanted.queue != 0 && wanted.queue == run_->queues.service_queue()) {
            return;
        }
        for (auto& [id, event] : run_->events) {
            const std::optional<Ticket>& blocked = event.awaited_by;
            if (blocked && (blocked->queue != wanted.queue || blocked->number <= wanted.number)) {
                release(event);
            }
        }
    }

    /// Nothing may be destroyed while the device uses it, also on the way out of an error.
    void settle() noexcept {
        try {
            if (run_ && !device_.abandoned()) {
                run_->queues.wait_for_all();
            }
        } catch (const std::exception&) {
            device_.abandon();
        }
    }

    BackendOptions options_;
    Contract contract_;
    Device device_;
    std::optional<QueueSharing> sharing_;
    std::optional<Pipelines> pipelines_;
    std::optional<Run> run_;
};

} // namespace

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> infos;
    for (PhysicalDevice& device : Instance(false).devices()) {
        infos.push_back(std::move(device.info));
    }
    return infos;
}

std::unique_ptr<Backend> open_backend(const BackendOptions& options, const TraceInfo& trace,
                                      const Objects& objects) {
    return std::make_unique<VulkanBackend>(options, trace, objects);
}

} // namespace barrier::backends::vulkan
