// The two sides of a barrier, by the names that the tests use.
#pragma once

#include "format/trace.h"

namespace barrier {

struct Scope {
    Stage stages{};
    Access access{};
    bool operator==(const Scope&) const = default;
};

constexpr Scope operator|(Scope a, Scope b) { return {a.stages | b.stages, a.access | b.access}; }

/// Execution only.
constexpr Scope only(Stage stages) { return {stages, Access::None}; }

inline constexpr Stage fragment_tests = Stage::EarlyFragmentTests | Stage::LateFragmentTests;

inline constexpr Scope no_scope{};
inline constexpr Scope everything{Stage::AllCommands, Access::MemoryRead | Access::MemoryWrite};
inline constexpr Scope compute_read{Stage::ComputeShader, Access::ShaderStorageRead};
inline constexpr Scope compute_write{Stage::ComputeShader, Access::ShaderStorageWrite};
inline constexpr Scope compute_sample{Stage::ComputeShader, Access::ShaderSampledRead};
inline constexpr Scope compute_uniform{Stage::ComputeShader, Access::UniformRead};
inline constexpr Scope vertex_read{Stage::VertexShader, Access::ShaderStorageRead};
inline constexpr Scope fragment_read{Stage::FragmentShader, Access::ShaderStorageRead};
inline constexpr Scope fragment_write{Stage::FragmentShader, Access::ShaderStorageWrite};
inline constexpr Scope fragment_sample{Stage::FragmentShader, Access::ShaderSampledRead};
inline constexpr Scope fragment_input{Stage::FragmentShader, Access::InputAttachmentRead};
inline constexpr Scope transfer_read{Stage::AllTransfer, Access::TransferRead};
inline constexpr Scope transfer_write{Stage::AllTransfer, Access::TransferWrite};
inline constexpr Scope copy_read{Stage::Copy, Access::TransferRead};
inline constexpr Scope copy_write{Stage::Copy, Access::TransferWrite};
inline constexpr Scope clear_write{Stage::Clear, Access::TransferWrite};
inline constexpr Scope color_read{Stage::ColorAttachmentOutput, Access::ColorAttachmentRead};
inline constexpr Scope color_write{Stage::ColorAttachmentOutput, Access::ColorAttachmentWrite};
inline constexpr Scope depth_read{fragment_tests, Access::DepthStencilAttachmentRead};
inline constexpr Scope depth_write{fragment_tests, Access::DepthStencilAttachmentWrite};
inline constexpr Scope indirect_read{Stage::DrawIndirect, Access::IndirectCommandRead};
inline constexpr Scope index_read{Stage::IndexInput, Access::IndexRead};
inline constexpr Scope attribute_read{Stage::VertexAttributeInput, Access::VertexAttributeRead};
inline constexpr Scope host_writing{Stage::Host, Access::HostWrite};
inline constexpr Scope host_reading{Stage::Host, Access::HostRead};

} // namespace barrier
