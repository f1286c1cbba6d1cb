barrier_add_executable(layer_scenarios
  scenarios/attachments.cpp
  scenarios/frames.cpp
  scenarios/gpu.cpp
  scenarios/indirection.cpp
  scenarios/main.cpp
  scenarios/memory.cpp
  scenarios/newer.cpp
  scenarios/ordering.cpp
  scenarios/other_devices.cpp
  scenarios/outsiders.cpp
  scenarios/pipelines.cpp
  scenarios/rays.cpp
  scenarios/shading.cpp
  scenarios/stress.cpp
)
file(GLOB shaders CONFIGURE_DEPENDS shaders/*)
barrier_add_shaders(layer_scenarios ${shaders})
target_compile_options(layer_scenarios PRIVATE -O0)
target_link_libraries(layer_scenarios
  PRIVATE barrier_newest_vulkan_headers Vulkan::Vulkan Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(layer_scenarios PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_library(layer_imitation MODULE imitation/imitation.cpp)
barrier_set_options(layer_imitation)
target_compile_options(layer_imitation PRIVATE -O0)
target_link_libraries(layer_imitation PRIVATE Vulkan::Headers)
set(imitation ${CMAKE_CURRENT_BINARY_DIR}/imitation)
set_target_properties(layer_imitation PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${imitation})
file(GENERATE OUTPUT ${imitation}/manifest.json INPUT imitation/manifest.json.in)

barrier_add_test(layer
  crash_test.cpp
  depth_formats_test.cpp
  frames_test.cpp
  lowering_test.cpp
  other_devices_test.cpp
  outsiders_test.cpp
  passes_test.cpp
  process_test.cpp
)
target_compile_definitions(layer_tests PRIVATE
  SCENARIOS="$<TARGET_FILE:layer_scenarios>"
  IMITATION="${imitation}"
  MANIFESTS="${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d")
target_link_libraries(layer_tests PRIVATE barrier::format barrier::sample_trace PkgConfig::xxhash)
add_dependencies(layer_tests barrier-tool layer_imitation layer_scenarios)

add_test(NAME Layer.RecordsOrReportsEveryCoreCommandThatIsNotHarmless
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/core_commands.py
    ${VULKAN_REGISTRY} $<TARGET_FILE:barrier-tool> $<TARGET_FILE:layer_scenarios>)
set_tests_properties(Layer.RecordsOrReportsEveryCoreCommandThatIsNotHarmless PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/capture/layer/generate)

foreach(scenario IN ITEMS bindless addresses meshes ray-queries ray-pipeline two-views)
  set(name Layer.RecordsAModernProgramThatReplaysToItsOwnBytes/${scenario})
  add_lavapipe_26_test(${name} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/modern_features.py
    $<TARGET_FILE:barrier-tool> $<TARGET_FILE:layer_scenarios> ${scenario})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/programs)
endforeach()

foreach(scenario IN ITEMS condition conversion descriptor-buffer feedback feedback-counter
    hidden-command host-copy libraries local-read maintenance matrix mutable shader-objects
    signal-from-outside sync-file)
  set(name Layer.RecordsANewerFeatureWhoseRaceIsFoundAndWhoseTwinIsClean/${scenario})
  add_lavapipe_26_test(${name} ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/newer_features.py
    $<TARGET_FILE:barrier-tool> $<TARGET_FILE:layer_scenarios> ${scenario})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/programs)
endforeach()

add_test(NAME Layer.LetsThroughTheExtensionsThatCannotAffectATrace
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/shown_extensions.py
    ${NEWEST_VULKAN_REGISTRY})
set_tests_properties(Layer.LetsThroughTheExtensionsThatCannotAffectATrace PROPERTIES
  ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/capture/layer/generate)
