# Another project, which records a trace on each run of its tests.
cmake_minimum_required(VERSION 3.25)
project(engine CXX)

if(CHECKOUT)
  include(FetchContent)
  FetchContent_Declare(barrier-tool SOURCE_DIR ${CHECKOUT})
  FetchContent_MakeAvailable(barrier-tool)
else()
  find_package(barrier-tool 0.1 REQUIRED)
endif()

add_executable(engine engine.cpp)
target_link_libraries(engine PRIVATE barrier::recorder)

enable_testing()
barrier_add_suite(Frames suite ENVIRONMENT ENGINE=$<TARGET_FILE:engine>)
