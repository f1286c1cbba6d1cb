find_package(SPIRV-Tools REQUIRED)

barrier_add_library(sync)
barrier_add_folders(barrier_sync)
target_link_libraries(barrier_sync PUBLIC barrier::format PRIVATE barrier::platform SPIRV-Tools-static)
