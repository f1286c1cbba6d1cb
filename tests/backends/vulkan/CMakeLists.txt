add_library(failing_device MODULE failing_device.cpp)
barrier_set_options(failing_device)
target_link_libraries(failing_device PRIVATE Vulkan::Headers)
set_target_properties(failing_device PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

barrier_add_test(vulkan failing_device_test.cpp)
target_link_libraries(vulkan_tests PRIVATE barrier::sample_trace)
target_compile_definitions(vulkan_tests PRIVATE FAILING_DEVICE="$<TARGET_FILE:failing_device>")
add_dependencies(vulkan_tests barrier-tool failing_device)

barrier_add_test(modern_features modern_features_test.cpp LABEL conda)
barrier_use_workshop(modern_features_tests)
target_compile_definitions(modern_features_tests PRIVATE
  LAVAPIPE_26="${LAVAPIPE_26}"
  SCENES_FOLDER="${PROJECT_SOURCE_DIR}/traces"
  TOOL="$<TARGET_FILE:barrier-tool>")
add_dependencies(modern_features_tests barrier-tool)
