barrier_add_test(format
  builder_test.cpp
  file_test.cpp
  frames_test.cpp
  ranges_test.cpp
  reader_test.cpp
  round_trip_test.cpp
  text_form_test.cpp
  validate_test.cpp
)
target_link_libraries(format_tests PRIVATE barrier::sample_trace PkgConfig::xxhash PkgConfig::zstd)

add_test(NAME StoredVersions.OpenAndTheSchemaOnlyAddsToThem
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compatibility.py
    $<TARGET_FILE:barrier-tool> ${FLATC} ${PROJECT_SOURCE_DIR}/format/trace.fbs
    ${BARRIER_GENERATED}/format/vulkan_enums.fbs)
add_test(NAME Validate.RefusesMistakesInAddressesMeshesAndRayTracing
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/refusals.py $<TARGET_FILE:barrier-tool>)
