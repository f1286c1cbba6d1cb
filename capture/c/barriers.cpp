// The calls of each dialect.
#include "capture/c/calls.h"

#include "capture/d3d12/hooks/start.h"
#include "platform/paths.h"

using namespace barrier;
using namespace barrier::c;

namespace {

static_assert(BARRIER_BUFFER_UNORDERED_ACCESS == raw(evergine::BufferState::UnorderedAccess) &&
              BARRIER_TEXTURE_PRESENT_SRC == raw(evergine::TextureState::PresentSrc));

template <class T> T& of_dialect(T* own) {
    if (own == nullptr) {
        throw Mistake("the call is of another dialect than the recorder");
    }
    return *own;
}

template <class T, class F>
barrier_status in_dialect(barrier_commands* handle, barrier_site site, F&& body) {
    return with(handle, site, [&](CommandBuffer& /*plain*/, Site at) {
        body(of_dialect(std::get_if<T>(&handle->buffer)), at);
    });
}

void add_transition(litefx::Barrier& call, const barrier_litefx_transition& entry) {
    const litefx::ResourceAccess before{entry.access_before};
    const litefx::ResourceAccess after{entry.access_after};
    const litefx::ImageLayout from{entry.from_layout};
    const litefx::ImageLayout to{entry.to_layout};
    if (entry.buffer != 0) {
        call.transition(BufferId{entry.buffer}, before, after);
    } else if (entry.image == 0) {
        call.wait(before, after);
    } else if (entry.levels == 0) {
        call.transition(ImageId{entry.image}, before, after, from, to);
    } else {
        call.transition(ImageId{entry.image}, entry.level, entry.levels, entry.layer, entry.layers,
                        entry.plane, before, after, from, to);
    }
}

void change_states(evergine::CommandBuffer& commands,
                   const std::vector<barrier_evergine_state>& states, Site at) {
    evergine::BarrierLists lists;
    for (const barrier_evergine_state& entry : states) {
        const ImageId texture{entry.texture};
        const evergine::TextureState next{entry.state};
        if (entry.buffer != 0) {
            lists.buffers.emplace_back(BufferId{entry.buffer}, evergine::BufferState{entry.state});
        } else if (entry.has_range != 0) {
            lists.textures.emplace_back(texture, next, entry.first_mip, entry.mips,
                                        entry.first_layer, entry.layers);
        } else {
            lists.textures.emplace_back(texture, next);
        }
    }
    commands.barrier(lists.buffers, lists.textures, at);
}

} // namespace

barrier_status barrier_cmd_litefx_barrier(barrier_commands* handle, uint32_t sync_before,
                                          uint32_t sync_after,
                                          const barrier_litefx_transition* transitions,
                                          uint32_t count, barrier_site site) {
    return in_dialect<litefx::CommandBuffer>(
        handle, site, [&](litefx::CommandBuffer& commands, Site at) {
            litefx::Barrier call(litefx::PipelineStage{sync_before},
                                 litefx::PipelineStage{sync_after});
            for (const barrier_litefx_transition& entry : read_all(transitions, count)) {
                add_transition(call, entry);
            }
            commands.barrier(call, at);
        });
}

barrier_status barrier_cmd_evergine_barrier(barrier_commands* handle,
                                            const barrier_evergine_state* states, uint32_t count,
                                            barrier_site site) {
    return in_dialect<evergine::CommandBuffer>(
        handle, site, [&](evergine::CommandBuffer& commands, Site at) {
            change_states(commands, read_all(states, count), at);
        });
}

barrier_status barrier_cmd_evergine_unordered_access(barrier_commands* handle, barrier_id buffer,
                                                     barrier_id texture, barrier_site site) {
    return in_dialect<evergine::CommandBuffer>(
        handle, site, [&](evergine::CommandBuffer& commands, Site at) {
            buffer != 0 ? commands.resourceBarrierUnorderedAccessView(BufferId{buffer}, at)
                        : commands.resourceBarrierUnorderedAccessView(ImageId{texture}, at);
        });
}

barrier_status barrier_cmd_d3d12_resource_barrier(barrier_commands* handle, uint32_t count,
                                                  const void* barriers, barrier_site site) {
    return in_dialect<d3d12::CommandList>(handle, site, [&](d3d12::CommandList& commands, Site at) {
        commands.ResourceBarrier(count, static_cast<const D3D12_RESOURCE_BARRIER*>(barriers), at);
    });
}

barrier_status barrier_cmd_d3d12_barrier(barrier_commands* handle, uint32_t count,
                                         const void* groups, barrier_site site) {
    return in_dialect<d3d12::CommandList>(handle, site, [&](d3d12::CommandList& commands, Site at) {
        commands.Barrier(count, static_cast<const D3D12_BARRIER_GROUP*>(groups), at);
    });
}

barrier_status barrier_d3d12_tie(barrier_recorder* handle, barrier_id buffer, barrier_id image,
                                 void* resource, barrier_site site) {
    return with(handle, site, [&](Recorder& recorder, Site at) {
        d3d12::Recorder& own = of_dialect(dynamic_cast<d3d12::Recorder*>(&recorder));
        auto* const native = &given(static_cast<ID3D12Resource*>(resource));
        buffer != 0 ? own.tie(BufferId{buffer}, native, at) : own.tie(ImageId{image}, native, at);
    });
}

barrier_status barrier_d3d12_capture(void* device, const char* path) {
    return guarded({}, [&] {
        interposer::start_capture(
            &given(static_cast<char*>(device)),
            {.file = platform::to_utf8(absolute(platform::from_utf8(&given(path))))});
    });
}

barrier_status barrier_d3d12_end_capture(void* device) {
    return guarded({}, [&] {
        if (!interposer::finish_capture(&given(static_cast<char*>(device)))) {
            throw BadInput(
                "the device was not being captured, or not all of its work could be recorded");
        }
    });
}
