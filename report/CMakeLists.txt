find_package(FlatBuffers REQUIRED)
find_package(nlohmann_json REQUIRED)

barrier_add_library(report
  diff_report.cpp
  field_text.cpp
  findings_report.cpp
  json.cpp
  listing.cpp
  replay_report.cpp
  suite_report.cpp
  summary.cpp
  text.cpp
)
target_link_libraries(barrier_report
  PUBLIC barrier::replay
  PRIVATE flatbuffers::flatbuffers nlohmann_json::nlohmann_json)
