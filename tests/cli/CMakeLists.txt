barrier_add_test(cli
  bad_input_test.cpp
  commands_test.cpp
  compare_test.cpp
  diff_test.cpp
  output_files_test.cpp
  report_text_test.cpp
  suite_test.cpp
  trim_test.cpp
)
target_link_libraries(cli_tests PRIVATE barrier::report barrier::sample_trace)
target_compile_definitions(cli_tests PRIVATE
  BARRIER_TOOL_FILE="$<TARGET_FILE:barrier-tool>"
  BARRIER_SCHEMA="${PROJECT_SOURCE_DIR}/format/trace.fbs")
add_dependencies(cli_tests barrier-tool)
