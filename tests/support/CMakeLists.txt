barrier_add_library(test_support run.cpp temp_folder.cpp)
set_target_properties(barrier_test_support PROPERTIES UNITY_BUILD ON)
target_link_libraries(barrier_test_support PRIVATE barrier::process)
target_compile_definitions(barrier_test_support
  PRIVATE BARRIER_TOOL="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/barrier-tool${CMAKE_EXECUTABLE_SUFFIX}")

barrier_add_library(sample_trace sample_trace.cpp)
barrier_add_shaders(barrier_sample_trace shaders/sample.comp shaders/sample.vert)
target_compile_options(barrier_sample_trace PRIVATE ${UNOPTIMIZED})
target_link_libraries(barrier_sample_trace PUBLIC barrier::format)

barrier_add_executable(long_trace long_trace.cpp)
target_compile_options(long_trace PRIVATE ${UNOPTIMIZED})
target_link_libraries(long_trace PRIVATE barrier::sample_trace)
set_target_properties(long_trace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# The benchmarks use it too. The property tests spend their time here, so it is optimized.
find_package(SPIRV-Tools REQUIRED)
barrier_add_library(scenarios)
barrier_add_folders(barrier_scenarios model scenario)
target_compile_options(barrier_scenarios PRIVATE -O1)
target_link_libraries(barrier_scenarios PUBLIC barrier::sync SPIRV-Tools-static)

# barrier_use_workshop(TARGET) gives a test what workshop/workshop.h needs.
function(barrier_use_workshop target)
  file(GLOB shaders CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/workshop/shaders/*)
  barrier_add_shaders(${target} ${shaders})
  target_link_libraries(${target} PRIVATE barrier::scenes barrier::sync)
endfunction()
