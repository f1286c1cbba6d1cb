find_package(FlatBuffers REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)

barrier_add_library(report
  baseline.cpp
  check_report.cpp
  diff_report.cpp
  field_text.cpp
  finding_keys.cpp
  findings_report.cpp
  json.cpp
  listing.cpp
  module_symbols.cpp
  replay_report.cpp
  sarif.cpp
  suite_report.cpp
  summary.cpp
  symbols.cpp
  text.cpp
)
target_link_libraries(barrier_report
  PUBLIC barrier::replay
  PRIVATE flatbuffers::flatbuffers nlohmann_json::nlohmann_json PkgConfig::libdw PkgConfig::xxhash)
set_source_files_properties(sarif.cpp PROPERTIES
  COMPILE_DEFINITIONS BARRIER_VERSION="${PROJECT_VERSION}")
