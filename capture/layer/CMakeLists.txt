set(out ${BARRIER_GENERATED}/capture/layer)
set(generators ${CMAKE_CURRENT_SOURCE_DIR}/generate)
set(generated ${out}/hooks.h ${out}/entry_points.cpp ${out}/feature_rows.inc ${out}/extension_rows.inc
  ${out}/spirv_extension_rows.inc)
find_file(SPIRV_GRAMMAR spirv.core.grammar.json PATH_SUFFIXES spirv/unified1 REQUIRED)
set(readable_spirv ${SPIRV_GRAMMAR} ${PROJECT_SOURCE_DIR}/format/newer_spirv.cpp)
file(GLOB scripts ${generators}/*.py)
file(MAKE_DIRECTORY ${out})
add_custom_command(OUTPUT ${generated}
  COMMAND Python3::Interpreter -B ${generators}/entry_points.py ${NEWEST_VULKAN_REGISTRY} ${out}
    ${readable_spirv}
  DEPENDS ${scripts} ${NEWEST_VULKAN_REGISTRY} ${readable_spirv} VERBATIM)

add_library(barrier_layer MODULE ${generated})
barrier_add_folders(barrier_layer)
barrier_set_options(barrier_layer)
target_compile_definitions(barrier_layer PRIVATE VK_NO_PROTOTYPES BARRIER_VERSION="${PROJECT_VERSION}")
target_link_libraries(barrier_layer
  PRIVATE barrier_newest_vulkan_headers barrier::capture_common PkgConfig::xxhash Threads::Threads)
set_target_properties(barrier_layer PROPERTIES OUTPUT_NAME VkLayer_barrier_capture
  LIBRARY_OUTPUT_DIRECTORY $<1:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}>)
if(WIN32)
  set_target_properties(barrier_layer PROPERTIES PREFIX "")
  set(library_path [[..\\..\\..\\lib\\VkLayer_barrier_capture.dll]])
else()
  barrier_export_only(barrier_layer exports.map)
  set(library_path ../../../lib/libVkLayer_barrier_capture.so)
endif()

configure_file(manifest.json.in
  ${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d/VkLayer_barrier_capture.json @ONLY)
