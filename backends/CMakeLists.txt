find_file(VOLK_SOURCE volk.c REQUIRED)
find_file(SPIRV_HEADER spirv.h PATH_SUFFIXES spirv_cross REQUIRED)

set(out ${BARRIER_GENERATED}/backends)
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/feature_tables.py)
file(MAKE_DIRECTORY ${out})
add_custom_command(OUTPUT ${out}/feature_rows.inc ${out}/capability_rows.inc ${out}/result_rows.inc
  COMMAND Python3::Interpreter ${generator} ${VULKAN_REGISTRY} ${SPIRV_HEADER} ${out}
  DEPENDS ${generator} ${VULKAN_REGISTRY} ${SPIRV_HEADER} VERBATIM)

add_library(barrier_volk STATIC ${VOLK_SOURCE})
target_link_libraries(barrier_volk PUBLIC Vulkan::Headers PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(d3d12)

include(vulkan/sources.cmake)
barrier_add_library(backends
  ${out}/feature_rows.inc
  backend.cpp
  shader_interface.cpp
  time_sheet.cpp
  ${vulkan_sources}
)
target_link_libraries(barrier_backends PUBLIC barrier::format PRIVATE barrier::sync barrier_d3d12 barrier_volk)
# The trace's types and Vulkan's headers take longer to compile than these files do.
set_target_properties(barrier_backends PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
