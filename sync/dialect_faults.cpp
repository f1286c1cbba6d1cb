#include "sync/dialect_faults.h"

#include <bit>

#include <fmt/core.h>

namespace barrier {
namespace {

// The dialects' own values, as the native fields of a dependency hold them.
constexpr std::uint32_t explicit_none = 1;
constexpr std::uint32_t buffer_write_states = 2 | 64;
constexpr std::uint32_t texture_write_states = 2 | 16 | 32 | 128 | 512 | 1024;
constexpr std::uint32_t legacy_write_states = 0x4 | 0x8 | 0x10 | 0x100 | 0x400 | 0x1000;
constexpr std::uint32_t legacy_graphics_states = 0x2 | 0x4 | 0x10 | 0x20 | 0x80 | 0x100 | 0x3000;
constexpr std::uint32_t legacy_copy_states = 0x400 | 0x800;
constexpr std::uint32_t enhanced_no_access = 0x80000000;

struct LayoutRow {
    Layout layout;
    Access permits;
    bool on_compute_queue;
};

constexpr Access sampling = Access::ShaderSampledRead | Access::ShaderStorageRead;
constexpr LayoutRow layout_rows[] = {
    {Layout::Common, sampling | Access::TransferRead | Access::TransferWrite, true},
    {Layout::ShaderReadOnly, sampling, true},
    {Layout::ReadOnly, sampling | Access::TransferRead, true},
    {Layout::ReadWrite, Access::ShaderStorageRead | Access::ShaderStorageWrite, true},
    {Layout::TransferSrc, Access::TransferRead, true},
    {Layout::TransferDst, Access::TransferWrite, true},
    {Layout::ColorAttachment, Access::ColorAttachmentRead | Access::ColorAttachmentWrite},
    {Layout::DepthStencilReadOnly, sampling | Access::DepthStencilAttachmentRead},
    {Layout::DepthStencilAttachment,
     Access::DepthStencilAttachmentRead | Access::DepthStencilAttachmentWrite},
    {Layout::ResolveSrc, Access::TransferRead},
    {Layout::ResolveDst, Access::TransferWrite},
    {Layout::Present, {}},
};

std::string layout_fault(const Dependency& dependency, QueueKind queue) {
    if (dependency.image == ImageId::None) {
        return {};
    }
    for (const LayoutRow& row : layout_rows) {
        const bool known = queue == QueueKind::Graphics || row.layout == Layout::Common ||
                           (queue == QueueKind::Compute && row.on_compute_queue);
        if (!known &&
            (row.layout == dependency.old_layout || row.layout == dependency.new_layout)) {
            return fmt::format("a {} queue doesn't have the layout {}", to_string(queue),
                               to_string(row.layout));
        }
        // Only the access after is judged: an engine's pass leaves an image that it wrote in
        // Common.
        const Access forbidden =
            dependency.dst_access & ~(row.permits | Access::MemoryRead | Access::MemoryWrite);
        if (row.layout == dependency.new_layout && any(forbidden)) {
            return fmt::format("the layout {} doesn't permit the access {}", to_string(row.layout),
                               to_string(forbidden));
        }
    }
    return {};
}

std::string explicit_fault(std::uint32_t sync, std::uint32_t access) {
    if ((sync & explicit_none) != 0 && sync != explicit_none) {
        return "the stage None is combined with another";
    }
    return sync == explicit_none && access != explicit_none ? "the stage None needs the access None"
                                                            : "";
}

std::string enhanced_fault(std::uint32_t sync, std::uint32_t access) {
    if ((access & enhanced_no_access) != 0 && access != enhanced_no_access) {
        return "NO_ACCESS is combined with another access";
    }
    return sync == 0 && access != enhanced_no_access ? "SYNC_NONE needs NO_ACCESS" : "";
}

std::string mix_fault(std::uint32_t state, std::uint32_t write_states) {
    return (state & write_states) != 0 && !std::has_single_bit(state)
               ? "a state that writes is combined with another"
               : "";
}

std::string legacy_fault(std::uint32_t state, QueueKind queue) {
    if ((queue == QueueKind::Compute && (state & legacy_graphics_states) != 0) ||
        (queue == QueueKind::Transfer && (state & ~legacy_copy_states) != 0)) {
        return fmt::format("a {} queue doesn't have the state {:#x}", to_string(queue), state);
    }
    return mix_fault(state, legacy_write_states);
}

std::string first_of(std::initializer_list<std::string> faults) {
    for (const std::string& fault : faults) {
        if (!fault.empty()) {
            return fault;
        }
    }
    return {};
}

} // namespace

std::string dialect_fault(const Dependency& dependency, Dialect dialect, QueueKind queue) {
    const Dependency& d = dependency;
    switch (dialect) {
    case Dialect::Explicit:
        return first_of({explicit_fault(d.native_src_sync, d.native_src_access),
                         explicit_fault(d.native_dst_sync, d.native_dst_access),
                         layout_fault(d, queue)});
    case Dialect::StateOnly:
        return mix_fault(d.native_new_layout,
                         d.image == ImageId::None ? buffer_write_states : texture_write_states);
    case Dialect::D3d12Enhanced:
        // Without any native value, it was not written by a user.
        if ((d.native_src_sync | d.native_dst_sync | d.native_src_access | d.native_dst_access) ==
            0) {
            return {};
        }
        return first_of({enhanced_fault(d.native_src_sync, d.native_src_access),
                         enhanced_fault(d.native_dst_sync, d.native_dst_access),
                         d.discard && d.old_layout != Layout::Undefined
                             ? "the DISCARD flag needs the layout UNDEFINED before"
                             : "",
                         layout_fault(d, queue)});
    case Dialect::D3d12Legacy:
        return first_of(
            {legacy_fault(d.native_old_layout, queue), legacy_fault(d.native_new_layout, queue)});
    default: return {};
    }
}

} // namespace barrier
