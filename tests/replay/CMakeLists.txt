barrier_add_test(replay
  run/command_line_test.cpp
  run/compute_test.cpp
  run/drawing_test.cpp
  run/fidelity_test.cpp
  outputs/outputs_test.cpp
  run/synchronization_test.cpp
  run/transfers_test.cpp
)
barrier_add_shaders(replay_tests
  run/shaders/add.comp
  run/shaders/by_index.vert
  run/shaders/flat.frag
  run/shaders/invert.frag
  run/shaders/place.vert
  run/shaders/sample.comp
)
target_link_libraries(replay_tests PRIVATE barrier::replay barrier::sample_trace PkgConfig::xxhash)
add_dependencies(replay_tests barrier-tool)

add_tool_test(Diff.EveryFormatTheScoresAndTheFirstStep diff/diff_test.py)
add_tool_test(Suite.TheManifestProgramsAndReports suite/suite_test.py)

add_subdirectory(trim)
add_subdirectory(observe)
