find_package(SPIRV-Tools REQUIRED)

barrier_add_library(sync
  shader_uses.cpp
  shuffle.cpp
  shuffle_units.cpp
  spirv_module.cpp
)
target_link_libraries(barrier_sync PUBLIC barrier::format PRIVATE SPIRV-Tools-static)
