barrier_add_library(interposer)
barrier_add_folders(barrier_interposer objects play hooks)
target_compile_definitions(barrier_interposer PRIVATE BARRIER_VERSION="${PROJECT_VERSION}")
target_link_libraries(barrier_interposer PUBLIC barrier::capture_common barrier::recorder
  PRIVATE PkgConfig::xxhash)
# A hundred hooks are mostly templates, and a lock costs each more than its code does.
barrier_optimize(barrier_interposer -O1)

add_library(barrier_d3d12_capture MODULE)
barrier_set_options(barrier_d3d12_capture)
target_link_libraries(barrier_d3d12_capture PRIVATE barrier::interposer)
set_target_properties(barrier_d3d12_capture PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/barrier-tool>)
if(WIN32)
  target_sources(barrier_d3d12_capture PRIVATE entry_windows.cpp d3d12.def)
  set_target_properties(barrier_d3d12_capture PROPERTIES PREFIX "" OUTPUT_NAME barrier_d3d12)
else()
  target_sources(barrier_d3d12_capture PRIVATE entry_linux.cpp)
  barrier_export_only(barrier_d3d12_capture exports.map)
endif()
