# The code that the tool prints is compiled, against the real headers, and then run.
barrier_add_library(code_samples samples.cpp)
target_compile_options(barrier_code_samples PRIVATE -O0)
target_link_libraries(barrier_code_samples PUBLIC barrier::scenes barrier::sync)
target_compile_definitions(barrier_code_samples PUBLIC TRACES_FOLDER="${PROJECT_SOURCE_DIR}/traces")

barrier_add_executable(print_samples print_samples.cpp)
target_compile_options(print_samples PRIVATE -O0)
target_link_libraries(print_samples PRIVATE barrier::code_samples)
set_target_properties(print_samples PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

file(GLOB scenes ${PROJECT_SOURCE_DIR}/traces/*.fbs)
add_custom_command(OUTPUT printed.cpp COMMAND print_samples printed.cpp DEPENDS print_samples ${scenes})

barrier_add_test(printed_code printed_code_test.cpp ${CMAKE_CURRENT_BINARY_DIR}/printed.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/printed.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(printed_code_tests PRIVATE VK_ENABLE_BETA_EXTENSIONS)
target_link_libraries(printed_code_tests PRIVATE barrier::code_samples)
