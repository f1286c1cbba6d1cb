#include "capture/recorder/internal/usage.h"

#include "sync/dialects/traits.h"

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

void add_ray_tracing(Stage& stages, Access& access, Dialect dialect, const Buffer* buffer) {
    const auto may_be = [&](BufferUsage usage) {
        return buffer == nullptr || any(buffer->usage & usage);
    };
    // A state names no stage, so it holds builds wherever it holds compute shaders.
    const bool by_state = !sync::traits(dialect).names_stages;
    const bool builds = any(stages & (Stage::AccelerationStructureBuild | Stage::AllCommands)) ||
                        (by_state && any(stages & Stage::ComputeShader));
    const Stage build_stage =
        any(stages & Stage::AllCommands) ? Stage{} : Stage::AccelerationStructureBuild;
    if (any(access & Access::ShaderSampledRead)) {
        if (any(stages & (Stage::RayTracingShader | Stage::AllCommands)) &&
            may_be(BufferUsage::ShaderBindingTable)) {
            access |= Access::ShaderBindingTableRead;
        }
        if (builds && may_be(BufferUsage::AccelerationStructureBuildInputReadOnly)) {
            stages |= build_stage;
            access |= Access::ShaderRead;
        }
        if (by_state && builds && may_be(BufferUsage::AccelerationStructureStorage)) {
            stages |= build_stage;
            access |= Access::AccelerationStructureRead;
        }
    }
    // Scratch space is known only by having an address.
    if (builds && any(access & Access::ShaderStorageWrite) && dialect != Dialect::Explicit &&
        may_be(BufferUsage::ShaderDeviceAddress | BufferUsage::AccelerationStructureStorage)) {
        stages |= build_stage;
        access |= structure_access;
    }
}

} // namespace

void add_ray_tracing(Dependency& dependency, Dialect dialect, const Buffer* buffer) {
    add_ray_tracing(dependency.src_stages, dependency.src_access, dialect, buffer);
    add_ray_tracing(dependency.dst_stages, dependency.dst_access, dialect, buffer);
}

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
