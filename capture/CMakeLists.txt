find_package(FlatBuffers REQUIRED)

add_subdirectory(recorder)

barrier_add_library(capture_common)
barrier_add_folders(barrier_capture_common common)
target_link_libraries(barrier_capture_common PUBLIC barrier::format barrier::platform barrier::sync)

add_subdirectory(layer)
add_subdirectory(d3d12)
add_subdirectory(c)

barrier_add_library(launch launch.cpp run_folder.cpp)
target_link_libraries(barrier_launch PRIVATE barrier::format barrier::process)
target_compile_definitions(barrier_launch PRIVATE BARRIER_LAYER_FILE="$<TARGET_FILE_NAME:barrier_layer>"
  BARRIER_INTERPOSER_FILE="$<TARGET_FILE_NAME:barrier_d3d12_capture>")
add_dependencies(barrier_launch barrier_layer barrier_d3d12_capture)
