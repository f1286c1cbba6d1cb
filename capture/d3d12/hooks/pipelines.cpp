// The making of root signatures and pipeline states.
#include "capture/d3d12/hooks/hook.h"

namespace barrier::interposer {
namespace {

constexpr auto on_pipeline = [](Object& maker, const auto* description, const auto&... rest) {
    auto& pipeline = add_child<PipelineState>(maker, made_by(rest...));
    noting_fault(pipeline.fault, [&] { pipeline.recipe.emplace(*description); });
};

constexpr auto on_loaded_pipeline = [](Object& library, const void* /*name*/, const auto&... rest) {
    on_pipeline(library, rest...);
};

void hook_library(void* library) {
    using Library = ID3D12PipelineLibrary1Vtbl;
    hook_success<&Library::LoadGraphicsPipeline, Object>(library, on_loaded_pipeline);
    hook_success<&Library::LoadComputePipeline, Object>(library, on_loaded_pipeline);
    hook_success<&Library::LoadPipeline, Object>(interface_of<ID3D12PipelineLibrary1>(library),
                                                 on_loaded_pipeline);
}

} // namespace

void hook_pipelines(ID3D12Device* device) {
    using Device2 = ID3D12Device2Vtbl;
    hook_success<&Device2::CreateRootSignature, DeviceState>(
        device,
        [](DeviceState& owner, UINT /*node*/, const void* blob, SIZE_T size, const auto&... rest) {
            auto& signature = add_child<RootSignatureState>(owner, made_by(rest...));
            noting_fault(signature.fault, [&] {
                signature.layout.emplace(std::span(static_cast<const std::uint8_t*>(blob), size));
            });
        });
    hook_success<&Device2::CreateGraphicsPipelineState, Object>(device, on_pipeline);
    hook_success<&Device2::CreateComputePipelineState, Object>(device, on_pipeline);
    hook_success<&Device2::CreatePipelineState, Object>(interface_of<ID3D12Device2>(device),
                                                        on_pipeline);
    hook_success<&Device2::CreatePipelineLibrary, DeviceState>(
        interface_of<ID3D12Device1>(device), [](DeviceState& owner, const auto&... rest) {
            add_child<LibraryState>(owner, made_by(rest...));
            hook_library(made_by(rest...));
        });
}

} // namespace barrier::interposer
