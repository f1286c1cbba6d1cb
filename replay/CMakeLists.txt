find_package(nlohmann_json REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(tinyexr REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

barrier_add_library(replay)
barrier_add_folders(barrier_replay)
target_link_libraries(barrier_replay PUBLIC barrier::backends)
target_link_libraries(barrier_replay PRIVATE barrier::process barrier::sync PkgConfig::spng
  PkgConfig::xxhash nlohmann_json::nlohmann_json SPIRV-Tools-opt
  # Debian's name for it, or else vcpkg's.
  $<IF:$<TARGET_EXISTS:tinyexr::tinyexr>,tinyexr::tinyexr,unofficial::tinyexr::tinyexr>)
