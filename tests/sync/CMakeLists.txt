file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER sources EXCLUDE REGEX "/uses/[^/]*$")
barrier_add_test(sync ${sources})
barrier_add_shaders(sync_tests
  shaders/addresses.comp shaders/constants.comp shaders/early.frag shaders/indexed.comp
  shaders/inputs.vert shaders/kinds.comp)
target_link_libraries(sync_tests PRIVATE barrier::replay barrier::report barrier::scenarios)

add_subdirectory(uses)
