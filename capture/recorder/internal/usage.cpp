#include "capture/recorder/internal/usage.h"

namespace barrier::recording {
namespace {

struct UsageRow {
    Usage usage;
    Scope scope;
};

constexpr UsageRow usage_rows[] = {
    {Usage::Vertices, {Stage::VertexAttributeInput, Access::VertexAttributeRead}},
    {Usage::Indices, {Stage::IndexInput, Access::IndexRead}},
    {Usage::Uniform, {shader_stages, Access::UniformRead}},
    {Usage::Indirect, {Stage::DrawIndirect, Access::IndirectCommandRead}},
    {Usage::PixelRead, {Stage::FragmentShader, shader_reads}},
    {Usage::NonPixelRead, {non_pixel_stages, shader_reads}},
    {Usage::Storage, {shader_stages, storage_access}},
    {Usage::Color, {Stage::ColorAttachmentOutput, color_access}},
    {Usage::DepthRead, {depth_stages, Access::DepthStencilAttachmentRead}},
    {Usage::DepthWrite, {depth_stages, depth_access}},
    {Usage::CopySrc, {Stage::Copy | Stage::Blit, Access::TransferRead}},
    {Usage::CopyDst, {copy_stages, Access::TransferWrite}},
    {Usage::ResolveSrc, {Stage::Resolve, Access::TransferRead}},
    {Usage::ResolveDst, {Stage::Resolve, Access::TransferWrite}},
    // Presentation is ordered by semaphores, which only AllCommands is sure to chain with.
    {Usage::Present, {Stage::AllCommands, {}}},
};

struct LayoutRow {
    Layout layout;
    Usage permits;
};

/// Narrower layouts come first.
constexpr LayoutRow layout_rows[] = {
    {Layout::Undefined, {}},
    {Layout::ShaderReadOnly, Usage::ShaderRead},
    {Layout::ReadWrite, Usage::Storage},
    {Layout::TransferSrc, Usage::CopySrc},
    {Layout::TransferDst, Usage::CopyDst},
    {Layout::ColorAttachment, Usage::Color},
    {Layout::DepthStencilReadOnly, Usage::DepthRead | Usage::ShaderRead},
    {Layout::DepthStencilAttachment, Usage::DepthRead | Usage::DepthWrite},
    {Layout::ResolveSrc, Usage::ResolveSrc},
    {Layout::ResolveDst, Usage::ResolveDst},
    {Layout::Present, Usage::Present},
    {Layout::ReadOnly, Usage::ShaderRead | Usage::CopySrc},
    {Layout::Common, Usage::ShaderRead | Usage::CopySrc | Usage::CopyDst},
    {Layout::General, Usage::Any & ~Usage::Present},
};

} // namespace

Stage on_queue(Stage stages, QueueKind queue) {
    constexpr Stage transfer = Stage::AllCommands | Stage::AllTransfer | Stage::Copy | Stage::Clear;
    constexpr Stage compute = transfer | Stage::DrawIndirect | Stage::ComputeShader |
                              Stage::RayTracingShader | Stage::AccelerationStructureBuild |
                              Stage::AccelerationStructureCopy;
    if (queue == QueueKind::Graphics) {
        return stages;
    }
    return stages & (queue == QueueKind::Compute ? compute : transfer);
}

Scope scope_of(Usage usages, QueueKind queue) {
    Scope scope;
    for (const UsageRow& row : usage_rows) {
        if (const Stage stages = on_queue(row.scope.stages, queue);
            any(usages & row.usage) && any(stages)) {
            scope |= {stages, row.scope.access};
        }
    }
    return any(usages) && !any(scope.stages) ? Scope{Stage::AllCommands} : scope;
}

Layout layout_for(Usage usages) {
    for (const LayoutRow& row : layout_rows) {
        if (has_all(row.permits, usages)) {
            return row.layout;
        }
    }
    return Layout::General;
}

Usage permitted_by(Layout layout) {
    for (const LayoutRow& row : layout_rows) {
        if (row.layout == layout) {
            return row.permits;
        }
    }
    return {};
}

Dependency between(Scope source, Scope destination) {
    return {source.stages, source.access, destination.stages, destination.access};
}

} // namespace barrier::recording
