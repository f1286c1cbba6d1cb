find_package(SPIRV-Tools REQUIRED)

barrier_add_test(sync
  shader_uses_test.cpp
)
barrier_add_shaders(sync_tests
  shaders/addresses.comp shaders/early.frag shaders/indexed.comp shaders/inputs.vert
  shaders/kinds.comp)
target_link_libraries(sync_tests PRIVATE barrier::sync SPIRV-Tools-static)
