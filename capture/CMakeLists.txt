add_subdirectory(recorder)
add_subdirectory(layer)

barrier_add_library(launch launch.cpp run_folder.cpp)
target_link_libraries(barrier_launch PRIVATE barrier::format barrier::process)
add_dependencies(barrier_launch barrier_layer)
