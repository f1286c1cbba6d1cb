find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
pkg_check_modules(spirv_cross REQUIRED IMPORTED_TARGET spirv-cross-c-shared)
find_path(DIRECTX_STUBS basetsd.h PATH_SUFFIXES wsl/stubs REQUIRED)

# What needs no device: steps, barriers, their rules and their listing.
set(planning
  barrier_text.cpp listing.cpp lowering.cpp planner.cpp resources.cpp rules.cpp rules_enhanced.cpp
  rules_legacy.cpp slots.cpp states.cpp translator.cpp translator_copies.cpp translator_refused.cpp
  translator_shaders.cpp translator_targets.cpp)
set(shaders
  blit_shaders.cpp flat_spirv.cpp hlsl_cross.cpp hlsl_entry.cpp hlsl_loops.cpp hlsl_resources.cpp
  shader_cache.cpp)
set(running
  batch.cpp d3d12_backend.cpp device.cpp dxgi_formats.cpp encoder.cpp encoder_shaders.cpp
  executor.cpp fixed_function.cpp memory.cpp pipelines.cpp timer.cpp views.cpp)
if(WIN32)
  list(APPEND shaders platform_windows.cpp)
else()
  list(APPEND shaders platform_linux.cpp)
endif()

# Its objects become part of barrier::backends.
add_library(barrier_d3d12 OBJECT ${planning} ${shaders} ${running})
barrier_set_options(barrier_d3d12)
target_link_libraries(barrier_d3d12 PRIVATE barrier::sync fmt::fmt PkgConfig::spirv_cross
  PkgConfig::xxhash SPIRV-Tools-opt Vulkan::Headers ${CMAKE_DL_LIBS})
if(NOT WIN32)
  target_include_directories(barrier_d3d12 SYSTEM PRIVATE ${DIRECTX_STUBS})
  # vkd3d's objects have no C++ type information.
  target_compile_options(barrier_d3d12 PRIVATE -fno-sanitize=vptr)
endif()
# The runtime takes most of a replay's time, and -O2 would double that of the build.
target_compile_options(barrier_d3d12 PRIVATE -Og)

set_target_properties(barrier_d3d12 PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(group planning shaders running)
  set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
