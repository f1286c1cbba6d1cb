// A scenario's resources, barriers and timeline.
#include "tests/support/scenario/scenario.h"

#include <cstring>
#include <utility>

#include "format/formats.h"

namespace barrier {
namespace {

std::vector<std::uint8_t> pattern(std::uint64_t size, std::uint32_t salt) {
    // Small bytes, so that they are also a depth between 0 and 1.
    return std::vector<std::uint8_t>(size, static_cast<std::uint8_t>(salt % 61 + 1));
}

ImageUsage all_usages(const Image& image) {
    const ImageUsage common =
        ImageUsage::TransferSrc | ImageUsage::TransferDst | ImageUsage::Sampled;
    if (aspects_of(image.format) != Aspect::Color) {
        return common | ImageUsage::DepthStencilAttachment;
    }
    return common | ImageUsage::ColorAttachment | ImageUsage::InputAttachment |
           (image.samples == 1 ? ImageUsage::Storage : ImageUsage::None);
}

} // namespace

Part Part::at(std::uint64_t offset, std::uint64_t size) const {
    Part part = *this;
    part.bytes = {offset, size};
    return part;
}

Part Part::mip(std::uint32_t first, std::uint32_t count) const {
    Part part = *this;
    part.range.first_mip = first;
    part.range.mips = count;
    return part;
}

Part Part::layer(std::uint32_t first, std::uint32_t count) const {
    Part part = *this;
    part.range.first_layer = first;
    part.range.layers = count;
    return part;
}

Part Part::aspect(Aspect aspects) const {
    Part part = *this;
    part.range.aspects = aspects;
    return part;
}

Part Part::in(Layout chosen) const {
    Part part = *this;
    part.layout = chosen;
    return part;
}

Dependency dependency(Scope from, Scope to) { return dependency(Part{}, from, to); }

Dependency dependency(const Part& part, Scope from, Scope to) {
    return dependency(part, from, to, part.layout, part.layout);
}

Dependency dependency(const Part& image, Scope from, Scope to, Layout before, Layout after) {
    return {from.stages, from.access, to.stages,   to.access, image.buffer,
            image.bytes, image.image, image.range, before,    after};
}

Dependency between_families(Dependency dependency, std::uint32_t from, std::uint32_t to) {
    dependency.src_family = from;
    dependency.dst_family = to;
    return dependency;
}

Dependency between_subpasses(Dependency dependency, std::int32_t from, std::int32_t to) {
    dependency.src_subpass = from;
    dependency.dst_subpass = to;
    return dependency;
}

Scenario::Scenario(Contract contract)
    : builder_(sink_, {.contract = contract,
                       .producer = "scenario",
                       .features = {"fragmentStoresAndAtomics", "vertexPipelineStoresAndAtomics",
                                    "shaderStorageBufferArrayDynamicIndexing"}}) {
    main_queue_ = queue_ = queue();
}

Part Scenario::unwritten_buffer(const std::string& name, Buffer shape) {
    shape.name = name;
    shape.size = shape.size == 0 ? 1024 : shape.size;
    shape.usage = BufferUsage::TransferSrc | BufferUsage::TransferDst | BufferUsage::UniformBuffer |
                  BufferUsage::StorageBuffer | BufferUsage::IndexBuffer |
                  BufferUsage::VertexBuffer | BufferUsage::IndirectBuffer;
    return {.buffer = builder_.define(shape), .bytes = {0, shape.size}};
}

Part Scenario::buffer(const std::string& name, Buffer shape) {
    const Part part = unwritten_buffer(name, std::move(shape));
    host_write(part);
    return part;
}

Part Scenario::image(const std::string& name, Layout starts_as, Image shape) {
    shape.name = name;
    shape.format = shape.format == Format::Undefined ? Format::R32Uint : shape.format;
    shape.extent = {8, 8, 1};
    shape.usage = all_usages(shape);
    shape.initial_layout = starts_as;
    shape.id = builder_.define(shape);
    images_[shape.id] = shape;
    for (std::uint32_t mip = 0; mip < shape.mips && starts_as != Layout::Undefined; ++mip) {
        for_each_flag(aspects_of(shape.format), [&](Aspect aspect) {
            const Extent3 extent = mip_extent(shape, mip);
            const std::uint64_t size = packed_size(shape.format, aspect, extent, shape.layers);
            builder_.write(
                HostImageWrite{.image = shape.id,
                               .layers = {aspect, mip, 0, shape.layers},
                               .extent = extent,
                               .data = builder_.share(Blob{.bytes = pattern(size, ++line_)})});
        });
    }
    return {.image = shape.id,
            .range = whole_range(shape),
            .layout = starts_as == Layout::General ? Layout::General : Layout::Undefined};
}

HeapId Scenario::heap(std::uint64_t size) { return builder_.define(Heap{.size = size}); }

QueueId Scenario::queue(QueueKind kind, std::uint32_t family) {
    return builder_.define(Queue{.kind = kind, .family = family});
}

SemaphoreId Scenario::semaphore(const std::string& name) {
    return builder_.define(Semaphore{.name = name});
}

SemaphoreId Scenario::timeline(const std::string& name) {
    return builder_.define(Semaphore{.name = name, .timeline = true});
}

EventId Scenario::event(const std::string& name) { return builder_.define(Event{.name = name}); }

QueryPoolId Scenario::query_pool(QueryType type, std::uint32_t count) {
    return builder_.define(QueryPool{.type = type, .count = count});
}

CallSiteId Scenario::next_site() {
    return builder_.define(CallSite{.frames = {{.file = "scenario.cpp", .line = ++line_}}});
}

sync::Place Scenario::add(Operation operation) {
    commands_.push_back({std::move(operation), next_site()});
    return {next_.serial, next_.command++};
}

sync::Place Scenario::barrier(Scope from, Scope to) { return barrier({dependency(from, to)}); }

sync::Place Scenario::barrier(const Part& part, Scope from, Scope to) {
    return barrier({dependency(part, from, to)});
}

sync::Place Scenario::transition(const Part& image, Scope from, Scope to, Layout before,
                                 Layout after) {
    return barrier({dependency(image, from, to, before, after)});
}

sync::Place Scenario::barrier(std::vector<Dependency> dependencies, BarrierOrigin origin) {
    return add(Barrier{.dependencies = std::move(dependencies), .origin = origin});
}

sync::Place Scenario::barrier_by_region(const Dependency& dependency) {
    return add(Barrier{.dependencies = {dependency}, .flags = DependencyFlags::ByRegion});
}

sync::Place Scenario::subpass_dependency(const Dependency& masks, std::int32_t from,
                                         std::int32_t to) {
    return barrier({between_subpasses(masks, from, to)}, BarrierOrigin::RenderPass);
}

sync::Place Scenario::set_event(EventId event, const Dependency& dependency) {
    return add(SetEvent{event, dependency.src_stages, {.dependencies = {dependency}}});
}

sync::Place Scenario::wait_event(EventId event, const Dependency& dependency) {
    return add(WaitEvent{{event}, {.dependencies = {dependency}}});
}

void Scenario::next_list() {
    if (!commands_.empty()) {
        lists_.push_back(builder_.define(CommandList{.commands = std::exchange(commands_, {})}));
    }
}

void Scenario::switch_to(QueueId queue) {
    if (next_.command != 0) {
        submit();
    }
    queue_ = queue;
}

QueuePoint Scenario::submit(const Batch& batch) {
    next_list();
    const QueuePoint point{queue_, next_.serial};
    last_lists_ = std::exchange(lists_, {});
    builder_.write(
        Submission{queue_, point.serial, batch.waits, last_lists_, batch.signals, next_site()});
    std::erase_if(submitted_, [&](const QueuePoint& old) { return old.queue == queue_; });
    submitted_.push_back(point);
    next_ = {point.serial + 1, 0};
    return point;
}

QueuePoint Scenario::submit_again() {
    lists_ = last_lists_;
    return submit();
}

void Scenario::host_wait(QueuePoint point) { builder_.write(HostWait{.work = {point}}); }

void Scenario::wait_idle() {
    switch_to(queue_);
    builder_.write(HostWait{.work = submitted_});
}

void Scenario::host_write(const Part& buffer) {
    const BlobId data = builder_.share(Blob{.bytes = pattern(buffer.bytes.size, line_)});
    builder_.write(HostWrite{buffer.buffer, {buffer.bytes}, data, next_site()});
}

void Scenario::host_write(const Part& buffer, const std::vector<std::uint32_t>& words) {
    std::vector<std::uint8_t> bytes(words.size() * sizeof words[0]);
    std::memcpy(bytes.data(), words.data(), bytes.size());
    builder_.write(HostWrite{buffer.buffer,
                             {{buffer.bytes.offset, bytes.size()}},
                             builder_.share(Blob{.bytes = bytes}),
                             next_site()});
}

void Scenario::host_read(const Part& buffer) {
    builder_.write(Output{
        .buffer = buffer.buffer, .ranges = {buffer.bytes}, .mapped = true, .site = next_site()});
}

void Scenario::show(const std::vector<Part>& parts) {
    wait_idle();
    for (const Part& part : parts) {
        if (part.buffer != BufferId::None) {
            builder_.write(Output{.buffer = part.buffer, .ranges = {part.bytes}});
        }
        for (std::uint32_t mip = 0; mip < part.range.mips; ++mip) {
            const ImageRange& range = part.range;
            builder_.write(Output{
                .image = part.image,
                .layers = {range.aspects, range.first_mip + mip, range.first_layer, range.layers}});
        }
    }
}

const std::vector<Record>& Scenario::records() {
    if (!std::exchange(finished_, true)) {
        switch_to(queue_);
        builder_.finish();
    }
    return sink_.records;
}

} // namespace barrier
