// The recorder, its objects, its queues and the host.
#include "capture/c/calls.h"

#include "platform/paths.h"

using namespace barrier;
using namespace barrier::c;

namespace {

std::unique_ptr<Recorder> open_recorder(const barrier_recorder_desc& desc) {
    Destination destination(platform::from_utf8(&given(desc.path)));
    destination.contents = desc.without_contents == 0;
    switch (desc.dialect) {
    case BARRIER_DIALECT_NONE: return std::make_unique<Recorder>(destination);
    case BARRIER_DIALECT_LITEFX: return std::make_unique<litefx::Recorder>(destination);
    case BARRIER_DIALECT_EVERGINE: return std::make_unique<evergine::Recorder>(destination);
    case BARRIER_DIALECT_D3D12: return std::make_unique<d3d12::Recorder>(destination);
    default: throw Mistake(std::to_string(desc.dialect) + " is no dialect");
    }
}

ImageId create_image(Recorder& recorder, const barrier_image_desc& desc, Site at) {
    const Image image{
        .name = text_of(desc.name),
        .type = enum_of<ImageType>(desc.dimensions != 0 ? desc.dimensions - 1 : 1, "type of image"),
        .format = enum_of<Format>(desc.format, "format"),
        .extent = {desc.width, std::max(desc.height, 1U), desc.depth},
        .mips = std::max(desc.mips, 1U),
        .layers = std::max(desc.layers, 1U),
        .samples = std::max(desc.samples, 1U),
        .usage = enum_of<ImageUsage>(desc.usage, "usage of an image"),
        .flags = enum_of<ImageCreate>(desc.flags, "set of image flags"),
        .heap = HeapId{desc.heap},
        .heap_offset = desc.heap_offset,
        .heap_size = desc.heap_size,
        .presentable = desc.presentable != 0};
    auto* const native = dynamic_cast<d3d12::Recorder*>(&recorder);
    const auto flags = static_cast<D3D12_RESOURCE_FLAGS>(desc.d3d12_flags);
    return native == nullptr ? recorder.create_image(image, at)
           : desc.d3d12_enhanced != 0
               ? native->create_image(image, static_cast<D3D12_BARRIER_LAYOUT>(desc.d3d12_initial),
                                      flags, at)
               : native->create_image(image, static_cast<D3D12_RESOURCE_STATES>(desc.d3d12_initial),
                                      flags, at);
}

Sampler sampler_of(const barrier_sampler_desc& desc) {
    const auto address = [](std::uint32_t mode) {
        return enum_of<SamplerAddressMode>(mode, "address mode");
    };
    return {.mag_filter = enum_of<Filter>(desc.mag_filter, "filter"),
            .min_filter = enum_of<Filter>(desc.min_filter, "filter"),
            .mipmap_mode = enum_of<SamplerMipmapMode>(desc.mipmap_mode, "mipmap mode"),
            .address_u = address(desc.address_u),
            .address_v = address(desc.address_v),
            .address_w = address(desc.address_w),
            .lod_bias = desc.lod_bias,
            .max_anisotropy = desc.max_anisotropy,
            .compare = desc.compare != 0,
            .compare_op = enum_of<CompareOp>(desc.compare_op, "comparison"),
            .min_lod = desc.min_lod,
            .max_lod = desc.max_lod != 0 ? desc.max_lod : Sampler().max_lod,
            .border = enum_of<BorderColor>(desc.border, "border")};
}

Binding binding_of(const barrier_binding& desc) {
    const BufferSlice buffer = slice_of(desc.buffer);
    const Format texels = enum_of<Format>(desc.texel_format, "format");
    Binding binding;
    switch (desc.kind) {
    case BARRIER_BIND_UNIFORM: binding = uniform(buffer); break;
    case BARRIER_BIND_STRUCTURED: binding = structured(buffer, texels); break;
    case BARRIER_BIND_STORAGE:
        binding = desc.image.image != 0 ? storage(slice_of(desc.image)) : storage(buffer, texels);
        break;
    case BARRIER_BIND_SAMPLED:
        binding = sampled(slice_of(desc.image), SamplerId{desc.sampler});
        break;
    case BARRIER_BIND_SAMPLER: binding = sampler_only(SamplerId{desc.sampler}); break;
    default: throw Mistake(std::to_string(desc.kind) + " is no kind of binding");
    }
    binding.is_null = (desc.buffer.buffer | desc.image.image | desc.sampler) == 0;
    binding.stride = desc.stride;
    return desc.in_register == 0 ? binding.at(desc.binding, desc.element)
                                 : binding.in_register(desc.binding, desc.space,
                                                       desc.stages != 0 ? ShaderStage{desc.stages}
                                                                        : all_shader_stages);
}

decltype(barrier_commands::buffer) begin_in_dialect(Recorder& recorder, const std::string& name,
                                                    QueueId queue, Site at) {
    if (auto* own = dynamic_cast<litefx::Recorder*>(&recorder)) {
        return own->begin(name, queue, at);
    }
    if (auto* own = dynamic_cast<evergine::Recorder*>(&recorder)) {
        return own->begin(name, queue, at);
    }
    if (auto* own = dynamic_cast<d3d12::Recorder*>(&recorder)) {
        return own->begin(name, queue, at);
    }
    return recorder.begin(name, queue, at);
}

Fence fence_of(barrier_fence fence) { return {QueueId{fence.queue}, fence.value}; }

} // namespace

