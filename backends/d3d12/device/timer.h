// GPU timestamps around the trace's submissions and labels.
#pragma once

#include "backends/common/time_sheet.h"

#include "backends/d3d12/device/memory.h"

namespace barrier::backends::d3d12 {

class Timer {
public:
    /// Timestamps at labels disturb the work between them, so they are optional.
    Timer(const Device& device, bool labels) : device_(device), labels_(labels) {}

    void begin_submission(ID3D12GraphicsCommandList& list, QueueId queue);
    void mark(const Label& label);
    void end_submission();
    void end_frame(bool by_present) { sheet_.end_frame(by_present); }

    /// Call it once all work has finished.
    [[nodiscard]] GpuTimes times() const;

private:
    struct Page {
        Com<ID3D12QueryHeap> heap;
        MappedBuffer ticks;
    };

    std::size_t stamp();

    const Device& device_;
    bool labels_;
    TimeSheet sheet_;
    std::vector<Page> pages_;
    std::size_t stamps_ = 0;
    std::size_t resolved_ = 0;
    ID3D12GraphicsCommandList* list_ = nullptr;
};

} // namespace barrier::backends::d3d12
