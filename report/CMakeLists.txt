find_package(FlatBuffers REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
barrier_add_library(report ${sources})
target_link_libraries(barrier_report
  PUBLIC barrier::replay
  PRIVATE flatbuffers::flatbuffers nlohmann_json::nlohmann_json PkgConfig::libdw PkgConfig::xxhash)
set_source_files_properties(sarif.cpp PROPERTIES
  COMPILE_DEFINITIONS BARRIER_VERSION="${PROJECT_VERSION}")
