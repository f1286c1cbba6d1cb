# The scenes, and the program that records them. The traces that it writes are committed; after a
# change to a scene, build the target update-traces.

set(shaders
  composite.frag
  downsample.comp
  fullscreen.vert
  sunset.frag
  upsample.comp
)

barrier_add_library(scenes
  scenes.cpp
  scenes/bloom.cpp
)
target_link_libraries(barrier_scenes PUBLIC barrier::recorder)

# shaders.h holds shaders/NAME.STAGE as the array shaders::NAME_STAGE.
set(arrays "")
foreach(shader IN LISTS shaders)
  barrier_add_shaders(barrier_scenes shaders/${shader})
  string(MAKE_C_IDENTIFIER ${shader} name)
  string(APPEND arrays "inline constexpr std::uint32_t ${name}[] = {\n#include \"${shader}.inc\"\n};\n")
endforeach()
file(CONFIGURE OUTPUT ${BARRIER_GENERATED}/traces/shaders.h
  CONTENT "#pragma once\n#include <cstdint>\nnamespace barrier::scenes::shaders {\n${arrays}}\n")

# Call sites are relative to the repository, whichever way the compiler was given the file.
cmake_path(RELATIVE_PATH PROJECT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_BINARY_DIR} OUTPUT_VARIABLE up)
target_compile_options(barrier_scenes PRIVATE
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= -fmacro-prefix-map=${up}/=)

barrier_add_executable(record-scenes main.cpp)
target_link_libraries(record-scenes PRIVATE barrier::scenes)

add_custom_target(update-traces COMMAND record-scenes ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
