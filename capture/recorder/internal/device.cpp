#include "capture/recorder/internal/device.h"

#include <algorithm>

#include "capture/recorder/internal/lowering.h"
#include "format/file/chunk_file.h"
#include "format/formats.h"

namespace barrier::recording {
namespace {

std::uint64_t packed_size_of(const Image& image) {
    std::uint64_t size = 0;
    for (std::uint32_t mip = 0; mip < image.mips; ++mip) {
        for_each_flag(aspects_of(image.format), [&](Aspect aspect) {
            size += packed_size(image.format, aspect, mip_extent(image, mip, aspect), image.layers);
        });
    }
    return size * image.samples;
}

constexpr BufferUsage addressed_usages =
    BufferUsage::ShaderDeviceAddress | BufferUsage::AccelerationStructureStorage |
    BufferUsage::AccelerationStructureBuildInputReadOnly | BufferUsage::ShaderBindingTable;
constexpr std::uint64_t address_step = 4096;

} // namespace

Device::Device(const Destination& destination, std::unique_ptr<Rules> rules)
    : rules_(std::move(rules)),
      file_(destination.sink != nullptr ? nullptr : create_chunk_file(destination.path)),
      deriver_(rules_->filter(file_ ? *file_ : *destination.sink)),
      builder_(deriver_ ? *deriver_ : (file_ ? *file_ : *destination.sink),
               {.contract = rules_->contract(),
                .producer = "barrier-tool recorder",
                .contents = destination.contents,
                .dialect = rules_->dialect()}),
      contents_(destination.contents) {}

Device::~Device() = default;

void Device::report(const Site& site, std::string_view cause) {
    std::unique_lock held = lock();
    const std::function<void(const std::string&)> callback = on_error;
    held.unlock();
    if (!callback) {
        misuse_at(site, cause);
    }
    callback(message_at(site, cause));
}

void Device::stale(const char* kind, std::uint32_t id) {
    if (id == 0) {
        misuse("no {} is given", kind);
    }
    misuse("{} {} has been destroyed, or is not of this Recorder", kind, id);
}

CallSiteId Device::id_of(const Site& site) {
    if (site.stack != 0) {
        return CallSiteId{site.stack};
    }
    const auto [entry, is_new] = sites_.try_emplace(site);
    if (is_new) {
        entry->second =
            builder_.define(CallSite{.frames = {{site.function, site.file, site.line}}});
    }
    return entry->second;
}

ImageViewId Device::view(Resource& image, ImageViewType type, const ImageSlice& slice) {
    const Format format = slice.format != Format::Undefined ? slice.format : image.image.format;
    for (const ImageView& known : image.views) {
        if (known.type == type && known.range == slice.range && known.format == format &&
            known.swizzle == slice.swizzle) {
            return known.id;
        }
    }
    ImageView added{{}, image.image.id, type, format, slice.range, slice.swizzle};
    if (format != image.image.format) {
        if (!any(image.image.flags & ImageCreate::MutableFormat)) {
            misuse("{} was not created with the flag MutableFormat", image.name());
        }
        if (format_info(format).channels.front().numeric == Numeric::Srgb) {
            added.usage = image.image.usage & ~ImageUsage::Storage;
        }
    }
    added.id = define(added);
    return image.views.emplace_back(added).id;
}

const std::shared_ptr<Resource>& Device::add(ObjectId id, std::shared_ptr<Resource> resource) {
    if (resource->heap() != HeapId::None) {
        placed_[resource->heap()].push_back(resource.get());
    }
    return resources_[id] = std::move(resource);
}

const std::shared_ptr<Resource>& Device::create(Buffer buffer) {
    if (buffer.size == 0) {
        misuse("the buffer's size is 0");
    }
    if (buffer.heap != HeapId::None) {
        require(buffer.heap, "heap");
    }
    buffer.concurrent = true;
    if (buffer.address == 0 && any(buffer.usage & addressed_usages)) {
        validate(Record(buffer), objects_);
        // The gap keeps an address just past one buffer out of the next.
        buffer.address = next_address_;
        next_address_ += (buffer.size / address_step + 2) * address_step;
    }
    const BufferId id = buffer.id = define(buffer);
    return add(object_id(id), std::make_shared<Resource>(std::move(buffer)));
}

const std::shared_ptr<Resource>& Device::create(Image image) {
    image.concurrent = true;
    // `.extent = {width, height}` means a flat image.
    image.extent.depth = std::max(image.extent.depth, 1U);
    if (image.heap != HeapId::None) {
        require(image.heap, "heap");
        if (image.heap_size == 0) {
            Image unplaced = image;
            unplaced.heap = HeapId::None;
            validate(Record(unplaced), objects_);
            image.heap_size = packed_size_of(image);
        }
    }
    const ImageId id = image.id = define(image);
    return add(object_id(id), std::make_shared<Resource>(std::move(image)));
}

StructureId Device::create(Structure structure) {
    BufferRange& storage = structure.storage;
    const Resource& buffer = *get(storage.buffer);
    buffer.require(BufferUsage::AccelerationStructureStorage);
    if (storage.size == 0) {
        storage.size = buffer.bytes({storage.buffer, storage.offset}).size;
    }
    if (structure.address == 0) {
        structure.address = buffer.buffer.address + storage.offset;
    }
    return define(std::move(structure));
}

void Device::write(const Resource& buffer, std::uint64_t offset, Bytes bytes, const Site& site) {
    const ByteRange range = buffer.bytes({buffer.buffer.id, offset, bytes.size()});
    if (range.size != 0) {
        const BlobId data =
            contents_ ? builder_.share(Blob{.bytes = {bytes.begin(), bytes.end()}}) : BlobId::None;
        builder_.write(HostWrite{buffer.buffer.id, {range}, data, id_of(site)});
    }
}

const std::shared_ptr<Resource>& Device::get(BufferId id) const {
    const auto found = resources_.find(object_id(id));
    if (found == resources_.end() || found->second->is_image()) {
        stale("buffer", raw(id));
    }
    return found->second;
}

const std::shared_ptr<Resource>& Device::get(ImageId id) const {
    const auto found = resources_.find(object_id(id));
    if (found == resources_.end() || !found->second->is_image()) {
        stale("image", raw(id));
    }
    return found->second;
}

const std::shared_ptr<PipelineData>& Device::get(PipelineId id) const {
    const auto found = pipelines_.find(id);
    if (found == pipelines_.end()) {
        stale("pipeline", raw(id));
    }
    return found->second;
}

const Structure& Device::get(StructureId id) const {
    require(id, "acceleration structure");
    return objects_.get(id);
}

Resource* Device::resource_of(const Dependency& dependency) const {
    if (dependency.image != ImageId::None) {
        return get(dependency.image).get();
    }
    return dependency.buffer == BufferId::None ? nullptr : get(dependency.buffer).get();
}

void Device::tie(Resource& resource, const void* native) {
    const auto [entry, is_new] = tied_.try_emplace(native, &resource);
    if (entry->second != &resource) {
        misuse("the pointer is tied to {} already", entry->second->name());
    }
    if (is_new) {
        tied_.erase(resource.native);
        resource.native = native;
    }
}

Resource& Device::tied(const void* native) const {
    const auto found = tied_.find(native);
    if (found == tied_.end()) {
        misuse("the barrier's resource is not tied to a live buffer or image");
    }
    return *found->second;
}

void Device::retire(ObjectId id) {
    builder_.retire(id);
    objects_.erase(objects_.retire({&id, 1}));
    ++epoch_;
}

void Device::destroy(const std::shared_ptr<Resource>& resource) {
    for (const ImageView& known : resource->views) {
        retire(object_id(known.id));
    }
    if (any(resource->buffer.usage & BufferUsage::AccelerationStructureStorage)) {
        for (const StructureId structure : std::set(objects_.structures())) {
            if (get(structure).storage.buffer == resource->buffer.id) {
                retire(object_id(structure));
            }
        }
    }
    const ObjectId id =
        resource->is_image() ? object_id(resource->image.id) : object_id(resource->buffer.id);
    retire(id);
    resource->alive = false;
    tied_.erase(resource->native);
    std::erase(placed_[resource->heap()], resource.get());
    // Last, since `resource` may be the map's own pointer.
    resources_.erase(id);
}

void Device::destroy(PipelineId id) {
    PipelineData& pipeline = *get(id);
    retire(object_id(id));
    for (const ObjectId owned : pipeline.owned) {
        retire(owned);
    }
    pipeline.alive = false;
    pipelines_.erase(id);
}

Device::QueueState& Device::queue(QueueKind kind, std::uint32_t index) {
    for (QueueState& known : queues_) {
        if (known.kind == kind && known.index == index) {
            return known;
        }
    }
    constexpr const char* kind_names[] = {"graphics", "compute", "transfer"};
    const std::string name =
        kind_names[raw(kind)] + (index == 0 ? "" : " " + std::to_string(index));
    const QueueId id = define(Queue{.name = name, .kind = kind, .family = raw(kind) + 1U});
    const SemaphoreId semaphore = define(Semaphore{.name = name + " fence", .timeline = true});
    return queues_.emplace_back(QueueState{id, kind, index, semaphore});
}

Device::QueueState& Device::queue(QueueId id) {
    for (QueueState& known : queues_) {
        if (known.id == id) {
            return known;
        }
    }
    stale("queue", raw(id));
}

void Device::end_submission() {
    builder_.evict();
    ++epoch_;
    builder_.flush();
}

void Device::finish() {
    finished_ = true;
    schedule.give_up();
    builder_.finish();
}

} // namespace barrier::recording