barrier_status barrier_open(const barrier_recorder_desc* desc, barrier_recorder** recorder) {
    return guarded({}, [&] {
        barrier_recorder*& out = given(recorder);
        out = new barrier_recorder{std::make_shared<Sites>(), open_recorder(read(desc))};
    });
}

barrier_status barrier_close(barrier_recorder* recorder) {
    const std::unique_ptr<barrier_recorder> owned(recorder);
    return guarded({}, [&] { given(recorder).recorder->finish(); });
}

void barrier_free_set(barrier_set* set) { delete set; }
void barrier_free_commands(barrier_commands* commands) { delete commands; }

barrier_status barrier_create_heap(barrier_recorder* handle, uint64_t size, barrier_id* heap,
                                   barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_id& out = given(heap);
        out = raw(recorder.create_heap({.size = size}, at));
    });
}

barrier_status barrier_create_buffer(barrier_recorder* handle, const barrier_buffer_desc* desc,
                                     barrier_id* buffer, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_id& out = given(buffer);
        const barrier_buffer_desc own = read(desc);
        out = raw(
            recorder.create_buffer({.name = text_of(own.name),
                                    .size = own.size,
                                    .usage = enum_of<BufferUsage>(own.usage, "usage of a buffer"),
                                    .heap = HeapId{own.heap},
                                    .heap_offset = own.heap_offset,
                                    .host_visible = own.host_visible != 0},
                                   at));
    });
}

barrier_status barrier_create_image(barrier_recorder* handle, const barrier_image_desc* desc,
                                    barrier_id* image, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_id& out = given(image);
        out = raw(create_image(recorder, read(desc), at));
    });
}

barrier_status barrier_create_sampler(barrier_recorder* handle, const barrier_sampler_desc* desc,
                                      barrier_id* sampler, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_id& out = given(sampler);
        out = raw(recorder.create_sampler(sampler_of(read(desc)), at));
    });
}

barrier_status barrier_create_query_pool(barrier_recorder* handle, uint32_t type, uint32_t count,
                                         barrier_id* pool, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_id& out = given(pool);
        out = raw(recorder.create_query_pool(
            {.type = enum_of<QueryType>(type, "type of query"), .count = count}, at));
    });
}

barrier_status barrier_create_timeline(barrier_recorder* handle, uint64_t value,
                                       barrier_id* timeline, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_id& out = given(timeline);
        out = raw(recorder.create_timeline(value, at));
    });
}

barrier_status barrier_create_set(barrier_recorder* handle, const barrier_binding* bindings,
                                  uint32_t count, barrier_set** set, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_set*& out = given(set);
        std::vector<Binding> all;
        for (const barrier_binding& each : read_all(bindings, count)) {
            all.push_back(binding_of(each));
        }
        out = new barrier_set{recorder.create_set(all, at)};
    });
}

barrier_status barrier_buffer_address(barrier_recorder* handle, barrier_id buffer,
                                      uint64_t* address, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        given(address) = recorder.address(BufferId{buffer}, at);
    });
}

