#include "sync/rules/layouts.h"

namespace barrier::sync {
namespace {

struct LayoutRules {
    Layout layout;
    Access permits;
    QueueKind least_queue; ///< the least capable queue that has it
};

constexpr Access shader_input = Access::ShaderSampledRead | Access::ShaderStorageRead |
                                Access::ShaderRead | Access::InputAttachmentRead;
constexpr Access every_access = ~Access::None;

constexpr LayoutRules layout_rules[] = {
    {Layout::Undefined, every_access, QueueKind::Transfer},
    {Layout::Preinitialized, {}, QueueKind::Transfer},
    {Layout::General, every_access, QueueKind::Transfer},
    {Layout::Common, shader_input | Access::TransferRead | Access::TransferWrite,
     QueueKind::Transfer},
    {Layout::ReadOnly, shader_input | Access::TransferRead, QueueKind::Compute},
    {Layout::ReadWrite, Access::ShaderStorageRead | Access::ShaderStorageWrite, QueueKind::Compute},
    {Layout::ShaderReadOnly, shader_input, QueueKind::Compute},
    {Layout::TransferSrc, Access::TransferRead, QueueKind::Compute},
    {Layout::TransferDst, Access::TransferWrite, QueueKind::Compute},
    {Layout::ColorAttachment, Access::ColorAttachmentRead | Access::ColorAttachmentWrite},
    {Layout::DepthStencilReadOnly, shader_input | Access::DepthStencilAttachmentRead},
    {Layout::DepthStencilAttachment,
     Access::DepthStencilAttachmentRead | Access::DepthStencilAttachmentWrite},
    {Layout::ResolveSrc, Access::TransferRead},
    {Layout::ResolveDst, Access::TransferWrite},
    {Layout::Present, {}},
    {Layout::FeedbackLoop, every_access},
    {Layout::ShadingRate, Access::FragmentShadingRateAttachmentRead},
};

static_assert([] {
    for (std::size_t index = 0; index < std::size(layout_rules); ++index) {
        if (raw(layout_rules[index].layout) != index) {
            return false;
        }
    }
    return std::size(layout_rules) == raw(Layout::ShadingRate) + 1;
}());

} // namespace

Access forbidden_accesses(Layout layout, Access access) {
    return access & ~(layout_rules[raw(layout)].permits | Access::MemoryRead | Access::MemoryWrite);
}

bool queue_has(QueueKind queue, Layout layout) {
    return queue <= layout_rules[raw(layout)].least_queue;
}

} // namespace barrier::sync
