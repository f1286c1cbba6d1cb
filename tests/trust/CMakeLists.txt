barrier_add_executable(long_trace long_trace.cpp)
target_compile_options(long_trace PRIVATE -O0)
target_link_libraries(long_trace PRIVATE barrier::sample_trace)
set_target_properties(long_trace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_library(failing_device MODULE failing_device.cpp)
barrier_set_options(failing_device)
target_link_libraries(failing_device PRIVATE Vulkan::Headers)
set_target_properties(failing_device PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

barrier_add_test(trust
  failing_device_test.cpp
  interruption_test.cpp
  trim_finding_test.cpp
  trim_submissions_test.cpp
)
target_link_libraries(trust_tests PRIVATE barrier::replay barrier::sample_trace barrier::scenarios)
target_compile_definitions(trust_tests PRIVATE
  FAILING_DEVICE="$<TARGET_FILE:failing_device>"
  LONG_TRACE="$<TARGET_FILE:long_trace>"
  TOOL="$<TARGET_FILE:barrier-tool>")
add_dependencies(trust_tests barrier-tool failing_device long_trace)

file(GLOB scenes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/traces/*.fbs)
set(modern_scenes addresses.fbs bindless.fbs meshlets.fbs ray-shadows.fbs)
list(TRANSFORM modern_scenes PREPEND ${PROJECT_SOURCE_DIR}/traces/)
list(REMOVE_ITEM scenes ${modern_scenes})
set(copies ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/copies.py $<TARGET_FILE:barrier-tool>)
add_test(NAME Scenes.SurviveTheTextFormAndTrimming COMMAND ${copies} ${scenes})

find_program(MICROMAMBA micromamba)
if(MICROMAMBA OR DEFINED ENV{CI})
  add_test(NAME ModernScenes.SurviveTheTextFormAndTrimming
    COMMAND ${PROJECT_BINARY_DIR}/lavapipe-26/run ${copies} ${modern_scenes})
else()
  message(NOTICE "Trimming the modern scenes is left out: micromamba installs their lavapipe 26")
endif()

add_test(NAME FuzzFindings.AreCheckedAndOptimized
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/findings.py $<TARGET_FILE:barrier-tool>)
