#include "capture/d3d12/play/mapped.h"

#include <chrono>
#include <cstring>
#include <thread>

#include <xxhash.h>

#include "format/formats.h"

namespace barrier::interposer {
namespace {

/// Mappings nest, so this leaves the program's own alone.
class Mapping {
public:
    explicit Mapping(ID3D12Resource* resource) : resource_(resource) {
        if (FAILED(BARRIER_COM(resource, Map, 0, nullptr, &start_))) {
            throw BadInput("a buffer of the program can't be mapped");
        }
    }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() {
        const D3D12_RANGE nothing{};
        BARRIER_COM(resource_, Unmap, 0, &nothing);
    }

    [[nodiscard]] std::span<const std::uint8_t> operator[](Span span) const {
        return {static_cast<const std::uint8_t*>(start_) + span.begin, span.size()};
    }

private:
    ID3D12Resource* resource_;
    void* start_ = nullptr;
};

/// Exact to the word, since its neighbours may belong to work in flight.
void find_changes(std::span<const std::uint8_t> live, const std::uint8_t* shadow,
                  std::uint64_t first, std::vector<Span>& changes) {
    constexpr std::size_t block = 256;
    constexpr std::size_t word = 4;
    for (std::size_t start = 0; start < live.size(); start += block) {
        const std::size_t end = std::min(start + block, live.size());
        if (std::memcmp(&live[start], shadow + start, end - start) == 0) {
            continue;
        }
        for (std::size_t at = start; at < end; at += word) {
            const std::size_t size = std::min(word, end - at);
            if (std::memcmp(&live[at], shadow + at, size) != 0) {
                append_span(changes, {first + at, first + at + size});
            }
        }
    }
}

void remember(ResourceState& buffer, Span span, std::span<const std::uint8_t> bytes) {
    buffer.shadow.resize(std::max<std::size_t>(buffer.shadow.size(), span.end));
    std::ranges::copy(bytes, buffer.shadow.begin() + static_cast<std::ptrdiff_t>(span.begin));
    buffer.known.assign(span);
}

void record_readbacks(Capture& capture, ResourceState& buffer) {
    const Mapping live(buffer.native);
    Output output{
        .buffer = buffer.buffer, .mapped = true, .site = capture.internals().id_of(capture.site())};
    std::vector<Span> finished;
    buffer.written.for_each_part(all_bytes, [&](Span part, const auto* writer) {
        if (writer != nullptr &&
            capture.internals().schedule.has_finished({writer->first, writer->second})) {
            append_span(finished, part);
        }
    });
    std::vector<std::uint8_t> seen;
    for (const Span span : finished) {
        buffer.written.erase(span);
        buffer.unrepeatable.for_each_gap(span, [&](Span part) {
            output.ranges.push_back({part.begin, part.size()});
            std::ranges::copy(live[part], std::back_inserter(seen));
        });
        buffer.unrepeatable.erase(span);
        buffer.known.for_each(span, [&](Span part) { remember(buffer, part, live[part]); });
    }
    if (!output.ranges.empty()) {
        output.hash = capture.settings.contents ? XXH3_64bits(seen.data(), seen.size()) : 0;
        capture.internals().builder().write(output);
    }
}

template <class T> struct Owned {
    ~Owned() {
        if (pointer != nullptr) {
            BARRIER_COM(get(), Release);
        }
    }
    [[nodiscard]] T* get() const { return static_cast<T*>(pointer); }
    void* pointer = nullptr;
};

} // namespace

void record_uploads(Capture& capture, const BufferRanges& read) {
    for (const auto& entry : read) {
        ResourceState& buffer = *entry.first;
        const Mapping live(buffer.native);
        std::vector<Span> changes;
        const auto compare = [&](Span span) {
            buffer.known.for_each_part(span, [&](Span part, const auto* is_known) {
                if (is_known != nullptr) {
                    find_changes(live[part], &buffer.shadow[part.begin], part.begin, changes);
                } else {
                    append_span(changes, part);
                }
            });
        };
        entry.second.for_each(all_bytes,
                              [&](Span span) { buffer.written.for_each_gap(span, compare); });
        HostWrite write{.buffer = buffer.buffer, .site = capture.internals().id_of(capture.site())};
        Blob data;
        for (const Span span : changes) {
            remember(buffer, span, live[span]);
            write.ranges.push_back({span.begin, span.size()});
            std::copy_n(&buffer.shadow[span.begin], span.size(), std::back_inserter(data.bytes));
        }
        if (!changes.empty()) {
            TraceBuilder& builder = capture.internals().builder();
            write.data = capture.settings.contents ? builder.share(std::move(data)) : BlobId::None;
            builder.write(write);
        }
    }
}

void record_wait(Capture& capture, FenceState& fence, UINT64 value) {
    recording::Schedule& schedule = capture.internals().schedule;
    // No signal is known if the device is lost, or another process shares the fence.
    const std::optional<Fence> signal = schedule.signal_of(fence.timeline, value);
    if (!signal || schedule.has_finished(*signal)) {
        return;
    }
    schedule.wait_on_host({*signal}, capture.site());
    for (ResourceState* buffer : capture.written_buffers) {
        record_readbacks(capture, *buffer);
    }
    std::erase_if(capture.written_buffers,
                  [](const ResourceState* buffer) { return buffer->written.empty(); });
    capture.internals().builder().flush();
}

void record_reached_waits(Capture& capture) {
    for (FenceState* fence : capture.awaited_fences) {
        const UINT64 reached = BARRIER_COM(fence->native, GetCompletedValue);
        std::erase_if(fence->awaited, [&](UINT64 value) {
            if (value <= reached) {
                record_wait(capture, *fence, value);
            }
            return value <= reached;
        });
    }
    std::erase_if(capture.awaited_fences,
                  [](const FenceState* fence) { return fence->awaited.empty(); });
}

std::uint64_t hash_of_frame(Capture& capture, const QueueState& queue, const ResourceState& image) {
    ID3D12Device* const device = capture.device;
    D3D12_TEXTURE_COPY_LOCATION to{.Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    UINT rows = 0;
    UINT64 row_bytes = 0;
    UINT64 bytes = 0;
    BARRIER_COM(device, GetCopyableFootprints, &image.description, 0, 1, 0, &to.PlacedFootprint,
                &rows, &row_bytes, &bytes);
    const D3D12_HEAP_PROPERTIES heap{D3D12_HEAP_TYPE_READBACK};
    const D3D12_RESOURCE_DESC shape{
        D3D12_RESOURCE_DIMENSION_BUFFER, 0, bytes, 1, 1, 1, DXGI_FORMAT_UNKNOWN, {1},
        D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    Owned<ID3D12Resource> buffer;
    Owned<ID3D12CommandAllocator> allocator;
    Owned<ID3D12GraphicsCommandList> list;
    Owned<ID3D12Fence> fence;
    constexpr D3D12_COMMAND_LIST_TYPE type = D3D12_COMMAND_LIST_TYPE_DIRECT;
    if (capture.internals().schedule.holds_work_back() ||
        FAILED(BARRIER_COM(device, CreateCommittedResource, &heap, D3D12_HEAP_FLAG_NONE, &shape,
                           D3D12_RESOURCE_STATE_COPY_DEST, nullptr, uuidof<ID3D12Resource>(),
                           &buffer.pointer)) ||
        FAILED(BARRIER_COM(device, CreateCommandAllocator, type, uuidof<ID3D12CommandAllocator>(),
                           &allocator.pointer)) ||
        FAILED(BARRIER_COM(device, CreateCommandList, 0, type, allocator.get(), nullptr,
                           uuidof<ID3D12GraphicsCommandList>(), &list.pointer)) ||
        FAILED(BARRIER_COM(device, CreateFence, 0, D3D12_FENCE_FLAG_NONE, uuidof<ID3D12Fence>(),
                           &fence.pointer))) {
        return 0;
    }
    to.pResource = buffer.get();
    const D3D12_TEXTURE_COPY_LOCATION from{image.native};
    D3D12_RESOURCE_BARRIER barrier{.Transition = {image.native, 0, D3D12_RESOURCE_STATE_PRESENT,
                                                  D3D12_RESOURCE_STATE_COPY_SOURCE}};
    BARRIER_COM(list.get(), ResourceBarrier, 1, &barrier);
    BARRIER_COM(list.get(), CopyTextureRegion, &to, 0, 0, 0, &from, nullptr);
    std::swap(barrier.Transition.StateBefore, barrier.Transition.StateAfter);
    BARRIER_COM(list.get(), ResourceBarrier, 1, &barrier);
    BARRIER_COM(list.get(), Close);
    auto* const lists = static_cast<ID3D12CommandList*>(list.pointer);
    BARRIER_COM(queue.native, ExecuteCommandLists, 1, &lists);
    BARRIER_COM(queue.native, Signal, fence.get(), 1);
    while (BARRIER_COM(fence.get(), GetCompletedValue) == 0) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    const Mapping mapping(buffer.get());
    std::vector<std::uint8_t> texels;
    for (UINT row = 0; row < rows; ++row) {
        const std::uint64_t start = std::uint64_t{row} * to.PlacedFootprint.Footprint.RowPitch;
        std::ranges::copy(mapping[{start, start + row_bytes}], std::back_inserter(texels));
    }
    return XXH3_64bits(texels.data(), texels.size());
}

} // namespace barrier::interposer
