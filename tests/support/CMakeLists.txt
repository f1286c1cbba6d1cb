barrier_add_library(test_support run.cpp temp_folder.cpp)
set_target_properties(barrier_test_support PROPERTIES UNITY_BUILD ON)
target_compile_definitions(barrier_test_support
  PRIVATE BARRIER_TOOL="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/barrier-tool")

barrier_add_library(sample_trace sample_trace.cpp)
barrier_add_shaders(barrier_sample_trace shaders/sample.comp shaders/sample.vert)
target_compile_options(barrier_sample_trace PRIVATE -O0)
target_link_libraries(barrier_sample_trace PUBLIC barrier::format)
