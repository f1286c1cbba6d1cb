# The scenes, and the program that records them. The traces that it writes are committed; after a
# change to a scene, build the target update-traces.

set(shaders
  bake.comp
  blur.comp
  chain.comp
  composite.frag
  cube_face.frag
  cull.comp
  daylight.frag
  downsample.comp
  field.frag
  field.mesh
  field.task
  follow.comp
  fractal.comp
  fullscreen.vert
  gbuffer.frag
  lamps.frag
  link.comp
  materials.frag
  mirrors.frag
  occlusion.comp
  particles.comp
  particles.frag
  particles.vert
  pillars.vert
  place.comp
  recolor.frag
  relink.comp
  shadowed.frag
  sunlight.rchit
  sunlight.rgen
  sunlight.rmiss
  sunset.frag
  tinted.frag
  tonemap.frag
  upsample.comp
  water.frag
  water.vert
)

barrier_add_library(scenes
  scenes.cpp
  scenes/addresses.cpp
  scenes/aliasing.cpp
  scenes/async.cpp
  scenes/bindless.cpp
  scenes/bloom.cpp
  scenes/chains.cpp
  scenes/compute_present.cpp
  scenes/cubemap.cpp
  scenes/deferred.cpp
  scenes/frame.cpp
  scenes/meshlets.cpp
  scenes/particles.cpp
  scenes/props.cpp
  scenes/ray_shadows.cpp
  scenes/shadows.cpp
  scenes/stencil.cpp
)
# Each scene runs for milliseconds, so optimizing it would only slow the build.
target_compile_options(barrier_scenes PRIVATE -O0)
# The Recorder's headers take longer to compile than a scene does.
set_target_properties(barrier_scenes PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(barrier_scenes PUBLIC barrier::recorder)

# shaders.h holds shaders/NAME.STAGE as the array shaders::NAME_STAGE.
set(arrays "")
foreach(shader IN LISTS shaders)
  barrier_add_shaders(barrier_scenes shaders/${shader})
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
