barrier_add_test(format
  builder_test.cpp
  file_test.cpp
  reader_test.cpp
  round_trip_test.cpp
  text_form_test.cpp
  validate_test.cpp
)
target_link_libraries(format_tests PRIVATE barrier::sample_trace PkgConfig::xxhash)
