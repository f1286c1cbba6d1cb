barrier_add_test(recorder
  d3d12_cases_test.cpp
  d3d12_enhanced_test.cpp
  d3d12_legacy_test.cpp
  d3d12_test.cpp
  engine_calls_test.cpp
  evergine_test.cpp
  litefx_test.cpp
  recorder_test.cpp
  scenes_test.cpp
  weakened_scenes_test.cpp
)
barrier_add_shaders(recorder_tests
  shaders/count.comp
  shaders/inspect.comp
  shaders/load.comp
  shaders/paint.comp
  shaders/peek.comp
)
target_link_libraries(recorder_tests
  PRIVATE barrier::process barrier::scenes barrier::replay barrier::scenarios)

# It only has to compile.
barrier_add_library(after_system_headers after_system_headers.cpp)
target_compile_options(barrier_after_system_headers PRIVATE -O0)
target_link_libraries(barrier_after_system_headers PRIVATE barrier::recorder)

# The manual's example is built from the manual itself.
set(manual ${PROJECT_SOURCE_DIR}/docs/recording.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
foreach(language IN ITEMS glsl cpp)
  string(REGEX MATCH "```${language}\n([^`]*)```" block "${text}")
  set(${language} "${CMAKE_MATCH_1}")
endforeach()
file(CONFIGURE OUTPUT rings.comp CONTENT "@glsl@" @ONLY)
file(CONFIGURE OUTPUT first_trace.cpp CONTENT "@cpp@" @ONLY)
barrier_add_executable(first_trace ${CMAKE_CURRENT_BINARY_DIR}/first_trace.cpp)
barrier_add_shaders(first_trace ${CMAKE_CURRENT_BINARY_DIR}/rings.comp)
target_link_libraries(first_trace PRIVATE barrier::recorder)
set_target_properties(first_trace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_dependencies(recorder_tests first_trace)
target_compile_definitions(recorder_tests PRIVATE
  TRACES_FOLDER="${PROJECT_SOURCE_DIR}/traces" FIRST_TRACE_PROGRAM="$<TARGET_FILE:first_trace>")
