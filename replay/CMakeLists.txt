find_package(tinyexr REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

barrier_add_library(replay
  diff.cpp
  diff_outputs.cpp
  frames.cpp
  isolation.cpp
  output_files.cpp
  output_names.cpp
  picture.cpp
  picture_exr.cpp
  picture_png.cpp
  repeats.cpp
  replay.cpp
  suite.cpp
  trim.cpp
  trim_state.cpp
)
target_link_libraries(barrier_replay PUBLIC barrier::backends)
target_link_libraries(barrier_replay PRIVATE barrier::sync PkgConfig::spng PkgConfig::xxhash tinyexr::tinyexr)
