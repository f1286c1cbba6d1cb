find_file(VOLK_SOURCE volk.c REQUIRED)
find_file(SPIRV_HEADER spirv.h PATH_SUFFIXES spirv_cross REQUIRED)

set(out ${BARRIER_GENERATED}/backends)
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/device/feature_tables.py)
file(MAKE_DIRECTORY ${out})
add_custom_command(OUTPUT ${out}/feature_rows.inc ${out}/capability_rows.inc ${out}/result_rows.inc
  ${out}/plain_extension_rows.inc ${out}/spirv_extension_rows.inc
  COMMAND Python3::Interpreter ${generator} ${NEWEST_VULKAN_REGISTRY} ${SPIRV_HEADER} ${out}
  DEPENDS ${generator} ${NEWEST_VULKAN_REGISTRY} ${SPIRV_HEADER} VERBATIM)

add_library(barrier_volk STATIC ${VOLK_SOURCE})
target_link_libraries(barrier_volk PUBLIC Vulkan::Headers PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(d3d12)

barrier_add_library(backends ${out}/feature_rows.inc backend.cpp)
barrier_add_folders(barrier_backends common vulkan)
barrier_add_shaders(barrier_backends vulkan/pipelines/relocate.comp)
target_link_libraries(barrier_backends PUBLIC barrier::format
  PRIVATE barrier::platform barrier::sync barrier_d3d12 barrier_volk)
