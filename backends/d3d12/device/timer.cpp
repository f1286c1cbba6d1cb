#include <cstring>

#include "backends/d3d12/device/timer.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr UINT stamps_in_a_page = 1024;
constexpr std::size_t stamp_bytes = sizeof(std::uint64_t);

} // namespace

std::size_t Timer::stamp() {
    const UINT index = stamps_ % stamps_in_a_page;
    if (index == 0) {
        const D3D12_QUERY_HEAP_DESC description{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, stamps_in_a_page};
        pages_.push_back({create<ID3D12QueryHeap>("a query heap",
                                                  [&](REFIID iid, void** out) {
                                                      return device_->CreateQueryHeap(&description,
                                                                                      iid, out);
                                                  }),
                          create_mapped_buffer(device_, D3D12_HEAP_TYPE_READBACK,
                                               stamps_in_a_page * stamp_bytes)});
    }
    list_->EndQuery(pages_.back().heap.get(), D3D12_QUERY_TYPE_TIMESTAMP, index);
    return stamps_++;
}

void Timer::begin_submission(ID3D12GraphicsCommandList& list, QueueId queue) {
    list_ = &list;
    sheet_.begin_submission(queue, stamp());
}

void Timer::mark(const Label& label) {
    if (labels_ && label.kind == Label::Begin) {
        sheet_.begin_label(label.name, stamp());
    } else if (label.kind == Label::End && sheet_.has_open_label()) {
        sheet_.end_label(stamp());
    }
}

void Timer::end_submission() {
    sheet_.end_submission(stamp());
    for (; resolved_ < stamps_; ++resolved_) {
        const Page& page = pages_[resolved_ / stamps_in_a_page];
        const UINT index = resolved_ % stamps_in_a_page;
        list_->ResolveQueryData(page.heap.get(), D3D12_QUERY_TYPE_TIMESTAMP, index, 1,
                                page.ticks.resource.get(), index * stamp_bytes);
    }
}

GpuTimes Timer::times() const {
    return sheet_.times(
        [&](std::size_t stamp) {
            std::uint64_t ticks = 0;
            std::memcpy(&ticks,
                        pages_[stamp / stamps_in_a_page].ticks.bytes +
                            stamp % stamps_in_a_page * stamp_bytes,
                        stamp_bytes);
            return ticks;
        },
        device_.milliseconds_per_tick());
}

} // namespace barrier::backends::d3d12
