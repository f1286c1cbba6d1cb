find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
pkg_search_module(spirv_cross REQUIRED IMPORTED_TARGET spirv-cross-c-shared spirv-cross-c)

# Its objects become part of barrier::backends.
add_library(barrier_d3d12 OBJECT)
barrier_add_folders(barrier_d3d12)
barrier_set_options(barrier_d3d12)
target_link_libraries(barrier_d3d12 PRIVATE barrier::platform barrier::sync fmt::fmt
  PkgConfig::spirv_cross PkgConfig::xxhash SPIRV-Tools-opt Vulkan::Headers ${CMAKE_DL_LIBS})
if(NOT WIN32)
  find_path(DIRECTX_STUBS basetsd.h PATH_SUFFIXES wsl/stubs REQUIRED)
  target_include_directories(barrier_d3d12 SYSTEM PRIVATE ${DIRECTX_STUBS})
  # vkd3d's objects have no C++ type information.
  target_compile_options(barrier_d3d12 PRIVATE -fno-sanitize=vptr)
endif()
# The runtime takes most of a replay's time, and -O2 would double that of the build.
barrier_optimize(barrier_d3d12 -Og)
