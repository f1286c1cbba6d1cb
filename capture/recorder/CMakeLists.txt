pkg_check_modules(spirv_cross REQUIRED IMPORTED_TARGET spirv-cross-c-shared)
pkg_check_modules(directx REQUIRED IMPORTED_TARGET DirectX-Headers)

barrier_add_library(recorder
  command_buffer.cpp
  d3d12.cpp
  derived.cpp
  descriptions.cpp
  evergine.cpp
  litefx.cpp
  recorder.cpp
  internal/d3d12_rules.cpp
  internal/d3d12_values.cpp
  internal/device.cpp
  internal/encoder.cpp
  internal/encoder_passes.cpp
  internal/encoder_rays.cpp
  internal/lowering.cpp
  internal/resource.cpp
  internal/resource_set.cpp
  internal/shader_interface.cpp
  internal/usage.cpp
)
target_link_libraries(barrier_recorder
  PUBLIC barrier::format PkgConfig::directx
  PRIVATE barrier::sync PkgConfig::spirv_cross Threads::Threads)

# The headers take longer to compile than most of these files do.
set_target_properties(barrier_recorder PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(command_buffer.cpp derived.cpp descriptions.cpp recorder.cpp
  PROPERTIES UNITY_GROUP calls)
set_source_files_properties(
  internal/device.cpp internal/encoder.cpp internal/encoder_passes.cpp internal/encoder_rays.cpp
  internal/lowering.cpp internal/resource.cpp internal/resource_set.cpp
  internal/shader_interface.cpp internal/usage.cpp
  PROPERTIES UNITY_GROUP internal)
