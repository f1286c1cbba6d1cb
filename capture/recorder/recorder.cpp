#include "capture/recorder/recorder.h"

#include <xxhash.h>

#include "capture/recorder/internal/lowering.h"

namespace barrier {

using recording::Device;
using recording::misuse;
using recording::Resource;

namespace {

std::vector<Fence> all_work(const Device& device) {
    std::vector<Fence> fences;
    for (const Device::QueueState& state : device.queues()) {
        fences.push_back({state.id, state.given_serial});
    }
    return fences;
}

void write_output(Device& device, const Resource& resource, Output output, const Site& site) {
    validate(Record(output), device.objects());
    // Any shader may have reached a buffer that has an address.
    const bool needs_all = resource.buffer.address != 0 || device.schedule.holds_work_back();
    device.schedule.wait_on_host(needs_all ? all_work(device) : resource.last_work, site);
    output.site = device.id_of(site);
    device.builder().write(output);
    device.builder().flush();
}

} // namespace

Recorder::Recorder(const Destination& destination, std::unique_ptr<recording::Rules> rules)
    : device_(std::make_shared<Device>(destination, std::move(rules))) {}

Recorder::~Recorder() {
    const auto held = device_->lock();
    try {
        if (!device_->finished()) {
            device_->finish();
        }
    } catch (const BadInput&) {
        // What was flushed stays readable, and says that it was cut off.
    }
}

void Recorder::on_error(std::function<void(const std::string&)> report) {
    const auto held = device_->lock();
    device_->on_error = std::move(report);
}

QueryPoolId Recorder::create_query_pool(QueryPool pool, Site site) {
    return device_->run(site, [&] { return device_->define(std::move(pool)); });
}

SemaphoreId Recorder::create_timeline(std::uint64_t value, Site site) {
    return device_->run(site, [&] {
        // The trace's waits name the queues' own semaphores. This one only keeps the id apart.
        const SemaphoreId id = device_->define(Semaphore{.timeline = true, .initial_value = value});
        device_->schedule.add_timeline(id, value);
        return id;
    });
}

void Recorder::rename(BufferId buffer, std::string_view name, Site site) {
    device_->run(site, [&] {
        device_->builder().write(
            Rename{object_id(device_->get(buffer)->buffer.id), std::string(name)});
    });
}

void Recorder::rename(ImageId image, std::string_view name, Site site) {
    device_->run(site, [&] {
        device_->builder().write(
            Rename{object_id(device_->get(image)->image.id), std::string(name)});
    });
}

void Recorder::unsupported(std::string_view name, Site site) {
    device_->run(site, [&] { device_->builder().write(Unsupported{std::string(name)}); });
}

HeapId Recorder::create_heap(Heap heap, Site site) {
    return device_->run(site, [&] { return device_->define(std::move(heap)); });
}

BufferId Recorder::create_buffer(Buffer buffer, Site site) {
    return device_->run(site, [&] { return device_->create(std::move(buffer))->buffer.id; });
}

BufferId Recorder::create_buffer(Buffer buffer, Bytes contents, Site site) {
    return device_->run(site, [&] {
        buffer.size = buffer.size == 0 ? contents.size() : buffer.size;
        if (contents.size() > buffer.size) {
            misuse("the contents are {} bytes, and the buffer has {}", contents.size(),
                   buffer.size);
        }
        const Resource& created = *device_->create(std::move(buffer));
        device_->write(created, 0, contents, site);
        return created.buffer.id;
    });
}

ImageId Recorder::create_image(Image image, Site site) {
    return device_->run(site, [&] { return device_->create(std::move(image))->image.id; });
}

SamplerId Recorder::create_sampler(Sampler sampler, Site site) {
    return device_->run(site, [&] { return device_->define(sampler); });
}

PipelineId Recorder::create_pipeline(const PipelineDescription& pipeline, Site site) {
    return device_->run(site, [&] { return device_->create(pipeline); });
}

ResourceSet Recorder::create_set(const std::vector<Binding>& bindings, Site site) {
    return device_->run(site, [&] { return recording::SetData::create(*device_, {}, bindings); });
}

ResourceSet Recorder::update_set(const ResourceSet& base, const std::vector<Binding>& changes,
                                 Site site) {
    return device_->run(site, [&] {
        using recording::SetData;
        return SetData::create(*device_, SetData::of(base, *device_)->entries, changes);
    });
}

StructureId Recorder::create_structure(Structure structure, Site site) {
    return device_->run(site, [&] { return device_->create(std::move(structure)); });
}

std::uint64_t Recorder::address(BufferSlice buffer, Site site) const {
    return device_->run(site, [&] {
        const Resource& resource = *device_->get(buffer.buffer);
        if (resource.buffer.address == 0) {
            resource.require(BufferUsage::ShaderDeviceAddress);
        }
        return resource.buffer.address + resource.bytes(buffer).offset;
    });
}

std::uint64_t Recorder::address(StructureId structure, Site site) const {
    return device_->run(site, [&] { return device_->get(structure).address; });
}

GroupHandle Recorder::group_handle(PipelineId pipeline, std::uint32_t group, Site site) const {
    return device_->run(site, [&] {
        const recording::PipelineData& data = *device_->get(pipeline);
        if (group >= data.handles.size()) {
            misuse("pipeline \"{}\" has {} groups, and so no group {}", data.name,
                   data.handles.size(), group);
        }
        return data.handles[group];
    });
}

void Recorder::destroy(StructureId structure, Site site) {
    device_->run(site, [&] { device_->retire(object_id(device_->get(structure).id)); });
}

void Recorder::destroy(BufferId buffer, Site site) {
    device_->run(site, [&] { device_->destroy(device_->get(buffer)); });
}

void Recorder::destroy(ImageId image, Site site) {
    device_->run(site, [&] { device_->destroy(device_->get(image)); });
}

void Recorder::destroy(PipelineId pipeline, Site site) {
    device_->run(site, [&] { device_->destroy(pipeline); });
}

QueueId Recorder::queue(QueueKind kind, std::uint32_t index, Site site) {
    return device_->run(site, [&] { return device_->queue(kind, index).id; });
}

CommandBuffer Recorder::begin(std::string_view name, QueueId queue, Site site) {
    // After an error that a callback took, it is for no queue, and can't be submitted.
    const Device::QueueState state = device_->run(site, [&] {
        return queue == QueueId::None ? device_->queue(QueueKind::Graphics, 0)
                                      : device_->queue(queue);
    });
    return CommandBuffer(std::make_shared<recording::Encoder>(device_, name, state));
}

Fence Recorder::submit(const CommandBuffer& commands, const std::vector<Fence>& waits, Site site) {
    return submit(std::vector{&commands}, waits, site);
}

Fence Recorder::submit(const std::vector<const CommandBuffer*>& buffers,
                       const std::vector<Fence>& waits, Site site) {
    return device_->run(site, [&] {
        std::vector<std::shared_ptr<const recording::Encoder>> encoders;
        for (const CommandBuffer* buffer : buffers) {
            if (buffer == nullptr || !buffer->encoder_ ||
                &buffer->encoder_->device() != &device()) {
                misuse("a command buffer is not of this Recorder, or has been moved from");
            }
            encoders.push_back(buffer->encoder_);
            if (encoders.back()->recording().queue != encoders.front()->recording().queue) {
                misuse("the command buffers are for different queues");
            }
        }
        if (buffers.empty()) {
            misuse("there is no command buffer to submit");
        }
        const QueueId queue = device_->queue(encoders.front()->recording().queue).id;
        return device_->schedule.submit(queue, std::move(encoders), waits, site);
    });
}

void Recorder::wait(QueueId queue, SemaphoreId timeline, std::uint64_t value, Site site) {
    device_->run(site, [&] { device_->schedule.wait(queue, timeline, value, site); });
}

void Recorder::signal(QueueId queue, SemaphoreId timeline, std::uint64_t value, Site site) {
    device_->run(
        site, [&] { device_->schedule.signal(device_->queue(queue).id, timeline, value, site); });
}

void Recorder::signal(SemaphoreId timeline, std::uint64_t value, Site site) {
    device_->run(site, [&] { device_->schedule.signal(QueueId::None, timeline, value, site); });
}

void Recorder::wait(SemaphoreId timeline, std::uint64_t value, Site site) {
    device_->run(site, [&] {
        const std::optional<Fence> signal = device_->schedule.signal_of(timeline, value);
        if (!signal) {
            misuse("the wait would never end: nothing has signalled the value {}", value);
        }
        device_->schedule.wait_on_host({*signal}, site);
    });
}

void Recorder::read(BufferSlice from, std::span<const std::uint8_t> seen, Site site) {
    device_->run(site, [&] {
        const ByteRange bytes = device_->get(from.buffer)->bytes(from);
        if (!seen.empty() && seen.size() != bytes.size) {
            misuse("the read has {} bytes, and {} were seen", bytes.size, seen.size());
        }
        const Output output{.buffer = from.buffer,
                            .ranges = {bytes},
                            .mapped = true,
                            .hash = seen.empty() ? 0 : XXH3_64bits(seen.data(), seen.size()),
                            .site = device_->id_of(site)};
        validate(Record(output), device_->objects());
        device_->builder().write(output);
        device_->builder().flush();
    });
}

void Recorder::write(BufferSlice to, Bytes bytes, Site site) {
    device_->run(site, [&] {
        const Resource& buffer = *device_->get(to.buffer);
        if (const std::uint64_t room = buffer.bytes(to).size; room < bytes.size()) {
            misuse("the write has {} bytes, and {} has room for {}", bytes.size(), buffer.name(),
                   room);
        }
        device_->write(buffer, to.offset, bytes, site);
    });
}

void Recorder::wait(Fence fence, Site site) {
    device_->run(site, [&] { device_->schedule.wait_on_host({fence}, site); });
}

void Recorder::wait_idle(Site site) {
    device_->run(site, [&] { device_->schedule.wait_on_host(all_work(*device_), site); });
}

void Recorder::present(ImageId image, Fence after, Site site) {
    device_->run(site, [&] {
        Resource& shown = *device_->get(image);
        if (!shown.image.presentable) {
            misuse("{} was not created as presentable", shown.name());
        }
        if (after.value > device_->queue(after.queue).given_serial) {
            misuse("fence value {} has not been submitted on its queue", after.value);
        }
        device_->schedule.present(after.queue, image, site);
    });
}

void Recorder::mark_output(BufferSlice buffer, std::string_view name, Site site) {
    device_->run(site, [&] {
        const Resource& resource = *device_->get(buffer.buffer);
        write_output(*device_, resource,
                     {std::string(name), buffer.buffer, {resource.bytes(buffer)}}, site);
    });
}

void Recorder::mark_output(ImageSlice image, std::string_view name, Site site) {
    device_->run(site, [&] {
        const Resource& resource = *device_->get(image.image);
        const ImageRange range = resource.single_aspect_range(image);
        write_output(*device_, resource,
                     {.name = std::string(name),
                      .image = image.image,
                      .layers = {range.aspects, range.first_mip, range.first_layer, range.layers}},
                     site);
    });
}

void Recorder::finish(Site site) {
    device_->run(site, [&] { device_->finish(); });
}

} // namespace barrier
