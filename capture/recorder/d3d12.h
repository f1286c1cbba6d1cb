// Direct3D 12's own barrier structures, enhanced and legacy. The contract is Isolated: one
// submission is one ExecuteCommandLists.
#pragma once

#ifndef _WIN32
#include <wsl/winadapter.h>
#elif defined(__MINGW32__) && !defined(__REQUIRED_RPCNDR_H_VERSION__)
// The headers ask for a later version than mingw-w64 claims, and use nothing of it.
#define __REQUIRED_RPCNDR_H_VERSION__ 475
#endif
#include <directx/d3d12.h>

#include "capture/recorder/recorder.h"

#include "format/macros/hide.h"

namespace barrier::d3d12 {

class CommandList : public CommandBuffer {
public:
    /// As ID3D12GraphicsCommandList7::Barrier.
    CommandList& Barrier(UINT32 NumBarrierGroups, const D3D12_BARRIER_GROUP* pBarrierGroups,
                         Site site = Site::here());
    /// As ID3D12GraphicsCommandList::ResourceBarrier.
    CommandList& ResourceBarrier(UINT NumBarriers, const D3D12_RESOURCE_BARRIER* pBarriers,
                                 Site site = Site::here());

private:
    friend class Recorder;
    explicit CommandList(CommandBuffer commands) : CommandBuffer(std::move(commands)) {}
};

/// Barriers name resources by pointer, so tie() each to the recorded resource, before any
/// submission uses that. The pointers are only compared, and may be tied again after destroy().
class Recorder : public barrier::Recorder {
public:
    explicit Recorder(const Destination& destination);

    using barrier::Recorder::create_image;
    /// As CreateCommittedResource3: a texture for enhanced barriers.
    ImageId create_image(Image image, D3D12_BARRIER_LAYOUT initial_layout,
                         D3D12_RESOURCE_FLAGS flags = D3D12_RESOURCE_FLAG_NONE,
                         Site site = Site::here());
    /// As CreateCommittedResource: a texture for legacy barriers.
    ImageId create_image(Image image, D3D12_RESOURCE_STATES initial_state,
                         D3D12_RESOURCE_FLAGS flags = D3D12_RESOURCE_FLAG_NONE,
                         Site site = Site::here());

    /// Each returns the pointer. With none given, it is a stand-in, for code that has no device.
    ID3D12Resource* tie(BufferId buffer, ID3D12Resource* resource = nullptr,
                        Site site = Site::here());
    ID3D12Resource* tie(ImageId image, ID3D12Resource* resource = nullptr,
                        Site site = Site::here());

    [[nodiscard]] CommandList begin(std::string_view name = {}, QueueId queue = QueueId::None,
                                    Site site = Site::here()) {
        return CommandList(barrier::Recorder::begin(name, queue, site));
    }
};

} // namespace barrier::d3d12

#include "format/macros/restore.h"
