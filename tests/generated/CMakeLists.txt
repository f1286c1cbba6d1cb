barrier_add_executable(script_player
  player/main.cpp
  player/objects.cpp
  player/ordering.cpp
  player/passes.cpp
  player/work.cpp
)
file(GLOB shaders CONFIGURE_DEPENDS shaders/*)
barrier_add_shaders(script_player ${shaders})
target_compile_options(script_player PRIVATE -O0)
target_link_libraries(script_player PRIVATE Vulkan::Vulkan)
set_target_properties(script_player PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_lavapipe_26_test(Generated.ProgramsAreJudgedByTheSpecificationAndOptimizedSafely
  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
  $<TARGET_FILE:barrier-tool> $<TARGET_FILE:script_player>)
