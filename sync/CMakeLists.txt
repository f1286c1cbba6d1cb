find_package(SPIRV-Tools REQUIRED)

barrier_add_library(sync
  pass_uses.cpp
  pipeline_uses.cpp
  shader_uses.cpp
  shuffle.cpp
  shuffle_units.cpp
  spirv_module.cpp
  uses.cpp
)
target_link_libraries(barrier_sync PUBLIC barrier::format PRIVATE SPIRV-Tools-static)
