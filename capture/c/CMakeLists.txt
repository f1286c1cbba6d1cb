add_library(barrier_c SHARED)
add_library(barrier::c ALIAS barrier_c)
barrier_add_folders(barrier_c)
barrier_set_options(barrier_c)
barrier_optimize(barrier_c -O1)
target_compile_definitions(barrier_c PRIVATE BARRIER_BUILDING_C_API)
target_link_libraries(barrier_c PRIVATE barrier::interposer)
# Its users need neither C++ nor the project's other headers.
configure_file(barrier.h ${PROJECT_BINARY_DIR}/include/barrier/barrier.h COPYONLY)
set_target_properties(barrier_c PROPERTIES OUTPUT_NAME barrier EXPORT_NAME c SOVERSION 1
  INTERFACE_COMPILE_FEATURES ""
  INTERFACE_INCLUDE_DIRECTORIES $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
  INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "")
if(WIN32)
  set_target_properties(barrier_c PROPERTIES PREFIX "")
else()
  barrier_export_only(barrier_c exports.map)
endif()
