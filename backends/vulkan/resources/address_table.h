// Replay's buffers lie at other device addresses than the recorded ones, and an address may sit
// anywhere in a trace's data. So all data keeps the recorded addresses, and a shader looks each one
// up in this table at the moment that it goes through it.
#pragma once

#include "backends/vulkan/device/memory.h"

namespace barrier::backends::vulkan {

struct AddressSpan {
    std::uint64_t begin;
    std::uint64_t end;
    /// What makes a real address of a recorded one, when added.
    std::uint64_t shift;
};

class AddressTable {
public:
    struct Contents {
        static constexpr std::size_t capacity = 1 << 16;

        /// Not 0 once a shader has looked up something that the trace doesn't define.
        std::uint64_t missed;
        std::uint64_t count;
        AddressSpan spans[capacity];
        /// Where such an address leads.
        std::uint8_t sink[64 << 10];
    };

    explicit AddressTable(const Device& device) : device_(device), memory_(device, false) {}

    /// The device memory is allocated at the first call, and never moves.
    const DeviceBuffer& buffer();

    /// No work that reads the table may be in flight. The spans are sorted by where they begin.
    void assign(std::span<const AddressSpan> spans);

    /// Throws Unavailable if work that has finished looked up something in vain.
    void require_no_miss() const;

private:
    const Device& device_;
    Memory memory_;
    std::optional<DeviceBuffer> buffer_;
    Contents* contents_ = nullptr;
};

/// The shader's code with every access through a device address going by way of the table, or
/// nothing if it has none.
std::optional<std::vector<std::uint32_t>>
translate_addresses(const Shader& shader, const PipelineShader& stage, AddressTable& table);

} // namespace barrier::backends::vulkan
