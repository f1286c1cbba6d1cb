find_package(SPIRV-Tools REQUIRED)

# The benchmarks use it too. The property tests spend their time here, so it is optimized.
barrier_add_library(scenarios
  support/generator.cpp
  support/model_stages.cpp
  support/model_timeline.cpp
  support/reference_model.cpp
  support/scenario.cpp
  support/scenario_commands.cpp
  support/scenario_shaders.cpp
)
set_target_properties(barrier_scenarios PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(barrier_scenarios PRIVATE -O1)
target_link_libraries(barrier_scenarios PUBLIC barrier::sync SPIRV-Tools-static)

barrier_add_test(sync
  advice_test.cpp
  check_barrier_test.cpp
  check_memory_test.cpp
  check_pairs_test.cpp
  check_pass_test.cpp
  check_property_test.cpp
  check_queue_test.cpp
  check_rules_test.cpp
  interval_map_test.cpp
  optimize_property_test.cpp
  optimize_test.cpp
  reference_model_test.cpp
  replay_property_test.cpp
  shader_uses_test.cpp
  shuffle_test.cpp
)
barrier_add_shaders(sync_tests
  shaders/addresses.comp shaders/early.frag shaders/indexed.comp shaders/inputs.vert
  shaders/kinds.comp)
target_link_libraries(sync_tests PRIVATE barrier::replay barrier::report barrier::scenarios)
