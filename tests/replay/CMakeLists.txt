barrier_add_test(replay
  command_line_test.cpp
  compute_test.cpp
  drawing_test.cpp
  outputs_test.cpp
  synchronization_test.cpp
  transfers_test.cpp
)
barrier_add_shaders(replay_tests
  shaders/add.comp
  shaders/flat.frag
  shaders/invert.frag
  shaders/place.vert
  shaders/sample.comp
)
target_link_libraries(replay_tests PRIVATE barrier::replay PkgConfig::xxhash)
add_dependencies(replay_tests barrier-tool)
