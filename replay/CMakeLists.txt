find_package(tinyexr REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)

barrier_add_library(replay
  diff_outputs.cpp
  output_files.cpp
  picture.cpp
  picture_exr.cpp
  picture_png.cpp
)
target_link_libraries(barrier_replay PUBLIC barrier::format)
target_link_libraries(barrier_replay PRIVATE PkgConfig::spng tinyexr::tinyexr)
