find_package(SPIRV-Tools REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
barrier_add_library(sync ${sources})
target_link_libraries(barrier_sync PUBLIC barrier::format PRIVATE SPIRV-Tools-static)
