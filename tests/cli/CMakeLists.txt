barrier_add_test(cli
  bad_input_test.cpp
  check_test.cpp
  commands_test.cpp
  compare_test.cpp
  diff_test.cpp
  interruption_test.cpp
  output_files_test.cpp
  report_text_test.cpp
  suite_test.cpp
  trim_test.cpp
  warnings_test.cpp
)
find_package(pugixml REQUIRED)
target_link_libraries(cli_tests PRIVATE
  barrier::report barrier::sample_trace barrier::scenarios pugixml::pugixml)
target_compile_definitions(cli_tests PRIVATE
  BARRIER_TOOL_FILE="$<TARGET_FILE:barrier-tool>"
  LONG_TRACE="$<TARGET_FILE:long_trace>"
  BARRIER_SCHEMA="${PROJECT_SOURCE_DIR}/format/trace.fbs")
add_dependencies(cli_tests barrier-tool long_trace)

barrier_add_executable(job_program job_program.cpp)
set_target_properties(job_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(job_program PRIVATE -O0)
target_link_libraries(job_program PRIVATE barrier::replay)
target_compile_definitions(cli_tests PRIVATE JOB_PROGRAM="$<TARGET_FILE:job_program>")
add_dependencies(cli_tests job_program)

# Three builds of one program, for the tests of call sites.
function(add_wrapper_program build)
  barrier_add_executable(wrapper_${build} wrapper_program.cpp)
  set_target_properties(wrapper_${build} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(wrapper_${build} PRIVATE ${ARGN})
  target_link_libraries(wrapper_${build} PRIVATE Vulkan::Vulkan)
  string(TOUPPER ${build} name)
  target_compile_definitions(cli_tests PRIVATE WRAPPER_${name}="$<TARGET_FILE:wrapper_${build}>")
  add_dependencies(cli_tests wrapper_${build})
endfunction()
add_wrapper_program(plain -g -O0)
add_wrapper_program(moved -g -O2 -fno-optimize-sibling-calls -DMOVED_LINES)
add_wrapper_program(bare -g0 -O0)
target_compile_definitions(cli_tests PRIVATE
  WRAPPER_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/wrapper_program.cpp")

add_tool_test(Advise.ProvedChangesAndShortText advise_test.py)
add_tool_test(Gate.NoFalsePassAndNothingLost gate_test.py)
