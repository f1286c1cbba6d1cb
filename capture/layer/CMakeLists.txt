set(out ${BARRIER_GENERATED}/capture/layer)
set(generators ${CMAKE_CURRENT_SOURCE_DIR}/generate)
set(generated ${out}/hooks.h ${out}/entry_points.cpp ${out}/feature_rows.inc ${out}/extension_rows.inc)
file(MAKE_DIRECTORY ${out})
add_custom_command(OUTPUT ${generated}
  COMMAND Python3::Interpreter -B ${generators}/entry_points.py ${VULKAN_REGISTRY} ${out}
  DEPENDS ${generators}/entry_points.py ${generators}/modelled.py ${VULKAN_REGISTRY} VERBATIM)

add_library(barrier_layer MODULE
  ${generated}
  barriers.cpp
  call_sites.cpp
  capture.cpp
  command_buffers.cpp
  descriptors.cpp
  device_writes.cpp
  draws.cpp
  fold_state.cpp
  frame_hashes.cpp
  graphics_state.cpp
  hiding.cpp
  host_memory.cpp
  host_waits.cpp
  loader_interface.cpp
  memory.cpp
  names.cpp
  pipelines.cpp
  queries.cpp
  queues.cpp
  ray_tracing.cpp
  render_pass_objects.cpp
  render_passes.cpp
  resources.cpp
  structures.cpp
  swapchains.cpp
  touches.cpp
  trace_file.cpp
  transfers.cpp
)
barrier_set_options(barrier_layer)
target_compile_definitions(barrier_layer PRIVATE VK_NO_PROTOTYPES BARRIER_VERSION="${PROJECT_VERSION}")
target_link_libraries(barrier_layer
  PRIVATE barrier::format barrier::sync Vulkan::Headers PkgConfig::xxhash Threads::Threads)
# nodelete: the layer ends its traces when the process exits, after the loader has let go of it.
target_link_options(barrier_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:-z,defs)
# The files share most of what they compile: the trace's variants and Vulkan's header.
set_target_properties(barrier_layer PROPERTIES
  OUTPUT_NAME VkLayer_barrier_capture UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)

configure_file(manifest.json.in
  ${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d/VkLayer_barrier_capture.json @ONLY)
