find_package(SPIRV-Tools REQUIRED)
pkg_check_modules(directx REQUIRED IMPORTED_TARGET GLOBAL DirectX-Headers)

barrier_add_library(recorder)
barrier_add_folders(barrier_recorder)
target_link_libraries(barrier_recorder
  PUBLIC barrier::format PkgConfig::directx
  PRIVATE barrier::sync PkgConfig::xxhash SPIRV-Tools-static Threads::Threads)
# Each dialect has its own meaning for names such as Barrier and Layout.
set_source_files_properties(d3d12.cpp evergine.cpp litefx.cpp
  internal/d3d12_rules.cpp internal/d3d12_values.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
