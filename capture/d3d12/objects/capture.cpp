#include "capture/d3d12/objects/capture.h"

#include <cstdio>

#include "capture/recorder/internal/lowering.h"
#include "format/reflect.h"
#include "platform/module.h"

namespace barrier::interposer {
namespace {

constexpr BufferUsage every_buffer_usage =
    BufferUsage::TransferSrc | BufferUsage::TransferDst | BufferUsage::UniformTexelBuffer |
    BufferUsage::StorageTexelBuffer | BufferUsage::UniformBuffer | BufferUsage::StorageBuffer |
    BufferUsage::IndexBuffer | BufferUsage::VertexBuffer | BufferUsage::IndirectBuffer;

Destination destination_of(RecordSink& sink, bool contents) {
    Destination destination(sink);
    destination.contents = contents;
    return destination;
}

} // namespace

void Capture::Sink::write(const Record& record) {
    if (is_closed || std::holds_alternative<TraceInfo>(record)) {
        return;
    }
    if (early && defined_id(record) != ObjectId::None && !std::holds_alternative<Blob>(record)) {
        early->push_back(record);
        return;
    }
    if (early) {
        file.write(info);
        std::ranges::for_each(*early, [&](const Record& each) { file.write(each); });
        early.reset();
    }
    if (const auto* shown = std::get_if<Present>(&record)) {
        Present hashed = *shown;
        hashed.hash = std::exchange(next_frame_hash, 0);
        file.write(hashed);
    } else {
        file.write(record);
    }
}

Capture::Capture(ID3D12Device* of_device, layer::Settings chosen)
    : device(of_device), settings(std::move(chosen)), file_(settings, FrameRule::Presents),
      sink_(file_, {.contract = Contract::Isolated,
                    .producer = "barrier-tool " BARRIER_VERSION " d3d12 capture",
                    .program = platform::program_name(),
                    .device = "Direct3D 12",
                    // Direct3D reads zeros beyond the end of a view, and copies depth to colour.
                    .features = {"maintenance8", "robustBufferAccess", "robustBufferAccess2",
                                 "robustImageAccess", "robustImageAccess2"},
                    .extensions = {"VK_KHR_maintenance8"},
                    .contents = settings.contents,
                    .dialect = Dialect::D3d12Legacy}),
      recorder(destination_of(sink_, settings.contents)), call_sites_(internals().builder()) {}

Site Capture::site_at(const platform::Caller& place) {
    Site site("", 0, "");
    site.stack = raw(call_sites_.stack(place));
    return site;
}

HeapId Capture::heap_id(const ResourceState& resource) {
    if (resource.heap && resource.heap->id == HeapId::None) {
        resource.heap->id = recorder.create_heap(
            {.name = resource.heap->name, .size = resource.heap->description.SizeInBytes}, site());
    }
    return resource.heap ? resource.heap->id : HeapId::None;
}

BufferId Capture::buffer_id(ResourceState& resource) {
    if (!resource.is_buffer()) {
        unsupported("a texture in the place of a buffer");
    }
    if (resource.buffer == BufferId::None) {
        resource.buffer = recorder.create_buffer({.name = resource.name,
                                                  .size = resource.description.Width,
                                                  .usage = every_buffer_usage,
                                                  .heap = heap_id(resource),
                                                  .heap_offset = resource.placement.offset,
                                                  .host_visible = resource.is_mappable},
                                                 site());
        recorder.tie(resource.buffer, resource.native, site());
    }
    return resource.buffer;
}

ImageId Capture::image_id(ResourceState& resource) {
    if (resource.is_buffer() || !resource.fault.empty()) {
        unsupported(resource.is_buffer() ? "a buffer in the place of a texture" : resource.fault);
    }
    Image& image = resource.image;
    if (image.id == ImageId::None) {
        image.name = resource.name;
        image.heap = heap_id(resource);
        image.heap_offset = resource.placement.offset;
        image.heap_size = resource.placement.size;
        const D3D12_RESOURCE_FLAGS flags = resource.description.Flags;
        // COMMON is in both models, and a program's back buffers are in it whichever it uses.
        const bool starts_enhanced =
            resource.initial_layout || (resource.initial_state == D3D12_RESOURCE_STATE_COMMON &&
                                        sink_.info.dialect == Dialect::D3d12Enhanced);
        image.id = starts_enhanced
                       ? recorder.create_image(
                             image, resource.initial_layout.value_or(D3D12_BARRIER_LAYOUT_COMMON),
                             flags, site())
                       : recorder.create_image(image, resource.initial_state, flags, site());
        recorder.tie(image.id, resource.native, site());
    }
    resource.awaits_present = image.presentable;
    return image.id;
}

QueueId Capture::queue_id(QueueState& queue) {
    if (queue.id == QueueId::None) {
        queue.id = recorder.queue(queue.kind, queue_counts_[queue.kind]++, site());
    }
    return queue.id;
}

SamplerId Capture::sampler_id(const Sampler& sampler) {
    for (Sampler known : samplers_) {
        if (const SamplerId id = std::exchange(known.id, {}); known == sampler) {
            return id;
        }
    }
    const SamplerId id = recorder.create_sampler(sampler, site());
    return samplers_.emplace_back(sampler).id = id;
}

// Of buffers that alias, it takes the one that starts nearest, and of those the newest.
std::pair<ResourceState*, std::uint64_t> Capture::locate(D3D12_GPU_VIRTUAL_ADDRESS address,
                                                         std::uint64_t size) const {
    std::pair<ResourceState*, std::uint64_t> partly{};
    for (auto at = std::make_reverse_iterator(buffers_.upper_bound(address));
         at != buffers_.rend() && address - at->first < largest_buffer_; ++at) {
        const std::uint64_t offset = address - at->first;
        const std::uint64_t width = at->second->description.Width;
        if (offset < width && size <= width - offset) {
            return {at->second, offset};
        }
        partly = offset < width && partly.first == nullptr ? std::pair(at->second, offset) : partly;
    }
    return partly;
}

void Capture::add(ResourceState& resource) {
    if (resource.is_buffer()) {
        resource.address = BARRIER_COM(resource.native, GetGPUVirtualAddress);
        buffers_.emplace(resource.address, &resource);
        largest_buffer_ = std::max(largest_buffer_, resource.description.Width);
    } else if (resource.image.presentable) {
        back_buffers.push_back(&resource);
    }
}

void Capture::remove(Object& object) {
    const Site nowhere("", 0, "");
    if (auto* resource = dynamic_cast<ResourceState*>(&object)) {
        for (auto [at, end] = buffers_.equal_range(resource->address); at != end;) {
            at = at->second == resource ? buffers_.erase(at) : std::next(at);
        }
        std::erase(back_buffers, resource);
        written_buffers.erase(resource);
        held_back_reads.erase(resource);
        if (resource->buffer != BufferId::None) {
            recorder.destroy(resource->buffer, nowhere);
        } else if (resource->image.id != ImageId::None) {
            recorder.destroy(resource->image.id, nowhere);
        }
    } else if (const auto* pipeline = dynamic_cast<PipelineState*>(&object)) {
        for (const auto& [key, variant] : pipeline->variants) {
            recorder.destroy(variant.id, nowhere);
        }
    } else if (const auto* heap = dynamic_cast<DescriptorHeapState*>(&object)) {
        std::erase_if(descriptor_heaps, [&](const auto& entry) { return entry.second == heap; });
    } else if (auto* fence = dynamic_cast<FenceState*>(&object)) {
        awaited_fences.erase(fence);
    } else if (dynamic_cast<DeviceState*>(&object) != nullptr) {
        finish();
    }
}

void Capture::rename(Object& object, std::string name) {
    object.name = std::move(name);
    if (const auto* resource = dynamic_cast<ResourceState*>(&object)) {
        if (resource->buffer != BufferId::None) {
            recorder.rename(resource->buffer, object.name, site());
        } else if (resource->image.id != ImageId::None) {
            recorder.rename(resource->image.id, object.name, site());
        }
    }
}

void Capture::list_unsupported(const std::string& call) {
    if (listed_since_submission_.insert(call).second) {
        recorder.unsupported(call, site());
    }
}

void Capture::start_submission() {
    listed_since_submission_.clear();
    internals().rules().hear(sink_.info.dialect);
}

void Capture::present(QueueState& queue, ResourceState& image, std::uint64_t hash) {
    sink_.next_frame_hash = hash;
    recorder.present(image_id(image), {queue_id(queue), 0}, site());
    image.awaits_present = false;
    if (file_.has_all_frames()) {
        finish();
    }
}

void Capture::finish() {
    if (!has_ended()) {
        recorder.finish();
    }
}

void Capture::give_up() noexcept {
    try {
        throw;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "barrier-tool: the recording ends here: %s\n", error.what());
    }
    has_failed_ = true;
    sink_.is_closed = true;
    file_.abandon();
}

} // namespace barrier::interposer
