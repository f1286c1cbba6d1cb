cmake_minimum_required(VERSION 3.25)
project(barrier-tool VERSION 0.1.0 LANGUAGES C CXX)

option(BARRIER_BUILD_TESTS "Build the tests, scenes and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BARRIER_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(BARRIER_FUZZ "Build the fuzzers" OFF)

include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(format)
add_subdirectory(sync)
add_subdirectory(capture)
add_subdirectory(backends)
add_subdirectory(replay)
add_subdirectory(report)
add_subdirectory(cli)

if(BARRIER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(traces)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

if(BARRIER_FUZZ AND EXISTS ${PROJECT_SOURCE_DIR}/fuzz)
  add_subdirectory(fuzz)
endif()
