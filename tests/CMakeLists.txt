find_package(GTest REQUIRED)
include(GoogleTest)

# A test that needs more than `./dev test` installs has one of these labels:
#   browser, windows (the cross compiler and Wine), programs (Debian's), conda (from conda-forge)

# Without inlining, a unit has more sections than mingw-w64's assembler can name.
set(UNOPTIMIZED $<IF:$<BOOL:${MINGW}>,-Og,-O0>)

# barrier_add_test(NAME SOURCE... [LABEL LABEL]) makes NAME_tests. Its sources compile as one
# unit, because GoogleTest's headers cost more to compile and to lint than the tests do.
function(barrier_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" LABEL "")
  barrier_add_executable(${name}_tests ${given_UNPARSED_ARGUMENTS})
  set_target_properties(${name}_tests PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(${name}_tests PRIVATE ${UNOPTIMIZED})
  target_link_libraries(${name}_tests PRIVATE barrier::test_support GTest::gmock_main)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(properties TIMEOUT 300)
  if(given_LABEL)
    list(APPEND properties LABELS ${given_LABEL})
  endif()
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES ${properties})
endfunction()

# Debian's own Python is the one that has Debian's selenium.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

set(TOOL_TEST_ENVIRONMENT
  BARRIER_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)

function(add_tool_test name script)
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${TOOL_TEST_ENVIRONMENT}")
endfunction()

set(LAVAPIPE_26 ${PROJECT_BINARY_DIR}/lavapipe-26/run)

function(add_lavapipe_26_test name)
  add_test(NAME ${name} COMMAND ${LAVAPIPE_26} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS conda)
endfunction()

add_subdirectory(support)
add_subdirectory(platform)
add_subdirectory(format)
add_subdirectory(sync)
add_subdirectory(capture/recorder)
add_subdirectory(capture/c)
add_subdirectory(windows)
# Those are what a build for Windows has. The tests in windows/ run them under Wine.
if(WIN32)
  return()
endif()
add_subdirectory(capture/d3d12)
add_subdirectory(printed_code)
add_subdirectory(capture/layer)
add_subdirectory(replay)
add_subdirectory(backends/vulkan)
add_subdirectory(backends/d3d12)
add_subdirectory(report)
add_subdirectory(cli)
add_subdirectory(walkthrough)
add_subdirectory(traces)
add_subdirectory(programs)
add_subdirectory(generated)
add_subdirectory(package)
add_subdirectory(fuzz)
add_tool_test(Lint.HoldsTheTreeToItsLayout ci/layout_test.py)
