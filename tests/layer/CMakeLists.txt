barrier_add_executable(layer_scenarios
  scenarios/gpu.cpp
  scenarios/main.cpp
  scenarios/memory.cpp
  scenarios/ordering.cpp
  scenarios/pipelines.cpp
  scenarios/stress.cpp
)
barrier_add_shaders(layer_scenarios
  shaders/cover.vert
  shaders/green.frag
  shaders/sum.comp
  shaders/swap.frag
)
target_compile_options(layer_scenarios PRIVATE -O0)
target_link_libraries(layer_scenarios PRIVATE Vulkan::Vulkan Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(layer_scenarios PROPERTIES
  UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

barrier_add_test(layer
  lowering_test.cpp
  process_test.cpp
)
target_compile_definitions(layer_tests PRIVATE
  SCENARIOS="$<TARGET_FILE:layer_scenarios>"
  MANIFESTS="${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d")
target_link_libraries(layer_tests PRIVATE barrier::format)
add_dependencies(layer_tests barrier-tool layer_scenarios)

add_test(NAME Layer.RecordsOrReportsEveryCoreCommandThatIsNotHarmless
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/core_commands.py
    ${VULKAN_REGISTRY} $<TARGET_FILE:barrier-tool> $<TARGET_FILE:layer_scenarios>)
set_tests_properties(Layer.RecordsOrReportsEveryCoreCommandThatIsNotHarmless PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/capture/layer/generate)
