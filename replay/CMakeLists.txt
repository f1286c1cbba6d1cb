find_package(nlohmann_json REQUIRED)
find_package(tinyexr REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
barrier_add_library(replay ${sources})
target_link_libraries(barrier_replay PUBLIC barrier::backends)
target_link_libraries(barrier_replay PRIVATE barrier::sync PkgConfig::spng PkgConfig::xxhash tinyexr::tinyexr
  nlohmann_json::nlohmann_json)
barrier_compile_together(barrier_replay 16)
