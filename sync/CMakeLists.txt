find_package(SPIRV-Tools REQUIRED)

barrier_add_library(sync
  actors.cpp
  barrier_code.cpp
  barrier_faults.cpp
  check.cpp
  clock.cpp
  findings.cpp
  hazard_log.cpp
  memory_state.cpp
  missing_dependency.cpp
  pass_uses.cpp
  pipeline_uses.cpp
  scopes.cpp
  shader_uses.cpp
  shuffle.cpp
  shuffle_units.cpp
  spirv_module.cpp
  subresources.cpp
  timeline.cpp
  tracker.cpp
  tracker_accesses.cpp
  tracker_barriers.cpp
  tracker_host.cpp
  uses.cpp
)
target_link_libraries(barrier_sync PUBLIC barrier::format PRIVATE SPIRV-Tools-static)
