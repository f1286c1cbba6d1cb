#include "capture/d3d12/play/player.h"

namespace barrier::interposer {

Player::Player(Capture& capture, QueueState& queue, std::string_view name)
    : capture_(capture),
      commands_(capture.recorder.begin(name, capture.queue_id(queue), capture.site())),
      site_(capture.site()) {
    capture.start_submission();
}

void Player::play(const ListState::Call& call) {
    site_ = call.site;
    try {
        call.play(*this);
    } catch (const BadInput& error) {
        const std::string cause = error.what();
        commands_.unsupported(call.name + (cause.empty() ? "" : " (" + cause + ')'), site_);
        bound_ = {};
    }
}

void Player::play(const ListState& list) {
    settings = {};
    bound_ = {};
    std::ranges::for_each(list.calls, [&](const ListState::Call& call) { play(call); });
    end_pass();
}

// A bundle inherits all but the pipeline and the topology, and what it sets stays set.
void Player::bundle(ID3D12GraphicsCommandList* list) {
    for (const ListState::Call& call : registry_.need<ListState>(list).calls) {
        play(call);
    }
}

void Player::submit() {
    site_ = capture_.site();
    while (open_labels_ != 0) {
        end_label();
    }
    record_uploads(capture_, reads_);
    const Fence fence = capture_.recorder.submit(commands_, {}, site_);
    for (const auto& entry : writes_) {
        entry.second.for_each(all_bytes, [&](Span span) {
            entry.first->written.assign(span, {fence.queue, fence.value});
        });
        capture_.written_buffers.insert(entry.first);
    }
    if (capture_.internals().schedule.holds_work_back()) {
        for (const auto& entry : reads_) {
            entry.second.for_each(
                all_bytes, [&](Span span) { capture_.held_back_reads[entry.first].assign(span); });
        }
    }
}

BufferSlice Player::bytes(ResourceState& buffer, std::uint64_t offset, std::uint64_t size,
                          Touch touch) {
    const BufferId id = capture_.buffer_id(buffer);
    offset = std::min(offset, buffer.description.Width);
    const Span span{offset, offset + std::min(size, buffer.description.Width - offset)};
    if (buffer.is_mappable && touch == Touch::Reads) {
        writes_[&buffer].for_each_gap(span, [&](Span part) { reads_[&buffer].assign(part); });
        if (writes_[&buffer].empty()) {
            writes_.erase(&buffer);
        }
    } else if (buffer.is_mappable) {
        writes_[&buffer].assign(span);
        touch == Touch::Measures ? buffer.unrepeatable.assign(span)
                                 : buffer.unrepeatable.erase(span);
    }
    return {id, span.begin, span.size()};
}

BufferSlice Player::bytes_at(D3D12_GPU_VIRTUAL_ADDRESS address, std::uint64_t size, Touch touch) {
    const auto [buffer, offset] = capture_.locate(address, size == remaining_bytes ? 1 : size);
    if (buffer == nullptr) {
        unsupported("an address that is in no buffer");
    }
    return bytes(*buffer, offset, size, touch);
}

ImageSlice Player::slice(const SharedView& view) {
    const std::shared_ptr<ResourceState> texture = view ? view->resource.lock() : nullptr;
    if (view && !view->fault.empty()) {
        unsupported(view->fault);
    }
    if (!texture) {
        return {};
    }
    ImageSlice seen = view->binding.image;
    seen.image = capture_.image_id(*texture);
    return seen;
}

void Player::legacy_barriers(const std::vector<D3D12_RESOURCE_BARRIER>& entries) {
    for (const D3D12_RESOURCE_BARRIER& entry : entries) {
        const bool aliases = entry.Type == D3D12_RESOURCE_BARRIER_TYPE_ALIASING;
        // Each kind starts with a resource.
        for (ID3D12Resource* native :
             {entry.UAV.pResource, aliases ? entry.Aliasing.pResourceAfter : nullptr}) {
            define(native);
        }
    }
    commands_.ResourceBarrier(static_cast<UINT>(entries.size()), entries.data(), site_);
}

void Player::enhanced_barriers(const std::vector<D3D12_BARRIER_GROUP>& groups) {
    for (const D3D12_BARRIER_GROUP& group : groups) {
        for (UINT index = 0; index < group.NumBarriers && group.Type != D3D12_BARRIER_TYPE_GLOBAL;
             ++index) {
            define(group.Type == D3D12_BARRIER_TYPE_TEXTURE
                       ? group.pTextureBarriers[index].pResource
                       : group.pBufferBarriers[index].pResource);
        }
    }
    commands_.Barrier(static_cast<UINT32>(groups.size()), groups.data(), site_);
}

void Player::define(ID3D12Resource* native) {
    if (native != nullptr) {
        ResourceState& named = resource(native);
        std::ignore = named.is_buffer() ? object_id(capture_.buffer_id(named))
                                        : object_id(capture_.image_id(named));
    }
}

// Events may begin and end in different lists, and across a render pass's edge.
void Player::begin_label(const std::string& name) {
    if (is_in_pass_) {
        insert_label(name);
        ++labels_in_pass_;
    } else {
        commands_.begin_label(name, site_);
        ++open_labels_;
    }
}

void Player::end_label() {
    if (labels_in_pass_ != 0) {
        --labels_in_pass_;
    } else if (open_labels_ != 0 && !is_in_pass_) {
        commands_.end_label(site_);
        --open_labels_;
    }
}

QueryPoolId Player::pool(ID3D12QueryHeap* heap) {
    auto& state = registry_.need<QueryHeapState>(heap);
    if (state.pool.id == QueryPoolId::None) {
        state.pool.name = state.name;
        state.pool.id = capture_.recorder.create_query_pool(state.pool, site_);
    }
    return state.pool.id;
}

void Player::begin_query(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE /*type*/, UINT index) {
    commands_.begin_query(pool(heap), index, site_);
}

void Player::end_query(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT index) {
    if (type == D3D12_QUERY_TYPE_TIMESTAMP) {
        commands_.write_timestamp(pool(heap), index, site_);
    } else {
        commands_.end_query(pool(heap), index, site_);
    }
}

void Player::resolve_queries(ID3D12QueryHeap* heap, D3D12_QUERY_TYPE type, UINT first, UINT count,
                             ID3D12Resource* to, UINT64 offset) {
    const QueryPoolId id = pool(heap);
    const std::uint64_t size =
        sizeof(UINT64) * values_in_query(registry_.need<QueryHeapState>(heap).pool) * count;
    const Touch touch = type == D3D12_QUERY_TYPE_OCCLUSION ? Touch::Writes : Touch::Measures;
    commands_.copy_query_results(id, first, count, bytes(resource(to), offset, size, touch), site_);
}

} // namespace barrier::interposer
