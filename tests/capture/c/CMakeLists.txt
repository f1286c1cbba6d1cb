add_executable(c_frame frame.c)
barrier_add_shaders(c_frame ../recorder/shaders/paint.comp ../recorder/shaders/peek.comp)
target_link_libraries(c_frame PRIVATE barrier::c)
target_compile_options(c_frame PRIVATE -Wall -Wextra -Wpedantic)
set_target_properties(c_frame PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF
  COMPILE_WARNING_AS_ERROR ${BARRIER_WARNINGS_AS_ERRORS}
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set_target_properties(c_frame PROPERTIES LINKER_LANGUAGE CXX)
endif()
if(WIN32)
  return()
endif()

barrier_add_test(c_api calls_test.cpp)
target_link_libraries(c_api_tests PRIVATE barrier::c barrier::sync)

add_tool_test(CApi.FindsTheMissingBarrierOfACProgram languages_test.py C)
add_tool_test(CApi.FindsTheMissingBarrierOfACSharpProgram languages_test.py CSharp)
set_tests_properties(CApi.FindsTheMissingBarrierOfACSharpProgram PROPERTIES LABELS programs)
