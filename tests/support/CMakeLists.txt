barrier_add_library(test_support run.cpp temp_folder.cpp)
set_target_properties(barrier_test_support PROPERTIES UNITY_BUILD ON)
target_compile_definitions(barrier_test_support
  PRIVATE BARRIER_TOOL="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/barrier-tool")
