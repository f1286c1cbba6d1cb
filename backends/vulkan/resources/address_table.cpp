#include "backends/vulkan/resources/address_table.h"

#include <cstring>

#include <fmt/core.h>

#include "format/error.h"

namespace barrier::backends::vulkan {

const DeviceBuffer& AddressTable::buffer() {
    if (!buffer_) {
        device_.require("bufferDeviceAddress");
        buffer_ = memory_.addressed_buffer(sizeof(Contents), 0, Placement::SharedBuffer);
        device_.instance.label(device_, VK_OBJECT_TYPE_BUFFER, buffer_->handle, "address table");
        contents_ = reinterpret_cast<Contents*>(buffer_->memory.mapped());
        std::memset(contents_, 0, sizeof(Contents));
    }
    return *buffer_;
}

void AddressTable::assign(std::span<const AddressSpan> spans) {
    if (spans.size() > Contents::capacity) {
        throw Unavailable(fmt::format("replay can't follow the device addresses of more than {} "
                                      "buffers at once",
                                      Contents::capacity));
    }
    buffer();
    contents_->spans[0] = {};
    std::uint64_t count = 0;
    std::uint64_t covered = 0;
    for (AddressSpan span : spans) {
        // Buffers that share addresses share memory, so any of them will do.
        span.begin = std::max(span.begin, covered);
        if (span.begin < span.end) {
            contents_->spans[count++] = span;
            covered = span.end;
        }
    }
    contents_->count = count;
}

void AddressTable::require_no_miss() const {
    if (contents_ != nullptr && contents_->missed != 0) {
        throw Unavailable("the work follows a device address, or a shader group's handle, that "
                          "belongs to nothing in the trace, so replay can't reproduce it");
    }
}

} // namespace barrier::backends::vulkan
