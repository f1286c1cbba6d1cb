# The scenes, and the program that records them. The traces that it writes are committed; after a
# change to a scene, build the target update-traces.

file(GLOB_RECURSE shaders CONFIGURE_DEPENDS shaders/*)
list(FILTER shaders EXCLUDE REGEX "\\.glsl$")

barrier_add_library(scenes scenes.cpp)
barrier_add_folders(barrier_scenes scenes)
# Each scene runs for milliseconds, so optimizing it would only slow the build.
target_compile_options(barrier_scenes PRIVATE -O0)
target_link_libraries(barrier_scenes PUBLIC barrier::recorder)

# shaders.h holds each NAME.STAGE as the array shaders::NAME_STAGE.
set(arrays "")
barrier_add_shaders(barrier_scenes ${shaders})
foreach(shader IN LISTS shaders)
  cmake_path(GET shader FILENAME shader)
  string(MAKE_C_IDENTIFIER ${shader} name)
  string(APPEND arrays "inline constexpr std::uint32_t ${name}[] = {\n#include \"${shader}.inc\"\n};\n")
endforeach()
target_include_directories(barrier_scenes SYSTEM PUBLIC ${BARRIER_GENERATED}/shaders/barrier_scenes)
file(CONFIGURE OUTPUT ${BARRIER_GENERATED}/traces/shaders.h
  CONTENT "#pragma once\n#include <cstdint>\nnamespace barrier::scenes::shaders {\n${arrays}}\n")

# Call sites are relative to the repository, whichever way the compiler was given the file.
cmake_path(RELATIVE_PATH PROJECT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_BINARY_DIR} OUTPUT_VARIABLE up)
target_compile_options(barrier_scenes PRIVATE
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= -fmacro-prefix-map=${up}/=)

barrier_add_executable(record-scenes main.cpp)
target_link_libraries(record-scenes PRIVATE barrier::scenes)

add_custom_target(update-traces COMMAND record-scenes ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
