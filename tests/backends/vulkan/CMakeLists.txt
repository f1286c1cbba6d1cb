add_library(failing_device MODULE failing_device.cpp)
barrier_set_options(failing_device)
target_link_libraries(failing_device PRIVATE Vulkan::Headers)
set_target_properties(failing_device PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

set(sources failing_device_test.cpp)
find_program(MICROMAMBA micromamba)
if(MICROMAMBA OR DEFINED ENV{CI})
  list(APPEND sources modern_features_test.cpp)
else()
  message(NOTICE "The replays on lavapipe 26 are left out: it needs micromamba to install it")
endif()

barrier_add_test(vulkan ${sources})
barrier_use_workshop(vulkan_tests)
target_link_libraries(vulkan_tests PRIVATE barrier::sample_trace)
target_compile_definitions(vulkan_tests PRIVATE
  FAILING_DEVICE="$<TARGET_FILE:failing_device>"
  LAVAPIPE_26="${PROJECT_BINARY_DIR}/lavapipe-26/run"
  SCENES_FOLDER="${PROJECT_SOURCE_DIR}/traces"
  TOOL="$<TARGET_FILE:barrier-tool>")
add_dependencies(vulkan_tests barrier-tool failing_device)