barrier_status barrier_destroy_buffer(barrier_recorder* handle, barrier_id buffer,
                                      barrier_site site) {
    return with(handle, site,
                [&](Recorder& recorder, Site at) { recorder.destroy(BufferId{buffer}, at); });
}

barrier_status barrier_destroy_image(barrier_recorder* handle, barrier_id image,
                                     barrier_site site) {
    return with(handle, site,
                [&](Recorder& recorder, Site at) { recorder.destroy(ImageId{image}, at); });
}

barrier_status barrier_destroy_pipeline(barrier_recorder* handle, barrier_id pipeline,
                                        barrier_site site) {
    return with(handle, site,
                [&](Recorder& recorder, Site at) { recorder.destroy(PipelineId{pipeline}, at); });
}

barrier_status barrier_get_queue(barrier_recorder* handle, uint32_t kind, uint32_t index,
                                 barrier_id* queue, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        given(queue) = raw(recorder.queue(enum_of<QueueKind>(kind, "kind of queue"), index, at));
    });
}

barrier_status barrier_begin(barrier_recorder* handle, const char* name, barrier_id queue,
                             barrier_commands** commands, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        barrier_commands*& out = given(commands);
        out = new barrier_commands{handle->sites,
                                   begin_in_dialect(recorder, text_of(name), QueueId{queue}, at)};
    });
}

barrier_status barrier_submit(barrier_recorder* handle, barrier_commands* const* commands,
                              uint32_t count, const barrier_fence* waits, uint32_t wait_count,
                              barrier_fence* done, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        std::vector<const CommandBuffer*> buffers;
        for (barrier_commands* each : given(commands, count)) {
            buffers.push_back(&given(each).plain());
        }
        std::vector<Fence> fences(wait_count);
        std::ranges::transform(given(waits, wait_count), fences.begin(), fence_of);
        const Fence fence = recorder.submit(buffers, fences, at);
        if (done != nullptr) {
            *done = {raw(fence.queue), fence.value};
        }
    });
}

barrier_status barrier_signal_timeline(barrier_recorder* handle, barrier_id queue,
                                       barrier_id timeline, uint64_t value, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        queue != 0 ? recorder.signal(QueueId{queue}, SemaphoreId{timeline}, value, at)
                   : recorder.signal(SemaphoreId{timeline}, value, at);
    });
}

barrier_status barrier_wait_timeline(barrier_recorder* handle, barrier_id queue,
                                     barrier_id timeline, uint64_t value, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        queue != 0 ? recorder.wait(QueueId{queue}, SemaphoreId{timeline}, value, at)
                   : recorder.wait(SemaphoreId{timeline}, value, at);
    });
}

barrier_status barrier_wait(barrier_recorder* handle, barrier_fence fence, barrier_site site) {
    return with(handle, site,
                [&](Recorder& recorder, Site at) { recorder.wait(fence_of(fence), at); });
}

barrier_status barrier_wait_idle(barrier_recorder* handle, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) { recorder.wait_idle(at); });
}

barrier_status barrier_write(barrier_recorder* handle, barrier_id buffer, uint64_t offset,
                             const void* bytes, size_t size, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        recorder.write({BufferId{buffer}, offset}, bytes_of(bytes, size), at);
    });
}

barrier_status barrier_read(barrier_recorder* handle, barrier_id buffer, uint64_t offset,
                            const void* seen, size_t size, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        recorder.read({BufferId{buffer}, offset, size}, bytes_of(seen, seen != nullptr ? size : 0),
                      at);
    });
}

barrier_status barrier_present(barrier_recorder* handle, barrier_id image, barrier_fence after,
                               barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        recorder.present(ImageId{image}, fence_of(after), at);
    });
}

barrier_status barrier_mark_buffer_output(barrier_recorder* handle, barrier_buffer_slice buffer,
                                          const char* name, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        recorder.mark_output(slice_of(buffer), text_of(name), at);
    });
}

barrier_status barrier_mark_image_output(barrier_recorder* handle, barrier_image_slice image,
                                         const char* name, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        recorder.mark_output(slice_of(image), text_of(name), at);
    });
}
